// A sparse matrix as scipy.sparse.save_npz writes it: a zip of NumPy arrays.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "formats/read/matrix_file.hpp"
#include "tamis/error.hpp"
#include "tamis/sparse.hpp"

namespace tamis::detail {

/// A sound .npz of other arrays.
class NoSparseMatrix : public ParseError {
 public:
  using ParseError::ParseError;
};

class NpzFile final : public MatrixFile {
 public:
  /// Throws IoError and ParseError.
  explicit NpzFile(const InputFile& file);

  void read_entries(Precision precision, const ChunkSink& sink) override;

  /// Those rows, with their entries in the file's order, where whole arrays give them: for CSR, and
  /// for all rows of CSC and COO. That is several times faster than `read_entries`.
  template <Scalar T, Index I>
  std::optional<Csr<T, I>> read_arrays(RowRange rows) const;

 private:
  class Entries;
  struct Coordinates;
  /// Some rows of CSR; or some columns of CSC, as the rows of the transpose.
  template <Scalar T, Index I>
  Csr<T, I> read_lines(RowRange lines, std::int64_t all_lines, std::int64_t places) const;
  template <Scalar T, Index I>
  Coo<T, I> read_triplets() const;
  void read_compressed(Entries& entries) const;
  void read_coordinates(Entries& entries) const;
  void read_diagonals(Entries& entries) const;

  InputFile file_;
  std::string format_;
  bool is_vector_ = false;  ///< An array of one dimension, which counts as a row
  bool has_coords_ = false;
};

}  // namespace tamis::detail
