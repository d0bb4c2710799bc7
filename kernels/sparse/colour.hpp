// Sorting the rows of a square pattern into groups, within which no row needs another.
#pragma once

#include <vector>

#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

template <class Where>
struct RowGroups {
  Array<u32, Where> order{};  ///< the rows of each group in turn, rising within it
  Array<u32, Where> place{};  ///< of each row in `order`
  std::vector<u32> starts{};  ///< of each group in `order`, and then the number of rows
};

/// Few groups, or colours, with no entry between two rows of one. They are the same on both sides.
/// Allocates and synchronises.
template <class Where>
RowGroups<Where> colour_rows(CsrPattern<u32> pattern, Where where);

/// Which entries make one row wait for another.
enum class Waiting {
  for_lower,  ///< row i waits for each of its columns before i
  for_upper,  ///< row i waits for each of its columns after i
  in_order,   ///< of the two rows that any entry joins, the later waits
};

/// The fewest groups, or levels, in which each row comes after all that it waits for. Allocates and
/// synchronises.
template <class Where>
RowGroups<Where> level_rows(CsrPattern<u32> pattern, Waiting waiting, Where where);

}  // namespace tamis::detail
