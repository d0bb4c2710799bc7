#include "kernels/sparse/sweep.hpp"

#include <algorithm>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/loops.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/sparse/sweep.cuh"
#endif

namespace tamis::detail {

#if !defined(TAMIS_GPU_SIDE) || !TAMIS_HAS_CUDA
/// A thread takes a row.
template <class V, class Where>
void run_stage(const Substitution<V>& s, SweepStage stage, const u32* /*starts*/,
               Direction direction, Where on) {
  const auto substitute = [=](u32 step) {
    const u32 row =
        direction == Direction::forwards ? stage.first_row + step : stage.end_row - 1 - step;
    V sum{};
    for (u32 entry = s.pattern.offsets[row]; entry < s.pattern.offsets[row + 1]; ++entry)
      sum += s.values[entry] * s.x[s.pattern.columns[entry]];
    const u32 unknown = s.unknown_of(row);
    const V rest = s.b[unknown] - sum;
    s.x[unknown] = s.inverse_diagonal != nullptr ? s.inverse_diagonal[unknown] * rest : rest;
  };
  const u32 rows = stage.end_row - stage.first_row;
  if (!stage.is_run()) return for_each(rows, on, substitute);
  for (u32 step = 0; step < rows; ++step) substitute(step);
}
#endif

template <class Where>
std::vector<u32> first_entries_of(const u32* offsets, const u32* starts, u32 count, Where where) {
  const auto firsts =
      tabulate<u32>(count, where, [=] TAMIS_LAMBDA(u32 level) { return offsets[starts[level]]; });
  return host_copy(firsts.data(), count, where);
}

template <class Where>
Sweep<Where>::Sweep(CsrPattern<u32> pattern, const std::vector<u32>& starts, Direction direction,
                    Where where)
    : starts_(array_of(starts, where)),
      first_entries_(first_entries_of(pattern.offsets, starts_.data(), starts.size(), where)),
      direction_(direction) {
  // Up to here, one block is through a level sooner than another launch would be.
  constexpr u32 most_run_rows = 512;
  constexpr u32 most_run_entries = 4096;
  constexpr u64 entries_a_warp = 256;
  for (u32 level = 0; level + 1 < starts.size(); ++level) {
    const u32 rows = starts[level + 1] - starts[level];
    const u32 entries = first_entries_[level + 1] - first_entries_[level];
    SweepStage stage{level, level + 1, starts[level], starts[level + 1], 0};
    if (rows > most_run_rows || entries > most_run_entries)
      stage.warp_rows = std::clamp<u64>(entries_a_warp * rows / (entries + 1), 1, warp_size);
    if (stage.is_run() && !stages_.empty() && stages_.back().is_run()) {
      stages_.back().end_level = stage.end_level;
      stages_.back().end_row = stage.end_row;
    } else {
      stages_.push_back(stage);
    }
  }
  if (direction == Direction::backwards) std::ranges::reverse(stages_);
}

template <class Where>
template <class V>
void Sweep<Where>::run(const Substitution<V>& s, Where on) const {
  // The first level has no entries, so it may have nothing to do.
  const bool skips =
      s.b == s.x && s.inverse_diagonal == nullptr && !stages_.empty() && !stages_.front().is_run();
  for (std::size_t k = skips ? 1 : 0; k < stages_.size(); ++k)
    run_stage(s, stages_[k], starts_.data(), direction_, on);
}

template class Sweep<Side>;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define TAMIS_INSTANTIATE(V) template void Sweep<Side>::run(const Substitution<V>&, Side) const;
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
