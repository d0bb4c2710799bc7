// A sparse matrix as scipy.sparse.save_npz writes it: a zip of NumPy arrays.
#pragma once

#include <cstdint>
#include <string>

#include "formats/read/matrix_file.hpp"
#include "tamis/error.hpp"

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

  bool is_csr() const { return format_ == "csr"; }
  /// For a CSR file: those rows as it stores them, with nothing held but the result.
  template <Scalar T, Index I>
  Csr<T, I> read_csr(RowRange rows) const;

 private:
  class Entries;
  void read_compressed(Entries& entries) const;
  void read_coordinates(Entries& entries) const;
  void read_diagonals(Entries& entries) const;

  InputFile file_;
  std::string format_;
  bool is_vector_ = false;  ///< An array of one dimension, which counts as a row
  bool has_coords_ = false;
};

}  // namespace tamis::detail
