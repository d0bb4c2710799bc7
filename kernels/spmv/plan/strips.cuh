// Adding up the strips' partial sums.
//
// Threads: `lanes` threads share a row, each taking every `lanes`th strip.
// Bytes: a value for each strip and row, mostly still in L2, and y.
// Weak: a second launch, which only a large matrix can hide.
#pragma once

#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/gpu/launch.cuh"
#include "kernels/spmv/plan/writer.cuh"

namespace tamis::detail {

template <class V>
__global__ void sum_strips_kernel(const V* strip_sums, u32 strips, u32 rows, u32 lanes,
                                  RowWriter<V> writer) {
  const u32 rows_a_warp = warp_size / lanes;
  const u32 warp = warp_in_grid();
  if (warp * rows_a_warp >= rows) return;
  const u32 row = warp * rows_a_warp + lane_id() % rows_a_warp;
  const u32 part = lane_id() / rows_a_warp;
  await_previous_kernel();
  V sum{};
#pragma unroll 8
  for (u32 strip = part; strip < strips && row < rows; strip += lanes) {
    sum += load_once(strip_sums + u64{strip} * rows + row);
  }
  for (u32 distance = warp_size / 2; distance >= rows_a_warp; distance /= 2) {
    sum += from_lane_above(sum, static_cast<int>(distance));
  }
  writer.finish_warp(warp, part == 0 && row < rows ? writer.store(row, sum) : V{});
}

}  // namespace tamis::detail
