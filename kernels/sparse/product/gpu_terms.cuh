// How a group of lanes goes through the terms of one row of a sparse product.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/backend/gpu/launch.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/sparse/product/rows.hpp"

namespace tamis::detail {

inline constexpr unsigned product_threads = 128;
inline constexpr unsigned product_warps = product_threads / warp_size;
/// The shared memory that every card gives a warp unasked.
inline constexpr std::size_t product_warp_bytes = (48 << 10) / product_warps;
/// The rows of B whose loads are in flight at once.
inline constexpr u32 rows_in_flight = 4;

/// An aligned run of a warp's lanes, whose number is a power of two.
struct LaneGroup {
  u32 lanes;

  /// Enough to take a typical row of B in one step.
  template <class U>
  static LaneGroup for_rows_of(CsrPattern<U> b) {
    const double mean = 1.0 * b.entries / std::max<U>(b.rows, 1);
    return {std::bit_ceil(static_cast<u32>(std::clamp(mean + 0.5, 1.0 * rows_in_flight, 32.0)))};
  }

  TAMIS_HOST_DEVICE u32 in_a_warp() const { return warp_size / lanes; }
  unsigned blocks_for(std::size_t rows) const { return ceil_div(rows * lanes, product_threads); }

  __device__ u32 lane() const { return threadIdx.x & (lanes - 1); }
  __device__ u32 in_block() const { return threadIdx.x >> __popc(lanes - 1); }
  __device__ std::size_t in_grid() const {
    return (std::size_t{blockIdx.x} * product_threads + threadIdx.x) >> __popc(lanes - 1);
  }
  template <class T>
  __device__ T from(T value, u32 lane) const {
    return from_lane(value, static_cast<int>((lane_id() & ~(lanes - 1)) + lane));
  }
};

/// Some consecutive entries.
template <class U>
struct EntryRun {
  U first = 0;
  U length = 0;
};

/// The group takes the entries of A's `row` one after another, and shares out the row of B that
/// each names, which has `width` terms for each entry. `fetch(of_a, of_b, t)` loads term t of that
/// entry and that row, and `add` takes what it gave. The whole warp calls this.
template <class U, class Width, class Fetch, class Add>
__device__ void walk_terms(LaneGroup group, const U* a_columns, EntryRun<U> row, const U* b_offsets,
                           Width width, Fetch fetch, Add add) {
  const u32 lane = group.lane();
  for (U base = 0; __any_sync(all_lanes, base < row.length); base += group.lanes) {
    EntryRun<U> own;
    if (base + lane < row.length) {
      const U middle = a_columns[row.first + base + lane];
      own.first = b_offsets[middle];
      own.length = b_offsets[middle + 1] - own.first;
    }
    for (u32 step = 0; step < group.lanes && __any_sync(all_lanes, base + step < row.length);
         step += rows_in_flight) {
      const U of_a = row.first + base + step;
      EntryRun<U> runs[rows_in_flight];
      decltype(fetch(base, own, base)) terms[rows_in_flight]{};
#pragma unroll
      for (u32 q = 0; q < rows_in_flight; ++q) {
        runs[q] = {group.from(own.first, step + q), group.from(own.length, step + q)};
        if (lane < runs[q].length * width) terms[q] = fetch(of_a + q, runs[q], U{lane});
      }
#pragma unroll
      for (u32 q = 0; q < rows_in_flight; ++q) {
        if (lane < runs[q].length * width) add(terms[q]);
#pragma unroll 1
        for (U t = lane + group.lanes; t < runs[q].length * width; t += group.lanes) {
          add(fetch(of_a + q, runs[q], t));
        }
        __syncwarp();
      }
    }
  }
}

}  // namespace tamis::detail
