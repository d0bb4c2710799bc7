// CSR from entries in any order, by a counting sort that keeps their order within each row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "formats/index_range.hpp"
#include "formats/row_blocks.hpp"
#include "src/runtime/host_device.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/csr.hpp"

namespace tamis::detail {

/// Turns `rows` + 1 zeros into row offsets, and calls `place(slot, contents...)` for each entry.
/// `for_each_entry(owned, emit)` calls `emit(row, contents...)` for at least the entries of the
/// `owned` rows; others are ignored. Each thread owns a range of rows, so it may pass over every
/// entry. That repeats a cheap sequential read, but needs no atomics and no memory.
template <class Offset>
void deal_into_rows(Cpu cpu, std::int64_t rows, std::int64_t entries, Offset* offsets,
                    const auto& for_each_entry, auto place) {
  const std::int64_t rows_per_task =
      entries < cheap_items_per_task ? rows : rows / thread_count(cpu) + 1;
  const auto for_each_owned = [&](auto visit) {
    parallel_for(cpu, rows, rows_per_task, [&](std::int64_t begin, std::int64_t end) {
      for_each_entry(RowRange{begin, end}, [=](std::int64_t row, const auto&... contents) {
        if (static_cast<std::uint64_t>(row - begin) < static_cast<std::uint64_t>(end - begin)) {
          visit(row, contents...);
        }
      });
    });
  };

  // A row's cursor holds its length, then its start, and last its end: the next row's offset.
  Offset* const cursors = offsets + 1;
  for_each_owned([=](std::int64_t row, const auto&...) { ++cursors[row]; });
  Offset start = 0;
  for (std::int64_t row = 0; row < rows; ++row) start += std::exchange(cursors[row], start);
  for_each_owned(
      [=](std::int64_t row, const auto&... contents) { place(cursors[row]++, contents...); });
}

/// The same into a new matrix, where an entry's contents are its column and its value.
template <Scalar T, Index I>
Csr<T, I> sort_by_row(std::int64_t rows, std::int64_t cols, std::int64_t entries,
                      const auto& for_each_entry, Cpu cpu = {}) {
  require_indexable("the matrix", entries, "entries", max_index<I>);
  Csr<T, I> matrix{rows, cols, host_array<I>(static_cast<std::uint64_t>(rows) + 1)};
  matrix.columns = host_array<I>(entries);
  matrix.values = host_array<T>(entries);
  deal_into_rows(cpu, rows, entries, matrix.row_offsets.data(), for_each_entry,
                 [columns = matrix.columns.data(), values = matrix.values.data()](I slot, I column,
                                                                                  const T& value) {
                   columns[slot] = column;
                   values[slot] = value;
                 });
  return matrix;
}

/// The entries of a CSR pattern, for a thread that owns some columns. In most matrices few
/// stretches of entries reach those, and it reads only them.
template <class I>
class EntriesByColumn {
 public:
  EntriesByColumn(std::span<const I> offsets, std::span<const I> columns, Cpu cpu)
      : offsets_(offsets), columns_(columns), reach_(ceil_div(columns.size(), stretch)) {
    if (thread_count(cpu) == 1) return;
    parallel_for(cpu, std::ssize(columns), stretch, [&](std::int64_t begin, std::int64_t end) {
      const auto [least, greatest] = std::ranges::minmax(columns.subspan(begin, end - begin));
      reach_[begin / stretch] = {static_cast<std::int64_t>(least),
                                 static_cast<std::int64_t>(greatest) + 1};
    });
  }

  /// Calls `visit(column, row, entry)`, in the entries' order.
  void for_each(RowRange owned, auto visit) const {
    const bool has_short_rows = columns_.size() < 16 * offsets_.size();
    for (std::size_t k = 0; k < reach_.size(); ++k) {
      if (reach_[k].end <= owned.begin || owned.end <= reach_[k].begin) continue;
      auto entry = static_cast<I>(k * stretch);
      const auto end = static_cast<I>(std::min(columns_.size(), (k + 1) * stretch));
      auto row = static_cast<I>(std::ranges::upper_bound(offsets_, entry) - offsets_.begin() - 1);
      const I* const ends = offsets_.data() + 1;
      const I* const columns = columns_.data();
      if (has_short_rows) {
        // In one loop, a visit that ignores the row pays nothing for guessing where it ends.
        for (; entry < end; ++entry) {
          while (entry >= ends[row]) ++row;
          visit(columns[entry], row, entry);
        }
      }
      for (; entry < end; ++row) {
        for (const I stop = std::min(ends[row], end); entry < stop; ++entry)
          visit(columns[entry], row, entry);
      }
    }
  }

 private:
  static constexpr std::size_t stretch = 1 << 14;

  std::span<const I> offsets_;
  std::span<const I> columns_;
  std::vector<RowRange> reach_;
};

/// Of a valid matrix whose rows and columns I can count.
template <Scalar T, Index I>
Csr<T, I> transpose_on_host(CsrView<T, I> matrix, Cpu cpu = {}) {
  const EntriesByColumn entries(matrix.row_offsets, matrix.columns, cpu);
  const auto for_each_entry = [&](RowRange owned, auto emit) {
    entries.for_each(owned,
                     [=](I column, I row, I entry) { emit(column, row, matrix.values[entry]); });
  };
  return sort_by_row<T, I>(matrix.cols, matrix.rows, matrix.nnz(), for_each_entry, cpu);
}

}  // namespace tamis::detail
