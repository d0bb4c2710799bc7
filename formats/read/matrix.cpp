// From a file's entries to CSR. Entries are kept in the caller's types and with
// symmetry unexpanded until their number is known; only then is the matrix allocated.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "formats/matrix_market/file.hpp"
#include "formats/narrow_value.hpp"
#include "formats/npz/file.hpp"
#include "formats/read/places.hpp"
#include "formats/read/size_guard.hpp"
#include "formats/read/sort_rows.hpp"
#include "formats/sort_by_row.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis {
namespace detail {
namespace {

/// Returns false if finite values overflowed.
template <Scalar T>
bool add_to(T& sum, T value) {
  const auto finite = [](T x) {
    return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
  };
  const bool was_finite = finite(sum) && finite(value);
  sum += value;
  return finite(sum) || !was_finite;
}

template <Scalar T>
T mirrored(T value, Symmetry symmetry) {
  if constexpr (ComplexScalar<T>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  return symmetry == Symmetry::skew_symmetric ? -value : value;
}

void drop_zeros(std::vector<FileEntry>& entries) {
  std::erase_if(entries, [](const FileEntry& entry) { return entry.value == 0.0; });
}

template <Scalar T>
std::vector<T> values_of(const std::vector<FileEntry>& entries) {
  std::vector<T> values(entries.size());
  for (std::size_t k = 0; k < entries.size(); ++k) values[k] = narrow_value<T>(entries[k].value);
  return values;
}

template <Scalar T, Index I>
void sum_repeats(Csr<T, I>& matrix, std::int64_t first_row, const std::string& file) {
  I kept = 0;
  I entry = 0;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (const I first = kept; entry < matrix.row_offsets[row + 1]; ++entry) {
      if (kept == first || matrix.columns[kept - 1] != matrix.columns[entry]) {
        matrix.columns[kept] = matrix.columns[entry];
        matrix.values[kept++] = matrix.values[entry];
      } else if (!add_to(matrix.values[kept - 1], matrix.values[entry])) {
        throw ParseError(file, 0,
                         fmt::format("the sum of the entries repeated at ({},{}) overflows",
                                     first_row + row + 1, matrix.columns[entry] + 1));
      }
    }
    matrix.row_offsets[row + 1] = kept;
  }
  matrix.columns = {matrix.columns.begin(), matrix.columns.begin() + kept};
  matrix.values = {matrix.values.begin(), matrix.values.begin() + kept};
}

bool is_mirrored(const FileEntry& entry, Symmetry symmetry) {
  return symmetry != Symmetry::general && entry.row != entry.column;
}

/// Drops the entries that give nothing to `rows`, and counts what the rest give.
std::int64_t keep_for(RowRange rows, std::vector<FileEntry>& entries, Symmetry symmetry) {
  std::int64_t total = 0;
  std::erase_if(entries, [&](const FileEntry& entry) {
    const int given =
        rows.holds(entry.row) + (is_mirrored(entry, symmetry) && rows.holds(entry.column));
    total += given;
    return given == 0;
  });
  return total;
}

/// Appends each chunk's places to `places`, and returns `rows` with their entries in the file's
/// order.
template <Scalar T, Index I>
Csr<T, I> read_unsorted(MatrixFile& file, RowRange rows, std::vector<Places<I>>& places) {
  const MatrixMarketHeader& header = file.header;
  const Symmetry symmetry = header.symmetry;
  SizeGuard<T, I> guard(file, rows.size());
  if (const auto* npz = dynamic_cast<const NpzFile*>(&file); npz != nullptr) {
    if (auto matrix = npz->read_arrays<T, I>(rows)) return std::move(*matrix);
  }
  std::vector<std::vector<T>> values;
  std::int64_t held = 0;
  std::int64_t total = 0;
  file.read_entries(precision_of<T>, [&](std::vector<FileEntry>& entries) {
    if (header.layout == FileLayout::array) drop_zeros(entries);
    const std::int64_t given = keep_for(rows, entries, symmetry);
    return [&, given, new_places = places_of<I>(entries, header),
            new_values = values_of<T>(entries)]() mutable {
      if (given == 0) return;
      held += std::ssize(new_values);
      total += given;
      places.push_back(std::move(new_places));
      values.push_back(std::move(new_values));
      guard.check(held);
    };
  });

  return sort_by_row<T, I>(rows.size(), header.cols, total, [&](RowRange, auto emit) {
    for (std::size_t chunk = 0; chunk < places.size(); ++chunk) {
      const T* value = values[chunk].data();
      for (const auto& [row, column] : places[chunk].cells) {
        emit(row - rows.begin, column, *value);
        if (symmetry != Symmetry::general && row != column) {
          emit(column - rows.begin, row, mirrored(*value, symmetry));
        }
        ++value;
      }
    }
  });
}

}  // namespace

std::unique_ptr<MatrixFile> open_matrix(Contents contents) {
  if (contents.npz) return std::make_unique<NpzFile>(*contents.npz);
  return std::make_unique<MatrixMarketFile>(std::move(contents.name), std::move(contents.text));
}

void throw_out_of_memory(const std::string& file) {
  throw OutOfMemoryError(fmt::format("out of host memory while reading {}", file));
}

void count_entries(MatrixFile& file, const EntryCounter& count) {
  file.read_entries(Precision::full, [&](std::vector<FileEntry>& entries) {
    if (file.header.layout == FileLayout::array) drop_zeros(entries);
    return [&] {
      for (const FileEntry& entry : entries) {
        count(entry.row, 1);
        if (is_mirrored(entry, file.header.symmetry)) count(entry.column, 1);
      }
    };
  });
}

template <Scalar T, Index I>
Csr<T, I> read_rows(MatrixFile& file, RowRange rows) try {
  rows = rows.within(file.header.rows);
  if (file.header.is_complex() && !ComplexScalar<T>) {
    throw ArgumentError(
        fmt::format("{} is complex; use a std::complex value type to read it", file.name));
  }
  std::vector<Places<I>> places;
  Csr<T, I> matrix = read_unsorted<T>(file, rows, places);
  if (file.header.symmetry == Symmetry::general) places.clear();

  const std::vector<I> repeat_rows = sort_rows(matrix, rows.begin);
  if (repeat_rows.empty()) return matrix;
  require_one_side(std::exchange(places, {}), repeat_rows, file.name);
  sum_repeats(matrix, rows.begin, file.name);
  return matrix;
} catch (const std::bad_alloc&) {
  throw_out_of_memory(file.name);
}

}  // namespace detail

MatrixMarketHeader read_matrix_market_header(const std::filesystem::path& path) {
  return detail::open_matrix(detail::open_contents(detail::InputFile(path)))->header;
}

template <Scalar T, Index I>
Csr<T, I> read_matrix(const std::filesystem::path& path) {
  using namespace detail;
  return read_rows<T, I>(*open_matrix(open_contents(InputFile(path))));
}

#define TAMIS_INSTANTIATE(T, I)                                 \
  template Csr<T, I> read_matrix(const std::filesystem::path&); \
  template Csr<T, I> detail::read_rows(detail::MatrixFile&, detail::RowRange);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
