// The GPU's side of reduce_rows.hpp. A row has 1 to 32 lanes, enough that in a typical row each has
// four entries, whose loads are in flight together. The whole warp takes a row that is far longer.
//
// Moves the offsets, and what the terms read. Weak on a row of millions, which one warp takes.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/warp.cuh"

namespace tamis::detail {

inline constexpr u32 terms_in_flight = 4;

template <class Term>
__device__ auto sum_terms(const Term& term, u32 node, u32 r, u32 begin, u32 end, u32 lanes) {
  using Total = decltype(term(node, r, begin));
  Total total{};
#pragma unroll 1
  for (u32 entry = begin + (threadIdx.x & (lanes - 1)); entry < end;
       entry += terms_in_flight * lanes) {
    // Repeating the last term costs less than a branch between the loads.
    Total terms[terms_in_flight];
#pragma unroll
    for (u32 k = 0; k < terms_in_flight; ++k)
      terms[k] = term(node, r, min(entry + k * lanes, end - 1));
#pragma unroll
    for (u32 k = 0; k < terms_in_flight; ++k) {
      if (entry + k * lanes < end) total = total + terms[k];
    }
  }
  return sum_over_lanes(total, lanes);
}

template <class Extent, class Term, class Finish>
__global__ void __launch_bounds__(block_threads)
    reduce_rows_kernel(CsrPattern<u32> pattern, Extent height, u32 lanes, Term term, Finish finish,
                       const std::int64_t* stop) {
  await_previous_kernel();
  if (stop != nullptr && *stop != 0) return;
  const auto row = static_cast<u32>(global_thread() >> __popc(lanes - 1));
  const bool exists = row < pattern.rows * height;
  const bool leads = exists && (threadIdx.x & (lanes - 1)) == 0;
  const u32 node = exists ? row / height : 0;
  const u32 r = exists ? row - node * height : 0;
  const u32 begin = pattern.offsets[node];
  const u32 end = exists ? pattern.offsets[node + 1] : begin;
  const bool is_long = end - begin > 16 * terms_in_flight * lanes;

  auto total = sum_terms(term, node, r, begin, is_long ? begin : end, lanes);
  for (u32 left = __ballot_sync(all_lanes, is_long && leads); left != 0; left &= left - 1) {
    const int lane = __ffs(static_cast<int>(left)) - 1;
    const auto whole = sum_terms(term, from_lane(node, lane), from_lane(r, lane),
                                 from_lane(begin, lane), from_lane(end, lane), warp_size);
    if (lane == lane_id()) total = whole;
  }
  if (leads) finish(row, total);
}

template <class Extent, class Term, class Finish>
void reduce_rows(CsrPattern<u32> pattern, Extent height, Gpu gpu, Term term, Finish finish,
                 const std::int64_t* stop = nullptr) {
  if (pattern.rows == 0) return;
  const double wanted = 1.0 * pattern.entries / pattern.rows / terms_in_flight;
  const u32 lanes = std::bit_ceil(static_cast<u32>(std::clamp(wanted + 0.75, 1.0, 32.0)));
  constexpr auto kernel = reduce_rows_kernel<Extent, Term, Finish>;
  const auto blocks = ceil_div(u64{pattern.rows} * height * lanes, block_threads);
  launch(kernel, {static_cast<unsigned>(blocks), block_threads, 0, prepare_once<kernel>()},
         gpu.stream, pattern, height, lanes, term, finish, stop);
}

}  // namespace tamis::detail
