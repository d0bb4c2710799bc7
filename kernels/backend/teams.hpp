// A loop whose iterations each go through a list, such as a row.
//
//   for_each_in_teams(count, usual_length, where, length, body)
//
// enqueues `body(i, team)` for each i below `count`. On a GPU, a whole warp calls it together if
// `length(i)` is large, or if the lists are too few to keep the device busy. Otherwise a team is
// one thread. Weak for a list of millions, which one team takes.
#pragma once

#include "kernels/backend/loops.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#endif

namespace tamis::detail {

/// A member takes every `size`th element of the list, from its `rank` on.
template <class Where>
struct Team {
  static constexpr u32 rank = 0;
  static constexpr u32 size = 1;

  /// Every member gets the sum, in a fixed order, of any struct of whole words with a `+`.
  template <class Total>
  Total sum(Total total) const {
    return total;
  }
};

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
template <>
struct Team<Gpu> {
  u32 rank;
  u32 size;

  template <class Total>
  __device__ Total sum(Total total) const {
    return sum_over_lanes(total, size);
  }
};

/// Each warp has `lists` of them: one, or one for each lane.
template <class I, class Length, class Body>
__global__ void __launch_bounds__(block_threads)
    teams_kernel(I count, u32 lists, Length length, Body body) {
  constexpr u32 longest_for_a_thread = 64;
  await_previous_kernel();
  const u64 first = global_thread() / warp_size * lists;
  const auto lane = static_cast<u32>(lane_id());
  const bool exists = lane < lists && first + lane < count;
  const bool is_shared = exists && (lists == 1 || length(first + lane) > longest_for_a_thread);
  if (exists && !is_shared) body(first + lane, Team<Gpu>{0, 1});
  for (u32 left = lanes_where(is_shared); left != 0; left &= left - 1)
    body(first + lowest_lane(left), Team<Gpu>{lane, warp_size});
}

template <class I, class Length, class Body>
void for_each_in_teams(I count, u64 usual_length, Gpu gpu, Length length, Body body) {
  // A GPU runs so many warps in the time that one thread waits for an element.
  constexpr u64 warps_an_element = 1024;
  const u32 lists = count / warps_an_element < usual_length ? 1 : warp_size;
  constexpr auto kernel = teams_kernel<I, Length, Body>;
  const auto blocks = static_cast<unsigned>(ceil_div(count, lists * block_warps));
  launch(kernel, {blocks, block_threads, 0, prepare_once<kernel>()}, gpu.stream, count, lists,
         length, body);
}
#else
template <class I, class Where, class Length, class Body>
void for_each_in_teams(I count, u64 /*usual_length*/, Where where, Length /*length*/, Body body) {
  for_each(count, where, [=](I i) { body(i, Team<Where>{}); });
}
#endif

}  // namespace tamis::detail
