// Each array has a reader of its own, so that they are read side by side.
#include "formats/npz/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/index_lists.hpp"
#include "formats/index_range.hpp"
#include "formats/npz/npy.hpp"
#include "formats/sort_by_row.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/text.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/formats.hpp"

namespace tamis::detail {
namespace {

void require_size(const NpyArray& array, std::int64_t size) {
  if (array.size() == size) return;
  array.refuse(fmt::format("has {} elements, but the other arrays imply {}", array.size(), size));
}

/// Where each row of CSR ends, or each column of CSC. SciPy allows unused entries after the last.
class Offsets {
 public:
  Offsets(const InputFile& file, std::int64_t lines, std::int64_t entries)
      : array_(file, "indptr"), entries_(entries) {
    if (array_.size() - 1 != lines) {
      array_.refuse(fmt::format("has {} elements, but the shape implies one more than {}",
                                array_.size(), lines));
    }
    if (next() != 0) array_.refuse("doesn't start at 0");
  }

  std::int64_t next() {
    const std::int64_t offset = array_.next_integer();
    if (offset < last_ || offset > entries_) {
      array_.refuse(fmt::format("goes from {} to {}, but must rise to at most the {} entries",
                                last_, offset, entries_));
    }
    return last_ = offset;
  }

  void finish() { array_.finish(); }

 private:
  NpyArray array_;
  std::int64_t entries_;
  std::int64_t last_ = 0;
};

/// `count` elements, which `fill` writes a piece at a time. Memory is touched only as they come,
/// since the count is a claim.
template <class T>
std::vector<T> collect(std::size_t count, auto fill) {
  constexpr std::size_t step = (std::size_t{64} << 20) / sizeof(T);
  constexpr std::size_t piece = 4096;
  std::vector<T> array;
  array.reserve(count);
  for (std::size_t done = 0; done < count; done = array.size()) {
    if (done % step == 0) map_pages(array.data() + done, std::min(step, count - done) * sizeof(T));
    array.resize(std::min(count, done + piece));
    fill(std::span(array).subspan(done));
  }
  return array;
}

/// The next `count` elements. The rest are passed over.
template <Index I>
std::vector<I> collect_indices(NpyArray& array, std::size_t count, std::int64_t places) {
  auto indices = collect<I>(count, [&](std::span<I> piece) { array.read_indices(piece, places); });
  array.finish();
  return indices;
}

template <Scalar T>
std::vector<T> collect_values(NpyArray& array, std::size_t count) {
  auto values = collect<T>(count, [&](std::span<T> piece) { array.read_values(piece); });
  array.finish();
  return values;
}

/// Inflating is serial, but each array is a stream of its own.
void side_by_side(std::int64_t entries, std::initializer_list<std::function<void()>> readers) {
  share_out(entries < cheap_items_per_task ? Cpu{1} : Cpu{}, readers.size(),
            [&](std::size_t index, int) { readers.begin()[index](); });
}

}  // namespace

/// Gives the values their places, in order, and hands them on in chunks.
class NpzFile::Entries {
 public:
  Entries(const InputFile& file, Precision precision, const ChunkSink& sink)
      : data(file, "data", precision), sink_(sink) {}

  void add(std::int64_t row, std::int64_t column, std::complex<double> value) {
    chunk_.push_back({row, column, value, 0});
    if (chunk_.size() == chunk_entries) flush();
  }

  void flush() {
    sink_(chunk_)();
    chunk_.clear();
  }

  /// The sides of `data` after its first.
  std::span<const std::int64_t> inner_sides(std::size_t count) const {
    if (data.shape().size() != count + 1) data.refuse("has the wrong number of dimensions");
    return std::span(data.shape()).subspan(1);
  }

  NpyArray data;

 private:
  static constexpr std::size_t chunk_entries = 8192;

