// ELL, padded CSR and sliced ELL, to and from CSR. slicing.hpp has the layout that they share.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "formats/index_range.hpp"
#include "formats/slicing.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace {

using detail::host_array;
using detail::PaddedFormat;
using detail::Slicing;

/// Neighbouring rows of one slice. Their k-th slots are adjacent, so walking a run slot by slot
/// touches whole cache lines, however tall the slice.
struct Run {
  static constexpr int max_rows = 32;

  std::array<std::int64_t, max_rows> rows;
  int count;
  std::int64_t first_slot;
  std::int64_t end_slot;  ///< Of the slice
};

void for_each_run(const Slicing& slicing, const std::function<void(const Run&)>& visit) {
  const double rows_per_slot = (slicing.rows + 1.0) / (slicing.slots() + slicing.rows + 1.0);
  const auto runs_per_task =
      1 + static_cast<std::int64_t>(detail::cheap_items_per_task * rows_per_slot / Run::max_rows);
  detail::parallel_for(
      slicing.rows, runs_per_task * Run::max_rows, [&](std::int64_t begin, std::int64_t end) {
        Run run{};
        for (auto position = begin; position < end; position += run.count) {
          const std::int64_t slice = position / slicing.height;
          const std::int64_t lane = position % slicing.height;
          run.count =
              std::min<std::int64_t>({Run::max_rows, slicing.height - lane, end - position});
          run.first_slot = slicing.offsets[slice] + lane;
          run.end_slot = slicing.offsets[slice + 1];
          for (int k = 0; k < run.count; ++k) run.rows[k] = slicing.row_at(position + k);
          visit(run);
        }
      });
}

template <class To, class From>
std::vector<To> converted(const std::vector<From>& indices) {
  auto result = host_array<To>(indices.size());
  std::copy(indices.begin(), indices.end(), result.begin());
  return result;
}

template <Scalar T, Index I>
void fill_slots(CsrView<T, I> matrix, const Slicing& slicing, std::vector<I>& columns,
                std::vector<T>& values) {
  columns = host_array<I>(slicing.slots(), padding_column);
  values = host_array<T>(slicing.slots());
  if (matrix.nnz() == 0) return;
  for_each_run(slicing, [&](const Run& run) {
    std::int64_t k = 0;
    for (auto slot = run.first_slot; slot < run.end_slot; slot += slicing.height, ++k) {
      for (int lane = 0; lane < run.count; ++lane) {
        const std::int64_t entry = matrix.row_offsets[run.rows[lane]] + k;
        if (entry >= matrix.row_offsets[run.rows[lane] + 1]) continue;
        columns[slot + lane] = matrix.columns[entry];
        values[slot + lane] = matrix.values[entry];
      }
    }
  });
}

/// Calls `visit(row, slot)` for every slot that is not padding, in order within each row.
template <Index I, class Visit>
void for_each_entry(const Slicing& slicing, const std::vector<I>& columns, Visit visit) {
  for_each_run(slicing, [&](const Run& run) {
    for (auto slot = run.first_slot; slot < run.end_slot; slot += slicing.height) {
      for (int lane = 0; lane < run.count; ++lane) {
        if (columns[slot + lane] != padding_column) visit(run.rows[lane], slot + lane);
      }
    }
  });
}

/// Element r + 1 is where row r starts; filling the row moves it on to the next row's offset.
template <Index I>
std::vector<I> row_cursors(const Slicing& slicing, const std::vector<I>& columns,
                           std::int64_t entries) {
  detail::require_indexable("the matrix", entries, "entries", detail::max_index<I>);
  auto cursors = host_array<I>(static_cast<std::uint64_t>(slicing.rows) + 1);
  for_each_entry(slicing, columns, [&](std::int64_t row, std::int64_t) { ++cursors[row + 1]; });
  I start = 0;
  for (I& cursor : cursors) start += std::exchange(cursor, start);
  if (start != entries) throw ArgumentError("the last slice has an entry below the last row");
  return cursors;
}

