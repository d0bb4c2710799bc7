// A prefix sum over the threads of a block.
#pragma once

#include "kernels/backend/gpu/warp.cuh"

namespace tamis::detail {

template <class T>
struct BlockSums {
  T before;  ///< Of the threads before this one
  T total;
};

/// All `Threads` of the block call it. A barrier must come between two calls.
template <int Threads, class T>
__device__ BlockSums<T> block_prefix_sum(T value) {
  __shared__ T warp_totals[Threads / warp_size];
  const int warp = static_cast<int>(threadIdx.x / warp_size);
  const T through = sum_through_lane(value);
  if (lane_id() == warp_size - 1) warp_totals[warp] = through;
  __syncthreads();
  BlockSums<T> sums{through - value, 0};
#pragma unroll
  for (int other = 0; other < Threads / warp_size; ++other) {
    if (other < warp) sums.before += warp_totals[other];
    sums.total += warp_totals[other];
  }
  return sums;
}

}  // namespace tamis::detail
