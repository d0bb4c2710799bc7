// Finding the rows' levels on the GPU, in one launch.
//
// Threads: a lane a row. It goes towards the diagonal as far as levels are known, and then watches
// the one that is not. No lane holds up its neighbours, since it may be waiting for them. The whole
// warp goes along a long row.
// Bytes: the columns once, and a level gathered for each.
// Weak: a level takes a round trip to L2, so a long chain of rows is slower than on a CPU.
#pragma once

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/gpu/pending.cuh"
#include "kernels/sparse/row_groups.hpp"

namespace tamis::detail {

/// A lane's way along its row's columns.
template <bool Backwards>
class LevelCursor {
 public:
  /// Leaves out the columns beyond the diagonal, so as to be done as soon as the last level comes.
  __device__ LevelCursor(CsrPattern<u32> pattern, u32 row, u32* levels)
      : row_(row), levels_(levels) {
    if (row >= pattern.rows) return;
    next_ = pattern.columns + pattern.offsets[Backwards ? row + 1 : row];
    left_ = pattern.length(row);
    for (u32 tries = 0; tries < long_row && left_ > 0 && !waits_for(column(left_ - 1)); ++tries)
      --left_;
  }

  u32 level = 0;  ///< the least that the row can have

  __device__ bool is_done() const { return left_ == 0; }
  __device__ bool can_go_on() const { return left_ > 0 && awaited_ == nullptr; }

  /// The whole warp calls this.
  __device__ void go_on() {
    if (lanes_where(can_go_on()) == 0) return;
    const u32 count = can_go_on() ? min(left_, loads) : 0;
    const Known known = look(count);
    pass(known);
    if (known.entries < count) awaited_ = levels_ + column(0);
    for (u32 lanes = lanes_where(can_go_on() && left_ >= long_row); lanes != 0; lanes &= lanes - 1)
      help(lowest_lane(lanes));
  }

  __device__ void poll() {
    if (awaited_ == nullptr) return;
    if (const u32 found = look_up(awaited_); !is_pending(found)) {
      pass({1, found + 1});
      awaited_ = nullptr;
    }
  }

 private:
  static constexpr u32 loads = 8;  ///< in flight for a lane
  static constexpr u32 long_row = warp_size * loads;

  struct Known {
    u32 entries;  ///< how many come before the first that must wait
    u32 level;
  };

  __device__ u32 column(u32 k) const { return Backwards ? *(next_ - 1 - k) : next_[k]; }
  __device__ bool waits_for(u32 other) const { return Backwards ? other > row_ : other < row_; }
  __device__ void skip(u32 entries) { next_ = Backwards ? next_ - entries : next_ + entries; }

  __device__ Known look(u32 count) const {
    u32 found[loads];
    bool waits[loads];
#pragma unroll
    for (u32 k = 0; k < loads; ++k) {
      const u32 other = k < count ? column(k) : row_;
      waits[k] = waits_for(other);
      found[k] = waits[k] ? look_up(levels_ + other) : 0;
    }
    Known known{count, 0};
#pragma unroll
    for (u32 k = 0; k < loads; ++k) {
      if (is_pending(found[k])) known.entries = min(known.entries, k);
      if (waits[k]) known.level = max(known.level, found[k] + 1);  // A pending one wraps to 0.
    }
    return known;
  }

  __device__ void pass(Known known) {
    skip(known.entries);
    left_ -= known.entries;
    level = max(level, known.level);
  }

  /// Each lane looks at a stretch of that lane's row.
  __device__ void help(int lane) {
    LevelCursor stretch = *this;
    stretch.next_ = from_lane(next_, lane);
    stretch.row_ = from_lane(row_, lane);
    const u32 first = lane_id() * loads;
    stretch.skip(first);
    const Known own = stretch.look(loads);
    const int last = lowest_lane(lanes_where(own.entries < loads) | 1U << (warp_size - 1));
    const Known all{from_lane(first + own.entries, last), warp_max(own.level)};
    if (lane == lane_id()) pass(all);
  }

  u32 row_;
  u32* levels_;
  const u32* next_ = nullptr;
  u32 left_ = 0;
  u32* awaited_ = nullptr;
};

/// A row waits for its columns in both patterns. The second may have no rows.
template <bool Backwards>
__global__ void __launch_bounds__(block_threads)
    levels_kernel(CsrPattern<u32> pattern, CsrPattern<u32> second_pattern, u32* levels) {
  const u32 step = warp_in_starting_order() * warp_size + lane_id();
  const u32 row = Backwards ? pattern.rows - 1 - step : step;
  LevelCursor<Backwards> first(pattern, row, levels);
  LevelCursor<Backwards> second(second_pattern, row, levels);
  for (bool is_open = step < pattern.rows; lanes_where(is_open) != 0;) {
    first.go_on();
    second.go_on();
    // Most warps spend most of their time in this loop, so it is kept short.
    for (;; keep_waiting()) {
      first.poll();
      second.poll();
      const bool ends = is_open && first.is_done() && second.is_done();
      if (ends) {
        publish(levels + row, max(first.level, second.level));
        is_open = false;
      }
      if (lanes_where(ends || first.can_go_on() || second.can_go_on()) != 0) break;
    }
  }
}

}  // namespace tamis::detail
