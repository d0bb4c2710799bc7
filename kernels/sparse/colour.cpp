// Colours are greedy, in an order that a hash gives (Jones and Plassmann, 1993): a row takes the
// least free colour once its earlier neighbours have theirs. A thread looks at a row. The result is
// that of one thread going in that order, however the threads interleave.
//
// Levels are found on the host, since a chain of them may be as long as the matrix.
#include "kernels/sparse/colour.hpp"

#include <algorithm>
#include <utility>

#include "kernels/backend/atomic.hpp"
#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/reorder.hpp"
#include "src/runtime/hash.hpp"

namespace tamis::detail {

template <class Where>
RowGroups<Where> group_rows(Array<u32, Where> group_of, Where where) {
  const auto rows = static_cast<u32>(group_of.size());
  RowGroups<Where> groups;
  groups.order = sort_keys(group_of, 0, bits_below(rows), where);
  const u32 count = rows > 0 ? read_back(group_of.data() + rows - 1, where) + 1 : 0;
  Array<u32, Where> starts(count + 1, where);
  find_offsets(starts.data(), count, group_of.data(), rows, 0, where);
  groups.starts = host_copy(starts.data(), starts.size(), where);
  groups.place = std::move(group_of);
  const u32* order = groups.order.data();
  u32* place = groups.place.data();
  for_each(rows, where, [=] TAMIS_LAMBDA(u32 i) { place[order[i]] = i; });
  return groups;
}

struct GreedyColouring {
  static constexpr u32 uncoloured = ~0U;

  CsrPattern<u32> pattern;
  CsrPattern<u32> transpose;
  u32* colours;

  /// Does nothing if the row must still wait.
  TAMIS_LAMBDA void try_row(u32 row) const {
    if (relaxed_load(colours + row) != uncoloured) return;
    for (u32 first = 0;; first += 64) {
      u64 taken = 0;
      if (!mark_taken(pattern, row, first, taken) || !mark_taken(transpose, row, first, taken))
        return;
      if (~taken == 0) continue;
      for (; (taken & 1) != 0; taken >>= 1) ++first;
      return atomic_min(colours + row, first);
    }
  }

  /// Of the 64 colours from `first`. Returns false at an earlier neighbour that has none yet.
  TAMIS_LAMBDA bool mark_taken(CsrPattern<u32> links, u32 row, u32 first, u64& taken) const {
    const u64 turn = hash(row);
    for (u32 entry = links.offsets[row]; entry < links.offsets[row + 1]; ++entry) {
      const u32 neighbour = links.columns[entry];
      if (hash(neighbour) >= turn) continue;
      const u32 colour = relaxed_load(colours + neighbour);
      if (colour == uncoloured) return false;
      if (colour - first < 64) taken |= u64{1} << (colour - first);
    }
    return true;
  }
};

template <class Where>
RowGroups<Where> colour_rows(CsrPattern<u32> pattern, Where where) {
  constexpr int rounds_a_count = 4;
  const auto turned = transposed(pattern, where);
  auto colours = filled(pattern.rows, GreedyColouring::uncoloured, where);
  const GreedyColouring greedy{pattern, turned.pattern, colours.data()};
  auto waiting = tabulate<u32>(pattern.rows, where, [] TAMIS_LAMBDA(u32 row) { return row; });
  while (!waiting.empty()) {
    const u32* rows = waiting.data();
    const auto count = static_cast<u32>(waiting.size());
    for (int round = 0; round < rounds_a_count; ++round)
      for_each(count, where, [=] TAMIS_LAMBDA(u32 i) { greedy.try_row(rows[i]); });
    auto left = select_indices(count, where, [=] TAMIS_LAMBDA(u32 i) {
      return greedy.colours[rows[i]] == GreedyColouring::uncoloured;
    });
    u32* index = left.data();
    generate_into(index, left.size(), where,
                  [=] TAMIS_LAMBDA(std::size_t i) { return rows[index[i]]; });
    waiting = std::move(left);
  }
  return group_rows(std::move(colours), where);
}

template <class Where>
RowGroups<Where> level_rows(CsrPattern<u32> pattern, Waiting waiting, Where where) {
  const std::vector<u32> offsets = host_copy(pattern.offsets, pattern.rows + 1, where);
  const std::vector<u32> columns = host_copy(pattern.columns, pattern.entries, where);
  std::vector<u32> levels = host_array<u32>(pattern.rows);
  const bool backwards = waiting == Waiting::for_upper;
  for (u32 step = 0; step < pattern.rows; ++step) {
    const u32 row = backwards ? pattern.rows - 1 - step : step;
    const std::span own(columns.data() + offsets[row], offsets[row + 1] - offsets[row]);
    for (const u32 other : own) {
      if (backwards ? other > row : other < row)
        levels[row] = std::max(levels[row], levels[other] + 1);
    }
    if (waiting != Waiting::in_order) continue;
    for (const u32 other : own) {
      if (other > row) levels[other] = std::max(levels[other], levels[row] + 1);
    }
  }
  return group_rows(array_of(levels, where), where);
}

template RowGroups<Side> colour_rows(CsrPattern<u32>, Side);
template RowGroups<Side> level_rows(CsrPattern<u32>, Waiting, Side);

}  // namespace tamis::detail
