// Matrix Market files: plain, compressed, or inside a SuiteSparse archive.
//
// A file with one sensible reading is read, and an ambiguous or damaged one is refused. The readers
// throw IoError if the file can't be read, ParseError for its content, ArgumentError if it doesn't
// fit the types asked for, and OutOfMemoryError if it doesn't fit the machine.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "tamis/csr.hpp"

namespace tamis {

/// What a file's banner and size line claim.
struct MatrixMarketHeader {
  enum class Layout { coordinate, array };
  enum class Field { real, integer, complex, pattern };
  enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

  Layout layout = Layout::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;  ///< As the file lists them, before symmetry is expanded

  bool is_complex() const { return field == Field::complex; }
};

/// Reads no further than the size line, so that a caller can choose the value and index types.
MatrixMarketHeader read_matrix_market_header(const std::filesystem::path& path);

/// Whether the matrix may have too many rows, columns or entries for 32-bit indices.
bool needs_64_bit_indices(const MatrixMarketHeader& header);

/// Reads on OpenMP threads. Symmetry is expanded, each row's columns rise, and repeated entries are
/// summed in the file's order. A coordinate file's zeros stay stored; an array file's are dropped.
template <Scalar T, Index Idx = std::int32_t>
Csr<T, Idx> read_matrix_market(const std::filesystem::path& path);

/// Reads a file of one column or one row, in either layout, as a dense vector.
template <Scalar T>
std::vector<T> read_matrix_market_vector(const std::filesystem::path& path);

/// The first right-hand side that a SuiteSparse archive keeps beside its matrix; nothing if it has
/// none, or if the file is no archive.
template <Scalar T>
std::optional<std::vector<T>> read_matrix_market_rhs(const std::filesystem::path& path);

/// Writes general coordinate form, row by row, with the fewest digits that read back exactly. The
/// file appears whole or not at all. Throws ArgumentError for malformed arrays, and IoError.
template <Scalar T, Index Idx>
void write_matrix_market(const std::filesystem::path& path, CsrView<T, Idx> matrix);

template <Scalar T, Index Idx>
void write_matrix_market(const std::filesystem::path& path, const Csr<T, Idx>& matrix) {
  write_matrix_market(path, matrix.view());
}

/// The same for a vector, as an array of one column.
template <Scalar T>
void write_matrix_market_vector(const std::filesystem::path& path, std::span<const T> vector);

template <Scalar T>
void write_matrix_market_vector(const std::filesystem::path& path, const std::vector<T>& vector) {
  write_matrix_market_vector(path, std::span<const T>(vector));
}

}  // namespace tamis