  const ChunkSink& sink_;
  std::vector<FileEntry> chunk_;
};

NpzFile::NpzFile(const InputFile& file) : MatrixFile(file.name()), file_(file) {
  bool has_format = false;
  for (ArchiveReader archive(file); const auto member = archive.next_member();) {
    has_format = has_format || member == "format.npy";
    has_coords_ = has_coords_ || member == "coords.npy";
  }
  if (!has_format) {
    throw NoSparseMatrix(
        name, 0, "it has no format.npy, so it is no sparse matrix from scipy.sparse.save_npz");
  }
  NpyArray format(file, "format");
  format_ = format.text();
  if (format_ != "csr" && format_ != "csc" && format_ != "coo" && format_ != "bsr" &&
      format_ != "dia") {
    format.refuse(
        fmt::format("says {}, but Tamis reads csr, csc, coo, bsr and dia", text::quote(format_)));
  }

  NpyArray shape(file, "shape");
  is_vector_ = shape.size() == 1;
  if (!is_vector_ && shape.size() != 2) {
    shape.refuse(fmt::format("gives {} dimensions, but a matrix has 2", shape.size()));
  }
  header.rows = is_vector_ ? 1 : shape.next_integer();
  header.cols = shape.next_integer();
  shape.finish();
  if (header.rows < 0 || header.cols < 0) shape.refuse("has a negative side");

  const NpyArray data(file, "data");
  header.entries = data.size();
  if (data.is_complex()) header.field = Field::complex;
}

void NpzFile::read_entries(Precision precision, const ChunkSink& sink) {
  Entries entries(file_, precision, sink);
  if (format_ == "coo") {
    read_coordinates(entries);
  } else if (format_ == "dia") {
    read_diagonals(entries);
  } else {
    read_compressed(entries);
  }
  entries.data.finish();
  entries.flush();
}

// CSR is BSR with blocks of one entry, and CSC is that transposed.
void NpzFile::read_compressed(Entries& entries) const {
  const auto block = entries.inner_sides(format_ == "bsr" ? 2 : 0);
  const std::int64_t height = block.empty() ? 1 : block[0];
  const std::int64_t width = block.empty() ? 1 : block[1];
  if (height == 0 || width == 0 || header.rows % height != 0 || header.cols % width != 0) {
    entries.data.refuse(
        fmt::format("has {} x {} blocks, which don't tile the shape", height, width));
  }
  const bool by_column = format_ == "csc";
  const std::int64_t lines = by_column ? header.cols : header.rows / height;
  const std::int64_t places = by_column ? header.rows : header.cols / width;
  NpyArray indices(file_, "indices");
  require_size(indices, entries.data.shape()[0]);
  Offsets offsets(file_, lines, indices.size());
  for (std::int64_t line = 0, k = 0; line < lines; ++line) {
    for (const std::int64_t end = offsets.next(); k < end; ++k) {
      const std::int64_t place = indices.next_index(places);
      const std::int64_t top = by_column ? place : line * height;
      const std::int64_t left = by_column ? line : place * width;
      for (auto row = top; row < top + height; ++row) {
        for (auto column = left; column < left + width; ++column) {
          entries.add(row, column, entries.data.next_value());
        }
      }
    }
  }
  offsets.finish();
  indices.finish();
}

/// They are in `row` and `col`, or else in `coords`, with all rows first.
struct NpzFile::Coordinates {
  explicit Coordinates(const NpzFile& npz)
      : rows(npz.file_, npz.has_coords_ ? "coords" : "row"),
        columns(npz.file_, npz.has_coords_ ? "coords" : "col") {
    const std::int64_t first_column = npz.has_coords_ && !npz.is_vector_ ? npz.header.entries : 0;
    require_size(rows, first_column + npz.header.entries);
    require_size(columns, first_column + npz.header.entries);
    columns.skip(first_column);
  }

