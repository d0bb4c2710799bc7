// Finishes the sums of segments that cross shares of the merge path, in a fixed order.
#pragma once

#include "kernels/backend/gpu/warp.cuh"
#include "kernels/vector/merge_path.hpp"

namespace tamis::detail {

/// Each lane's `sum` and those below it, back to the nearest of the lanes in `marked`.
template <class V>
__device__ V sum_since_mark(V sum, unsigned marked) {
  const int lane = lane_id();
  const int reach = min(__clz(static_cast<int>(marked << (warp_size - 1 - lane))), lane);
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const V below = from_lane(sum, max(lane - distance, 0));
    if (distance <= reach) sum += below;
  }
  return sum;
}

template <class V, class Sums>
__device__ void store_head(ShareEnds<V> ends, Sums sums) {
  if (ends.after_head > 0) sums.store(ends.after_head - 1, ends.head);
}

/// By a warp, whose lanes hold the ends of neighbouring parts of the path. Stores the sums of all
/// their heads but the first, and returns the ends of the whole.
template <class V, class Sums>
__device__ ShareEnds<V> join(ShareEnds<V> own, Sums sums) {
  const unsigned headed = __ballot_sync(all_lanes, own.after_head > 0);
  const V open = sum_since_mark(own.tail, headed);
  const V before = from_lane(open, max(lane_id() - 1, 0));
  if (lane_id() > 0) own.head += before;
  const int first = max(__ffs(static_cast<int>(headed)) - 1, 0);
  if (lane_id() != first) store_head(own, sums);
  return {from_lane(own.after_head, first), from_lane(own.head, first),
          from_lane(open, warp_size - 1)};
}

/// The same by a block, for up to 32 `parts` in shared memory. The result is in the first warp.
template <class V, class Sums>
__device__ ShareEnds<V> join_parts(const ShareEnds<V>* parts, unsigned count, Sums sums) {
  __syncthreads();
  if (threadIdx.x >= warp_size) return {};
  return join(threadIdx.x < count ? parts[threadIdx.x] : ShareEnds<V>{}, sums);
}

/// Each block is counted in, and the last one joins the ends that the others left in the scratch.
/// A block that no segment crosses into or out of leaves nothing. It is counted in before it starts
/// its work, and so never waits for the count.
template <class V, class Sums>
class GridJoin {
 public:
  /// By the whole block, which is crossed if any thread says so.
  __device__ GridJoin(JoinScratch<V>* scratch, Sums sums, bool is_crossed)
      : scratch_(scratch), sums_(sums) {
    is_crossed_ = __syncthreads_or(is_crossed) != 0;
    if (!is_crossed_ && threadIdx.x == 0) counted_before_ = atomicAdd(&scratch->count, 1U);
  }

  /// By the whole block, whose `ends` are in thread 0. `parts` has room for 32.
  __device__ void finish(ShareEnds<V> ends, ShareEnds<V>* parts) {
    const bool must_join = threadIdx.x == 0 && hand_in(ends);
    if (__syncthreads_or(must_join) == 0) return;

    constexpr int rounds = most_share_blocks / block_threads;
    ShareEnds<V> handed_in[rounds]{};
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      if (const unsigned block = round * block_threads + threadIdx.x; block < gridDim.x) {
        const ShareEnds<V>& from = scratch_->ends[block];
        handed_in[round] = {load_coherent(&from.after_head), load_coherent(&from.head),
                            load_coherent(&from.tail)};
      }
    }
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      const unsigned block = round * block_threads + threadIdx.x;
      if (block - lane_id() >= gridDim.x) break;
      ends = join(handed_in[round], sums_);
      if (lane_id() == 0) parts[block / warp_size] = ends;
      scratch_->ends[block] = {};
    }
    ends = join_parts(parts, ceil_div(gridDim.x, warp_size), sums_);
    if (threadIdx.x == 0) store_head(ends, sums_);
  }

 private:
  /// The count's upper half is of the crossed blocks.
  static constexpr unsigned one_crossed = 1 << 16;

  /// Whether this block is the last, and there is anything to join.
  __device__ bool hand_in(ShareEnds<V> ends) {
    if (is_crossed_) {
      scratch_->ends[blockIdx.x] = ends;
      __threadfence();
      counted_before_ = atomicAdd(&scratch_->count, one_crossed + 1);
    } else {
      store_head(ends, sums_);
    }
    if (counted_before_ % one_crossed != gridDim.x - 1) return false;
    scratch_->count = 0;
    if (!is_crossed_ && counted_before_ < one_crossed) return false;
    __threadfence();
    return true;
  }

  JoinScratch<V>* scratch_;
  Sums sums_;
  bool is_crossed_;
  unsigned counted_before_ = 0;
};

}  // namespace tamis::detail
