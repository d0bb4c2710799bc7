#include "formats/read/sort_rows.hpp"

#include <algorithm>

#include "src/runtime/threads.hpp"

namespace tamis::detail {

template <Index I>
std::vector<I> sort_rows(const std::vector<I>& offsets, std::vector<I>& columns,
                         const ReorderValues<I>& reorder) {
  const std::int64_t rows = std::ssize(offsets) - 1;
  const double rows_per_entry = rows / (offsets.back() + 1.0);
  const auto grain =
      1 + static_cast<std::int64_t>(cheap_items_per_task * std::min(rows_per_entry, 1.0));
  std::vector<std::vector<I>> repeats_by_task(rows / grain + 1);
  parallel_for(rows, grain, [&](std::int64_t begin, std::int64_t end) {
    std::vector<std::pair<I, I>> order;
    for (auto row = begin; row < end; ++row) {
      const I first = offsets[row];
      const auto cells = std::span(columns).subspan(first, offsets[row + 1] - first);
      if (std::ranges::adjacent_find(cells, std::greater_equal{}) == cells.end()) continue;
      order.resize(cells.size());
      for (I k = 0; k < std::ssize(cells); ++k) order[k] = {cells[k], k};
      std::sort(order.begin(), order.end());
      for (I k = 0; k < std::ssize(cells); ++k) cells[k] = order[k].first;
      reorder(first, order);
      if (std::ranges::adjacent_find(cells) != cells.end()) {
        repeats_by_task[begin / grain].push_back(static_cast<I>(row));
      }
    }
  });
  std::vector<I> repeat_rows;
  for (const auto& found : repeats_by_task) {
    repeat_rows.insert(repeat_rows.end(), found.begin(), found.end());
  }
  return repeat_rows;
}

#define TAMIS_INSTANTIATE(I)                                                \
  template std::vector<I> sort_rows(const std::vector<I>&, std::vector<I>&, \
                                    const ReorderValues<I>&);
TAMIS_INSTANTIATE(std::int32_t)
TAMIS_INSTANTIATE(std::int64_t)

}  // namespace tamis::detail
