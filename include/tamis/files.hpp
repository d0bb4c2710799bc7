// Matrices and vectors in files. A file's format is known by its content. It may be compressed,
// inside an archive, or a pipe.
//
// A file with one sensible reading is read, and an ambiguous or damaged one is refused. The readers
// throw IoError if the file can't be read, ParseError for its content, ArgumentError if it doesn't
// fit the types or the length asked for, and OutOfMemoryError if it doesn't fit the machine.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <variant>

#include "tamis/csr.hpp"
#include "tamis/multi_vector.hpp"

namespace tamis {

/// Reads Matrix Market or SciPy's .npz, on OpenMP threads. Symmetry is expanded, each row's columns
/// rise, and repeated entries are summed in the file's order. A sparse file's zeros stay stored; a
/// dense one's are dropped.
template <Scalar T, Index Idx = std::int32_t>
Csr<T, Idx> read_matrix(const std::filesystem::path& path);

/// Real vectors or complex ones, as their file has them.
template <std::floating_point Real>
using AnyMultiVector = std::variant<MultiVector<Real>, MultiVector<std::complex<Real>>>;

/// Reads a plain list of numbers, or any matrix file, with a vector in each column. `Real` is float
/// or double. Given a `length`, the file must have that many rows, or be one row of that length,
/// which is then one vector.
template <std::floating_point Real>
AnyMultiVector<Real> read_any_vectors(const std::filesystem::path& path,
                                      std::optional<std::int64_t> length = {});

/// Makes real vectors complex if `T` is. Throws ArgumentError for complex ones and a real `T`.
template <Scalar T>
MultiVector<T> vectors_as(AnyMultiVector<RealOf<T>> vectors);

/// `read_any_vectors` for a known type.
template <Scalar T>
MultiVector<T> read_vectors(const std::filesystem::path& path,
                            std::optional<std::int64_t> length = {}) {
  return vectors_as<T>(read_any_vectors<RealOf<T>>(path, length));
}

/// Writes a Matrix Market array with a column for each vector, and throws, as `write_matrix_market`
/// does.
template <Scalar T>
void write_vectors(const std::filesystem::path& path, const MultiVector<T>& vectors);

}  // namespace tamis