template <Scalar T, Index I>
Csr<T, I> drop_padding(const Slicing& slicing, std::int64_t cols, const std::vector<I>& columns,
                       const std::vector<T>& values) {
  detail::require_csr_lengths(slicing.rows, cols, 0, 0, 0);
  detail::require_length("columns", columns.size(), std::ssize(values));
  detail::validate(slicing, std::ssize(columns));
  const std::int64_t entries = std::ssize(columns) - std::ranges::count(columns, padding_column);
  Csr<T, I> matrix{slicing.rows, cols, row_cursors(slicing, columns, entries),
                   host_array<I>(entries), host_array<T>(entries)};
  for_each_entry(slicing, columns, [&](std::int64_t row, std::int64_t slot) {
    const I entry = matrix.row_offsets[row + 1]++;
    matrix.columns[entry] = columns[slot];
    matrix.values[entry] = values[slot];
  });
  validate(matrix.view());
  return matrix;
}

Slicing ell_slicing(std::int64_t rows, std::int64_t width, std::int64_t slots) {
  if (rows <= 0) return {.rows = rows};
  if (slots % rows != 0 || slots / rows != width) {
    throw ArgumentError(
        fmt::format("values has {} elements, but needs {} x {}", slots, rows, width));
  }
  return {rows, rows, {0, slots}};
}

}  // namespace

template <Scalar T, Index I>
Ell<T, I> to_ell(CsrView<T, I> matrix, double max_growth) {
  const Slicing slicing = suitable_slicing(matrix, PaddedFormat::ell(matrix.rows), max_growth);
  Ell<T, I> ell{matrix.rows, matrix.cols, slicing.slots() / slicing.height};
  fill_slots(matrix, slicing, ell.columns, ell.values);
  return ell;
}

template <Scalar T, Index I>
PaddedCsr<T, I> to_padded_csr(CsrView<T, I> matrix, std::int64_t width, double max_growth) {
  const Slicing slicing = suitable_slicing(matrix, PaddedFormat::padded_csr(width), max_growth);
  PaddedCsr<T, I> padded{matrix.rows, matrix.cols, width, converted<I>(slicing.offsets)};
  fill_slots(matrix, slicing, padded.columns, padded.values);
  return padded;
}

template <Scalar T, Index I>
SlicedEll<T, I> to_sliced_ell(CsrView<T, I> matrix, SliceOptions options, double max_growth) {
  const Slicing slicing = suitable_slicing(matrix, PaddedFormat::sliced_ell(options), max_growth);
  SlicedEll<T, I> sliced{matrix.rows, matrix.cols, options.height, converted<I>(slicing.offsets),
                         converted<I>(slicing.order)};
  fill_slots(matrix, slicing, sliced.columns, sliced.values);
  return sliced;
}

template <Scalar T, Index I>
Csr<T, I> to_csr(const Ell<T, I>& matrix) {
  return drop_padding(ell_slicing(matrix.rows, matrix.width, std::ssize(matrix.values)),
                      matrix.cols, matrix.columns, matrix.values);
}

template <Scalar T, Index I>
Csr<T, I> to_csr(const PaddedCsr<T, I>& matrix) {
  return drop_padding({matrix.rows, 1, converted<std::int64_t>(matrix.row_offsets)}, matrix.cols,
                      matrix.columns, matrix.values);
}

template <Scalar T, Index I>
Csr<T, I> to_csr(const SlicedEll<T, I>& matrix) {
  const Slicing slicing{matrix.rows, matrix.slice_height,
                        converted<std::int64_t>(matrix.slice_offsets),
                        converted<std::int64_t>(matrix.row_order)};
  return drop_padding(slicing, matrix.cols, matrix.columns, matrix.values);
}

#define TAMIS_INSTANTIATE(T, I)                                                \
  template Ell<T, I> to_ell(CsrView<T, I>, double);                            \
  template PaddedCsr<T, I> to_padded_csr(CsrView<T, I>, std::int64_t, double); \
  template SlicedEll<T, I> to_sliced_ell(CsrView<T, I>, SliceOptions, double); \
  template Csr<T, I> to_csr(const Ell<T, I>&);                                 \
  template Csr<T, I> to_csr(const PaddedCsr<T, I>&);                           \
  template Csr<T, I> to_csr(const SlicedEll<T, I>&);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
