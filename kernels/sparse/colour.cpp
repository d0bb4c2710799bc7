// Colours are greedy, in an order that a hash gives (Jones and Plassmann, 1993): a row takes the
// least free colour once its earlier neighbours have theirs. A team looks at a row. The result is
// that of one thread going in that order, however the threads interleave.
#include <utility>

#include "kernels/backend/atomic.hpp"
#include "kernels/backend/teams.hpp"
#include "kernels/sparse/reorder.hpp"
#include "kernels/sparse/row_groups.hpp"
#include "src/runtime/hash.hpp"

namespace tamis::detail {

/// What a row's earlier neighbours have, of 64 colours.
struct TakenColours {
  u64 bits = 0;
  u64 last_uncoloured = 0;  ///< the top of its turn, and its row + 1; 0 if there is none

  TAMIS_HOST_DEVICE TakenColours operator+(TakenColours other) const {
    return {bits | other.bits, Largest{}(last_uncoloured, other.last_uncoloured)};
  }
};

template <class Where>
struct GreedyColouring {
  static constexpr u32 uncoloured = ~0U;

  CsrPattern<u32> pattern;
  CsrPattern<u32> transpose;
  u32* colours;
  u32* awaited;  ///< 1 + a neighbour, until whose turn a row needn't look again; or 0

  TAMIS_LAMBDA bool is_coloured(u32 row) const { return relaxed_load(colours + row) != uncoloured; }
  TAMIS_LAMBDA bool may_be_ready(u32 row) const {
    return !is_coloured(row) && (awaited[row] == 0 || is_coloured(awaited[row] - 1));
  }

  /// Does nothing if the row must still wait.
  TAMIS_LAMBDA void try_row(u32 row, Team<Where> team) const {
    if (team.sum(u32{team.rank == 0 && may_be_ready(row)}) == 0) return;
    u32 first = 0;
    TakenColours taken;
    for (;; first += 64) {
      taken = team.sum(taken_in(pattern, row, first, team) + taken_in(transpose, row, first, team));
      if (taken.last_uncoloured != 0 || ~taken.bits != 0) break;
    }
    if (team.rank != 0) return;
    awaited[row] = static_cast<u32>(taken.last_uncoloured);
    if (taken.last_uncoloured != 0) return;
    for (; (taken.bits & 1) != 0; taken.bits >>= 1) ++first;
    relaxed_store(colours + row, first);
  }

  /// Of the colours from `first`.
  TAMIS_LAMBDA TakenColours taken_in(CsrPattern<u32> links, u32 row, u32 first,
                                     Team<Where> team) const {
    const u64 own_turn = hash(row);
    const u32 end = links.offsets[row + 1];
    TakenColours taken;
    for (u32 entry = links.offsets[row] + team.rank; entry < end; entry += team.size) {
      const u32 neighbour = links.columns[entry];
      const u64 turn = hash(neighbour);
      const u32 colour = relaxed_load(colours + neighbour);
      const bool is_awaited = (turn < own_turn) & (colour == uncoloured);
      // A later neighbour has no colour yet, as it waits for this row.
      taken = taken + TakenColours{u64{colour - first < 64} << (colour - first) % 64,
                                   is_awaited ? turn >> 32 << 32 | (neighbour + 1) : 0};
    }
    return taken;
  }
};

template <class Where>
Array<u32, Where> colour_rows(CsrPattern<u32> pattern, Where where) {
  const auto turned = transposed(pattern, where);
  auto colours = filled(pattern.rows, GreedyColouring<Where>::uncoloured, where);
  auto awaited = zeroed<u32>(pattern.rows, where);
  const GreedyColouring<Where> greedy{pattern, turned.pattern, colours.data(), awaited.data()};
  auto waiting = tabulate<u32>(pattern.rows, where, [] TAMIS_LAMBDA(u32 row) { return row; });
  while (!waiting.empty()) {
    const u32* rows = waiting.data();
    const auto count = static_cast<u32>(waiting.size());
    // Listing the rows that still wait takes a GPU as long as a dozen short rounds.
    const int rounds = is_gpu<Where> && count < (1 << 15) ? 16 : 4;
    for (int round = 0; round < rounds; ++round) {
      for_each_in_teams(
          count, pattern.entries / pattern.rows, where,
          [=] TAMIS_LAMBDA(u32 i) {
            return pattern.length(rows[i]) + greedy.transpose.length(rows[i]);
          },
          [=] TAMIS_LAMBDA(u32 i, Team<Where> team) { greedy.try_row(rows[i], team); });
    }
    auto left = select_indices(count, where,
                               [=] TAMIS_LAMBDA(u32 i) { return !greedy.is_coloured(rows[i]); });
    u32* index = left.data();
    generate_into(index, left.size(), where,
                  [=] TAMIS_LAMBDA(std::size_t i) { return rows[index[i]]; });
    waiting = std::move(left);
  }
  return colours;
}

template Array<u32, Side> colour_rows(CsrPattern<u32>, Side);

}  // namespace tamis::detail
