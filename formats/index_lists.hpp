// Passes over lists of indices on the host, with no branch for each index.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "formats/index_range.hpp"
#include "src/runtime/host_memory.hpp"

namespace tamis::detail {

/// The place of the first index that isn't from 0 to `count` - 1, or else their number.
template <Index I>
std::size_t first_outside(std::span<const I> indices, std::int64_t count) {
  using U = std::make_unsigned_t<I>;
  const auto last = static_cast<U>(std::min(count - 1, max_index<I>));
  const auto negative_if_outside = [=](U index) { return static_cast<I>(index | (last - index)); };
  I signs = 0;
#ifndef __clang__  // which needs no telling, and warns where it declines
#pragma omp simd reduction(| : signs)
#endif
  for (std::size_t k = 0; k < indices.size(); ++k) signs |= negative_if_outside(indices[k]);
  if (signs >= 0) return indices.size();
  return std::ranges::find_if(indices, [=](I index) { return negative_if_outside(index) < 0; }) -
         indices.begin();
}

/// CSR's offsets, for entries that are in the order of their rows.
template <Index I>
std::vector<I> offsets_of_sorted(const std::vector<I>& row_indices, std::int64_t rows) {
  require_indexable("the matrix", std::ssize(row_indices), "entries", max_index<I>);
  auto offsets = host_array<I>(static_cast<std::uint64_t>(rows) + 1);
  for (I end = 0; const I row : row_indices) offsets[row + std::size_t{1}] = ++end;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin(), std::ranges::max);
  return offsets;
}

}  // namespace tamis::detail
