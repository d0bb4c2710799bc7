// The values of a sparse product on the GPU. A group of 4 to 32 lanes takes a row of C. For each
// entry of A's row in turn, its lanes take the entries of a row of B, find their columns in C's row
// by bisection, and add there. Those columns differ, so there are no atomics. A warp's rows are
// consecutive, and it keeps their columns and sums in shared memory.
//
// Moves A and C once, and a row of B, mostly from cache, for each entry of A. Weak on rows of C
// that are far longer than the mean, which are summed in global memory, and on very long rows of A,
// each of which one group takes alone.
#pragma once

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/blocks.hpp"
#include "kernels/sparse/product/gpu_terms.cuh"

namespace tamis::detail {

/// Each warp has shared memory for `room` values and as many columns.
template <class VA, class VB, class V, class U>
__global__ void __launch_bounds__(product_threads)
    product_values_kernel(BlockCsr<VA, U, Single> a, BlockCsr<VB, U, Single> b,
                          BlockCsr<V, U, Single> c, LaneGroup group, u32 room) {
  // A group past the end has an empty row.
  const auto row = static_cast<U>(min(group.in_grid(), std::size_t{c.rows()}));
  const U next = min(row + 1, c.rows());
  const U first = c.pattern.offsets[row];
  const auto length = static_cast<u32>(c.pattern.offsets[next] - first);
  const EntryRun<U> entries{a.pattern.offsets[row],
                            a.pattern.offsets[next] - a.pattern.offsets[row]};

  // The multiplication is left for later, so that a fetch needn't wait for its loads.
  struct Term {
    u32 column;
    std::remove_const_t<VA> left;
    std::remove_const_t<VB> right;
  };
  const auto add_row_to = [&](V* sums, const auto* columns) {
    walk_terms(
        group, a.pattern.columns, entries, b.pattern.offsets, Single{},
        [&](U i, EntryRun<U> run, U t) {
          const U j = run.first + t;
          return Term{static_cast<u32>(b.pattern.columns[j]), a.values[i], b.values[j]};
        },
        [&](const Term& term) {
          sums[place_among(columns, length, term.column)] += as<V>(term.left) * as<V>(term.right);
        });
  };

  const U warp_first = from_lane(first, 0);
  const U count = from_lane(first + length, warp_size - 1) - warp_first;
  V* const results = c.values + warp_first;
  if (count > room) {
    for (U i = lane_id(); i < count; i += warp_size) results[i] = V{};
    __syncwarp();
    return add_row_to(c.values + first, c.pattern.columns + first);
  }

  const u32 start = threadIdx.x / warp_size * room;
  V* const sums = dynamic_shared<V>() + start;
  u32* const columns = reinterpret_cast<u32*>(dynamic_shared<V>() + product_warps * room) + start;
  for (u32 i = lane_id(); i < count; i += warp_size) {
    sums[i] = V{};
    columns[i] = static_cast<u32>(load_once(c.pattern.columns + warp_first + i));
  }
  __syncwarp();
  add_row_to(sums + (first - warp_first), columns + (first - warp_first));
  for (u32 i = lane_id(); i < count; i += warp_size) results[i] = sums[i];
}

template <class VA, class VB, class V, class U>
void product_values(BlockCsr<VA, U, Single> a, BlockCsr<VB, U, Single> b, BlockCsr<V, U, Single> c,
                    Gpu gpu) {
  if (c.size() == 0) return;
  const LaneGroup group = LaneGroup::for_rows_of(b.pattern);
  constexpr std::size_t entry_bytes = sizeof(V) + sizeof(u32);
  const std::size_t mean = ceil_div(c.size(), c.rows()) * group.in_a_warp();
  const auto room =
      static_cast<u32>(std::clamp<std::size_t>(2 * mean, 256, product_warp_bytes / entry_bytes));
  launch(product_values_kernel<VA, VB, V, U>,
         {group.blocks_for(c.rows()), product_threads, entry_bytes * product_warps * room},
         gpu.stream, a, b, c, group, room);
}

}  // namespace tamis::detail
