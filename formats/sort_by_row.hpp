// CSR from entries in any order, by a counting sort that keeps their order within each row.
#pragma once

#include <cstdint>
#include <utility>

#include "formats/index_range.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/csr.hpp"

namespace tamis::detail {

/// `for_each_entry(emit)` calls `emit(row, column, value)` for each of `entries` entries in
/// range, and perhaps for rows out of range, which are ignored. Each thread owns a range of rows
/// and passes over every entry, ignoring the others' rows. That repeats a cheap sequential read,
/// but needs no atomics and no memory beyond the result.
template <Scalar T, Index I, class ForEachEntry>
Csr<T, I> sort_by_row(std::int64_t rows, std::int64_t cols, std::int64_t entries,
                      const ForEachEntry& for_each_entry) {
  require_indexable("the matrix", entries, "entries", max_index<I>);
  Csr<T, I> matrix{rows, cols, host_array<I>(static_cast<std::uint64_t>(rows) + 1),
                   host_array<I>(entries), host_array<T>(entries)};
  const std::int64_t rows_per_task =
      entries < cheap_items_per_task ? rows : rows / thread_count() + 1;
  const auto for_each_owned = [&](auto visit) {
    parallel_for(rows, rows_per_task, [&](std::int64_t begin, std::int64_t end) {
      for_each_entry([=](std::int64_t row, I column, const T& value) {
        if (static_cast<std::uint64_t>(row - begin) < static_cast<std::uint64_t>(end - begin)) {
          visit(row, column, value);
        }
      });
    });
  };

  // A row's cursor holds its length, then its start, and last its end: the next row's offset.
  I* const cursors = matrix.row_offsets.data() + 1;
  for_each_owned([=](std::int64_t row, I, const T&) { ++cursors[row]; });
  I start = 0;
  for (std::int64_t row = 0; row < rows; ++row) start += std::exchange(cursors[row], start);
  for_each_owned([cursors, columns = matrix.columns.data(), values = matrix.values.data()](
                     std::int64_t row, I column, const T& value) {
    const I slot = cursors[row]++;
    columns[slot] = column;
    values[slot] = value;
  });
  return matrix;
}

}  // namespace tamis::detail
