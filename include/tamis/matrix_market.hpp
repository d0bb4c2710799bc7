// Matrix Market files. The readers take every format, and throw, as those of files.hpp do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "tamis/files.hpp"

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

/// Another name for `read_matrix`.
template <Scalar T, Index Idx = std::int32_t>
Csr<T, Idx> read_matrix_market(const std::filesystem::path& path) {
  return read_matrix<T, Idx>(path);
}

/// Reads a file of one column or one row as a dense vector.
template <Scalar T>
std::vector<T> read_matrix_market_vector(const std::filesystem::path& path);

/// The first right-hand side that a SuiteSparse archive keeps beside its matrix; nothing if it has
/// none, or if the file is no archive.
template <Scalar T>
std::optional<std::vector<T>> read_matrix_market_rhs(const std::filesystem::path& path);

/// Writes general coordinate form, row by row, with the fewest digits that read back exactly. The
/// file appears whole or not at all, and is compressed if its name ends in .gz. Throws IoError, and
/// ArgumentError for malformed arrays or a name that promises another format, such as .xz or .npz.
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
