// A matrix file of any format, read as far as its header.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "formats/input/contents.hpp"
#include "formats/row_blocks.hpp"
#include "tamis/matrix_market.hpp"

namespace tamis::detail {

using FileLayout = MatrixMarketHeader::Layout;
using Field = MatrixMarketHeader::Field;
using Symmetry = MatrixMarketHeader::Symmetry;

/// An entry as the file lists it, zero-based, in types wide enough for any caller.
struct FileEntry {
  std::int64_t row;
  std::int64_t column;
  std::complex<double> value;
  std::int64_t line;
};

/// What values are rounded to as they are read, so that none is rounded twice.
enum class Precision { single, full };

template <Scalar T>
constexpr Precision precision_of =
    std::same_as<RealOf<T>, float> ? Precision::single : Precision::full;

/// Takes a chunk's entries, and may change them. Threads call it at once, so it returns the part of
/// its work that must be done in the file's order; the entries last until that has run.
using ChunkSink = std::function<std::function<void()>(std::vector<FileEntry>& entries)>;

/// Its entries can be read once.
struct MatrixFile {
  explicit MatrixFile(std::string file_name) : name(std::move(file_name)) {}
  virtual ~MatrixFile() = default;

  /// Hands every entry to `sink`, an array's zeros too, holding one chunk a thread. Throws
  /// ParseError for the first fault in the file, and IoError.
  virtual void read_entries(Precision precision, const ChunkSink& sink) = 0;

  std::string name;
  MatrixMarketHeader header;  ///< For another format, that of the same matrix as Matrix Market
};

/// Throws IoError and ParseError.
std::unique_ptr<MatrixFile> open_matrix(Contents contents);

void count_entries(MatrixFile& file, const EntryCounter& count);

/// The rows, counted from the first of them, with the whole matrix's columns.
template <Scalar T, Index I>
Csr<T, I> read_rows(MatrixFile& file, RowRange rows = {});

/// Throws OutOfMemoryError, in place of std::bad_alloc.
[[noreturn]] void throw_out_of_memory(const std::string& file);

}  // namespace tamis::detail
