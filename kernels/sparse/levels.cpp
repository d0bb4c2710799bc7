// A row's level is one more than the highest of those that it waits for. A CPU finds them in one
// pass, in which those are always known by then.
#include <algorithm>
#include <span>

#include "kernels/sparse/reorder.hpp"
#include "kernels/sparse/row_groups.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/sparse/levels.cuh"
#endif

namespace tamis::detail {

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
template <class Where>
Array<u32, Where> level_rows(CsrPattern<u32> pattern, Waiting waiting, Where where) {
  const auto turned =
      waiting == Waiting::in_order ? transposed(pattern, where) : Reordered<u32, Where>{};
  auto levels = filled(pattern.rows, pending<u32>(), where);
  launch_threads(waiting == Waiting::for_upper ? levels_kernel<true> : levels_kernel<false>,
                 pattern.rows, where.stream, pattern, turned.pattern, levels.data());
  return levels;
}
#else
template <class Where>
Array<u32, Where> level_rows(CsrPattern<u32> pattern, Waiting waiting, Where where) {
  auto levels = zeroed<u32>(pattern.rows, where);
  u32* level_of = levels.data();
  const bool backwards = waiting == Waiting::for_upper;
  for (u32 step = 0; step < pattern.rows; ++step) {
    const u32 row = backwards ? pattern.rows - 1 - step : step;
    const std::span own(pattern.columns + pattern.offsets[row], pattern.length(row));
    u32 level = level_of[row];
    for (const u32 other : own) {
      if (backwards ? other > row : other < row) level = std::max(level, level_of[other] + 1);
    }
    level_of[row] = level;
    if (waiting != Waiting::in_order) continue;
    for (const u32 other : own) {
      if (other > row) level_of[other] = std::max(level_of[other], level + 1);
    }
  }
  return levels;
}
#endif

template Array<u32, Side> level_rows(CsrPattern<u32>, Waiting, Side);

}  // namespace tamis::detail
