// Putting the rows of a matrix that has just been read in order.
#pragma once

#include <algorithm>
#include <utility>

#include "src/runtime/threads.hpp"
#include "tamis/csr.hpp"

namespace tamis::detail {

/// Whether columns rise in all of these rows: they then fail to only where a row starts. Counting
/// so takes no branch for each row.
template <Index I>
bool rows_rise(std::span<const I> offsets, const I* columns) {
  const I last = offsets.back();
  I falls = 0;
#ifndef __clang__  // which needs no telling, and warns where it declines
#pragma omp simd reduction(+ : falls)
#endif
  for (std::int64_t k = offsets.front(); k < last - 1; ++k) falls += columns[k] >= columns[k + 1];
  for (std::size_t row = 1; row < offsets.size() && offsets[row] < last; ++row) {
    const I start = offsets[row];
    if (start > offsets[row - 1]) falls -= columns[start - 1] >= columns[start];
  }
  return falls == 0;
}

/// Sorts each row by column, keeping the order of repeats. Returns the rows that have repeats,
/// rising, and counted as in a file where the first is `first_row`.
template <Scalar T, Index I>
std::vector<I> sort_rows(Csr<T, I>& matrix, std::int64_t first_row) {
  const double rows_per_entry = std::min(matrix.rows / (matrix.nnz() + 1.0), 1.0);
  const auto grain = 1 + static_cast<std::int64_t>(cheap_items_per_task * rows_per_entry);
  std::vector<std::vector<I>> repeats_by_task(matrix.rows / grain + 1);
  parallel_for(matrix.rows, grain, [&](std::int64_t begin, std::int64_t end) {
    const auto offsets = std::span(matrix.row_offsets).subspan(begin, end - begin + 1);
    if (rows_rise<I>(offsets, matrix.columns.data())) return;
    std::vector<std::pair<I, I>> order;
    std::vector<T> unsorted;
    for (auto row = begin; row < end; ++row) {
      const I first = matrix.row_offsets[row];
      const auto cells =
          std::span(matrix.columns).first(matrix.row_offsets[row + 1]).subspan(first);
      if (std::ranges::adjacent_find(cells, std::greater_equal{}) == cells.end()) continue;
      order.resize(cells.size());
      for (I k = 0; k < std::ssize(cells); ++k) order[k] = {cells[k], k};
      std::sort(order.begin(), order.end());
      T* const values = &matrix.values[first];
      unsorted.assign(values, values + cells.size());
      for (I k = 0; k < std::ssize(cells); ++k) {
        cells[k] = order[k].first;
        values[k] = unsorted[order[k].second];
      }
      if (std::ranges::adjacent_find(cells) != cells.end()) {
        repeats_by_task[begin / grain].push_back(static_cast<I>(first_row + row));
      }
    }
  });
  std::vector<I> repeat_rows;
  for (const auto& found : repeats_by_task) {
    repeat_rows.insert(repeat_rows.end(), found.begin(), found.end());
  }
  return repeat_rows;
}

}  // namespace tamis::detail
