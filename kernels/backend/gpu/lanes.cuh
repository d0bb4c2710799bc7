// Warps that work alone, and sets of their lanes as the bits of a word.
#pragma once

#include "kernels/backend/gpu/launch.cuh"
#include "kernels/backend/gpu/warp.cuh"

namespace tamis::detail {

__device__ inline u32 lanes_where(bool condition) { return __ballot_sync(all_lanes, condition); }
__device__ inline u32 lanes_below(int lane) { return (1U << lane) - 1; }
__device__ inline u32 lanes_through(int lane) { return (2U << lane) - 1; }
__device__ inline bool has_lane(u32 lanes, int lane) { return (lanes >> lane & 1) != 0; }

/// Passed through a shuffle so that the compiler knows it is the same in all lanes, and with it
/// whatever is loaded by it. Branches on those then need no care for divergence.
__device__ inline u32 warp_in_block() { return from_lane(threadIdx.x / warp_size, 0); }

__device__ inline u32 warp_in_grid() {
  return blockIdx.x * (blockDim.x / warp_size) + warp_in_block();
}

#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
inline constexpr int resident_threads = 2048;
#elif __CUDA_ARCH__ > 800
inline constexpr int resident_threads = 1536;
#else
inline constexpr int resident_threads = 1024;
#endif

/// For kernels whose warps work alone. Blocks start at a fixed rate, which smaller ones would run
/// into; larger ones wait longer for their slowest warp.
inline constexpr u32 warp_block_warps = 4;
inline constexpr u32 warp_block_threads = warp_block_warps * warp_size;
inline Launch a_warp_each(u32 count) {
  return {ceil_div(count, warp_block_warps), warp_block_threads};
}

/// Keeps the loads before it from sinking past the uses after it, which the compiler would do to
/// save registers, at the price of a wait for each load.
__device__ inline void issue_loads() { __syncwarp(); }

/// -1 if there is none.
__device__ inline int lowest_lane(u32 lanes) { return __ffs(static_cast<int>(lanes)) - 1; }
__device__ inline int highest_lane(u32 lanes) { return 31 - __clz(static_cast<int>(lanes)); }

/// Where the run that holds `lane` begins and ends, given the lanes on which runs start.
__device__ inline int run_begin(u32 starts, int lane) {
  return highest_lane(starts & lanes_through(lane));
}
__device__ inline int run_end(u32 starts, int lane, int lanes_in_use = warp_size) {
  const u32 later = starts & ~lanes_through(lane);
  return later != 0 ? lowest_lane(later) : lanes_in_use;
}

/// Every lane gets the largest value.
__device__ inline u32 warp_max(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(all_lanes, value);
#else
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = max(value, from_lane(value, lane_id() ^ distance));
  }
  return value;
#endif
}

/// Every lane gets the total.
__device__ inline u32 warp_total(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  return from_lane(warp_sum(value), 0);
#endif
}

}  // namespace tamis::detail
