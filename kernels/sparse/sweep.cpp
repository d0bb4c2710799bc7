#include "kernels/sparse/sweep.hpp"

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/loops.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/sparse/sweep.cuh"
#endif

namespace tamis::detail {

#if !defined(TAMIS_GPU_SIDE) || !TAMIS_HAS_CUDA
/// A thread takes a row.
template <class V, class Where>
void solve_level(const Substitution<V>& s, u32 first_row, u32 rows, u32 /*entries*/,
                 Direction direction, Where on) {
  const auto substitute = [=](u32 step) {
    const u32 row = first_row + (direction == Direction::forwards ? step : rows - 1 - step);
    V sum{};
    for (u32 entry = s.pattern.offsets[row]; entry < s.pattern.offsets[row + 1]; ++entry)
      sum += s.values[entry] * s.x[s.pattern.columns[entry]];
    const u32 unknown = s.unknown_of(row);
    const V rest = s.b[unknown] - sum;
    s.x[unknown] = s.inverse_diagonal != nullptr ? s.inverse_diagonal[unknown] * rest : rest;
  };
  if (rows >= least_for_threads) return for_each(rows, on, substitute);
  for (u32 step = 0; step < rows; ++step) substitute(step);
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

/// Cuts each level into shares of about the entries that a warp loads at once.
template <class Where>
Array<WarpShare, Where> share_among_warps(CsrPattern<u32> pattern, const u32* starts, u32 levels,
                                          Direction direction, Where where) {
  const auto level_of = [=] TAMIS_LAMBDA(u32 row) {
    return first_where(0U, levels, [&](u32 level) { return starts[level + 1] > row; });
  };
  const auto firsts = select_indices(pattern.rows + 1, where, [=] TAMIS_LAMBDA(u32 row) {
    // A row weighs as much as four entries, so that a share has no more rows than a warp has lanes.
    const auto window = [&](u32 at) {
      return (pattern.offsets[at] + u64{sweep_loads} * at) / sweep_chunk;
    };
    return starts[level_of(row)] == row || window(row) != window(row - 1);
  });
  const u32* first = firsts.data();
  return tabulate<WarpShare>(firsts.size(), where, [=] TAMIS_LAMBDA(std::size_t share) {
    const u32 row = first[share];
    if (row == pattern.rows) return WarpShare{row, WarpShare::no_gate};
    // A long row sets out earlier, to be through its first chunks when the last x comes.
    const u32 lead =
        gate_levels + (pattern.offsets[first[share + 1]] - pattern.offsets[row]) / sweep_chunk;
    const u32 level = level_of(row);
    const u32 before = direction == Direction::forwards ? level - lead : level + lead;
    if (before >= levels) return WarpShare{row, WarpShare::no_gate};
    const u32 width = starts[before + 1] - starts[before];
    return WarpShare{row, starts[before] + (row - starts[level]) % width};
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
  if (!shares_.empty()) return solve_all_levels(s, shares_.span(), direction_, on);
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
