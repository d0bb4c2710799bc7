// The sort that set-up uses: its keys are small, and a comparison sort would take most of its time.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace tamis::detail::cpu {

/// Copies `items` to `sorted`, stably ordered by their keys, which are below `keys`. Returns where
/// the items of each key end.
template <class Item, class Key>
std::vector<std::size_t> counting_sort(const std::vector<Item>& items, std::vector<Item>& sorted,
                                       std::size_t keys, Key key_of) {
  std::vector<std::size_t> places(keys);
  for (const Item& item : items) ++places[key_of(item)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  sorted.resize(items.size());
  for (const Item& item : items) sorted[places[key_of(item)]++] = item;
  return places;
}

}  // namespace tamis::detail::cpu
