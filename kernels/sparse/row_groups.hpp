// Sorting the rows of a square pattern into groups, within which no row needs another. Each
// function allocates, may synchronise, and gives the same groups on both sides.
#pragma once

#include <utility>
#include <vector>

#include "kernels/sparse/entries.hpp"

namespace tamis::detail {

/// Each row's colour: one of few groups, with no entry between two rows of one.
template <class Where>
Array<u32, Where> colour_rows(CsrPattern<u32> pattern, Where where);

/// Which entries make one row wait for another.
enum class Waiting {
  for_lower,  ///< row i waits for each of its columns before i
  for_upper,  ///< row i waits for each of its columns after i
  in_order,   ///< of the two rows that any entry joins, the later waits
};

/// Each row's level: one of the fewest groups in which a row comes after all that it waits for.
template <class Where>
Array<u32, Where> level_rows(CsrPattern<u32> pattern, Waiting waiting, Where where);

template <class Where>
struct RowGroups {
  Array<u32, Where> order{};  ///< the rows of each group in turn, rising within it
  Array<u32, Where> place{};  ///< of each row in `order`
  std::vector<u32> starts{};  ///< of each group in `order`, and then the number of rows
};

template <class Where>
RowGroups<Where> group_rows(Array<u32, Where> group_of, Where where) {
  const auto rows = static_cast<u32>(group_of.size());
  const u32* group = group_of.data();
  const u32 count = transform_reduce(rows, where, 0U, Largest{},
                                     [=] TAMIS_LAMBDA(u32 row) { return group[row] + 1; });
  RowGroups<Where> groups;
  groups.order = sort_keys(group_of, 0, bits_below(count), where);
  Array<u32, Where> starts(count + 1, where);
  find_offsets(starts.data(), count, group_of.data(), rows, 0, where);
  groups.starts = host_copy(starts.data(), starts.size(), where);
  groups.place = std::move(group_of);
  const u32* order = groups.order.data();
  u32* place = groups.place.data();
  for_each(rows, where, [=] TAMIS_LAMBDA(u32 i) { place[order[i]] = i; });
  return groups;
}

}  // namespace tamis::detail
