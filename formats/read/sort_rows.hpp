#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "tamis/types.hpp"

namespace tamis::detail {

/// In the row that starts at entry `first`, moves value `order[k].second` to place k.
template <Index I>
using ReorderValues = std::function<void(I first, std::span<const std::pair<I, I>> order)>;

/// Sorts each row by column, keeping the order of repeats. Returns the rows that have repeats,
/// rising.
template <Index I>
std::vector<I> sort_rows(const std::vector<I>& offsets, std::vector<I>& columns,
                         const ReorderValues<I>& reorder);

}  // namespace tamis::detail
