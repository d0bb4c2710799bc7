#include "kernels/sparse/sweep.hpp"

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/loops.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/sparse/sweep_narrow.cuh"
#include "kernels/sparse/sweep_wide.cuh"
#endif

namespace tamis::detail {

#if !defined(TAMIS_GPU_SIDE) || !TAMIS_HAS_CUDA
template <class V>
void substitute_row(const Substitution<V>& s, u32 row) {
  V sum{};
  for (u32 entry = s.pattern.offsets[row]; entry < s.pattern.offsets[row + 1]; ++entry)
    sum += s.values[entry] * s.x[s.pattern.columns[entry]];
  const u32 unknown = s.unknown_of(row);
  const V rest = s.b[unknown] - sum;
  s.x[unknown] = s.inverse_diagonal != nullptr ? s.inverse_diagonal[unknown] * rest : rest;
}

template <class V>
void solve_in_turn(const Substitution<V> s, u32 first_row, u32 rows, Direction direction) {
  for (u32 step = 0; step < rows; ++step)
    substitute_row(s, first_row + (direction == Direction::forwards ? step : rows - 1 - step));
}

/// A thread takes a row.
template <class V, class Where>
void solve_level(const Substitution<V>& s, u32 first_row, u32 rows, u32 /*entries*/,
                 Direction direction, Where on) {
  if (rows < least_for_threads) return solve_in_turn(s, first_row, rows, direction);
  for_each(rows, on, [=](u32 i) { substitute_row(s, first_row + i); });
}
#endif

template <class Where>
std::vector<u32> first_entries_of(const u32* offsets, const u32* starts, u32 count, Where where) {
  const auto firsts =
      tabulate<u32>(count, where, [=] TAMIS_LAMBDA(u32 level) { return offsets[starts[level]]; });
  return host_copy(firsts.data(), count, where);
}

/// A warp starts to look for its x so many levels before its own.
inline constexpr u32 gate_levels = 3;

/// The share that holds `row`, of a level from `begin` up to `end`: the largest aligned run of
/// rows in which a warp has enough lanes for each. It has no gate.
TAMIS_HOST_DEVICE inline WarpShare share_around(CsrPattern<u32> pattern, u32 row, u32 begin,
                                                u32 end) {
  WarpShare share{row, WarpShare::no_gate, 1, 1};
  const auto widen_for = [&](u32 other, u32& lanes) {
    while (lanes < warp_size && lanes * sweep_loads < pattern.length(other)) lanes *= 2;
  };
  widen_for(row, share.lanes);
  for (u32 run = 2; run * share.lanes <= warp_size; run *= 2) {
    const u32 first = row - (row - begin) % run;
    WarpShare wider{first, WarpShare::no_gate, Least{}(run, end - first), share.lanes};
    for (u32 other = first; other < first + wider.rows; ++other) widen_for(other, wider.lanes);
    if (run * wider.lanes > warp_size) break;
    share = wider;
  }
  return share;
}

template <class Where>
Array<WarpShare, Where> share_among_warps(CsrPattern<u32> pattern, const u32* starts, u32 levels,
                                          Direction direction, Where where) {
  const auto level_of = [=] TAMIS_LAMBDA(u32 row) {
    return first_where(0U, levels, [&](u32 level) { return starts[level + 1] > row; });
  };
  const auto leaders = tabulate<u8>(pattern.rows, where, [=] TAMIS_LAMBDA(u32 row) {
    const u32* level = starts + level_of(row);
    return share_around(pattern, row, level[0], level[1]).first_row == row;
  });
  const u8* leads = leaders.data();
  const auto firsts =
      select_indices(pattern.rows, where, [=] TAMIS_LAMBDA(u32 row) { return leads[row] != 0; });
  const u32* first = firsts.data();
  const auto count = static_cast<u32>(firsts.size());
  const bool forwards = direction == Direction::forwards;
  return tabulate<WarpShare>(count, where, [=] TAMIS_LAMBDA(u32 turn) {
    const u32 row = first[forwards ? turn : count - 1 - turn];
    const u32 level = level_of(row);
    WarpShare share = share_around(pattern, row, starts[level], starts[level + 1]);
    // A long row sets out earlier, to be through its first chunks when the last x comes.
    const u32 lead = gate_levels + pattern.length(row) / sweep_chunk;
    if (const u32 before = forwards ? level - lead : level + lead; before < levels)
      share.gate = starts[before] + (row - starts[level]) % (starts[before + 1] - starts[before]);
    return share;
  });
}

template <class Where>
Sweep<Where>::Sweep(CsrPattern<u32> pattern, const std::vector<u32>& starts, Direction direction,
                    Where where)
    : starts_(starts), direction_(direction) {
  const auto there = array_of(starts, where);
  first_entries_ = first_entries_of(pattern.offsets, there.data(), starts.size(), where);
  if constexpr (is_gpu<Where>) {
    // With fewer rows and entries than this, a level takes less time than its launch would.
    constexpr u64 work_worth_a_launch = 1 << 20;
    const auto levels = static_cast<u32>(starts.size() - 1);
    if (levels > 2 && u64{pattern.rows} + pattern.entries < levels * work_worth_a_launch)
      shares_ = share_among_warps(pattern, there.data(), levels, direction, where);
  }
}

template <class Where>
template <class V>
void Sweep<Where>::run(const Substitution<V>& s, Where on) const {
#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
  if (!shares_.empty()) return solve_narrow_levels(s, shares_.span(), starts_.size() - 1, on);
#else
  if (starts_.empty()) return solve_in_turn(s, 0, s.pattern.rows, direction_);
#endif
  const std::size_t levels = starts_.size() - 1;
  // The first level has no entries, so it may have nothing to do.
  const bool skips = s.b == s.x && s.inverse_diagonal == nullptr;
  for (std::size_t step = skips ? 1 : 0; step < levels; ++step) {
    const std::size_t k = direction_ == Direction::forwards ? step : levels - 1 - step;
    solve_level(s, starts_[k], starts_[k + 1] - starts_[k],
                first_entries_[k + 1] - first_entries_[k], direction_, on);
  }
}

template class Sweep<Side>;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define TAMIS_INSTANTIATE(V) template void Sweep<Side>::run(const Substitution<V>&, Side) const;
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