  NpyArray rows;
  NpyArray columns;
};

void NpzFile::read_coordinates(Entries& entries) const {
  auto [rows, columns] = Coordinates(*this);
  for (std::int64_t k = 0; k < header.entries; ++k) {
    const std::int64_t row = is_vector_ ? 0 : rows.next_index(header.rows);
    const std::int64_t column = columns.next_index(header.cols);
    entries.add(row, column, entries.data.next_value());
  }
  rows.finish();
  columns.finish();
}

// A diagonal has a value for each column. Zeros are padding, as they are to SciPy's `tocsr`.
void NpzFile::read_diagonals(Entries& entries) const {
  const std::int64_t length = entries.inner_sides(1)[0];
  NpyArray offsets(file_, "offsets");
  require_size(offsets, entries.data.shape()[0]);
  for (std::int64_t diagonal = 0; diagonal < offsets.size(); ++diagonal) {
    const std::int64_t offset = offsets.next_integer();
    for (std::int64_t column = 0; column < length; ++column) {
      const std::complex<double> value = entries.data.next_value();
      const bool inside = column < header.cols && offset <= column && offset > column - header.rows;
      if (inside && value != 0.0) entries.add(column - offset, column, value);
    }
  }
  offsets.finish();
}

template <Scalar T, Index I>
Csr<T, I> NpzFile::read_lines(RowRange lines, std::int64_t all_lines, std::int64_t places) const {
  NpyArray indices(file_, "indices");
  NpyArray data(file_, "data", precision_of<T>);
  require_size(indices, data.size());

  Csr<T, I> matrix{lines.size(), places};
  Offsets offsets(file_, all_lines, data.size());
  std::int64_t first = 0;
  for (std::int64_t line = 0; line < lines.begin; ++line) first = offsets.next();
  matrix.row_offsets = collect<I>(lines.size() + 1, [&, started = false](auto piece) mutable {
    for (I& offset : piece) offset = std::exchange(started, true) ? offsets.next() - first : 0;
  });
  for (auto line = lines.end; line < all_lines; ++line) offsets.next();
  offsets.finish();

  const I count = matrix.row_offsets.back();
  require_host_memory(static_cast<double>(count) * (sizeof(I) + sizeof(T)), "reading " + name);
  const auto read_columns = [&] {
    indices.skip(first);
    matrix.columns = collect_indices<I>(indices, count, places);
  };
  const auto read_values = [&] {
    data.skip(first);
    matrix.values = collect_values<T>(data, count);
  };
  side_by_side(count, {read_columns, read_values});
  return matrix;
}

template <Scalar T, Index I>
Coo<T, I> NpzFile::read_triplets() const {
  NpyArray data(file_, "data", precision_of<T>);
  Coordinates at(*this);
  const std::int64_t count = header.entries;
  require_host_memory(static_cast<double>(count) * (2 * sizeof(I) + sizeof(T)), "reading " + name);
  Coo<T, I> coo{header.rows, header.cols};
  side_by_side(count, {[&] { coo.row_indices = collect_indices<I>(at.rows, count, coo.rows); },
                       [&] { coo.columns = collect_indices<I>(at.columns, count, coo.cols); },
                       [&] { coo.values = collect_values<T>(data, count); }});
  return coo;
}

template <Scalar T, Index I>
std::optional<Csr<T, I>> NpzFile::read_arrays(RowRange rows) const {
  const bool is_whole = rows.size() == header.rows && !is_vector_;
  if (format_ != "csr" && !(is_whole && (format_ == "csc" || format_ == "coo")))
    return std::nullopt;
  require_indexable(name, header.entries, "entries", max_index<I>);
  if (format_ == "csr") return read_lines<T, I>(rows, header.rows, header.cols);
  if (format_ == "csc")
    return transpose_on_host(read_lines<T, I>({0, header.cols}, header.cols, header.rows).view());

  Coo<T, I> coo = read_triplets<T, I>();
  if (!std::ranges::is_sorted(coo.row_indices)) return to_csr(coo);
  Csr<T, I> matrix{coo.rows, coo.cols, offsets_of_sorted(coo.row_indices, coo.rows)};
  matrix.columns = std::move(coo.columns);
  matrix.values = std::move(coo.values);
  return matrix;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(T, I) \
  template std::optional<Csr<T, I>> NpzFile::read_arrays(RowRange) const;
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis::detail
