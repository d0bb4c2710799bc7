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

template <class VA, class VB, class V, class U, class Extent>
struct RowOfProduct {
  BlockCsr<VA, U, Extent> a;
  BlockCsr<VB, U, Extent> b;
  EntryRun<U> entries;  ///< of A
  u32 r;                ///< which row of its node
  u32 length;           ///< of C's row

  /// The product of two scalars is left for `add`, so that `fetch` needn't wait for its loads.
  struct Term {
    u32 column;
    u32 within;
    std::remove_const_t<VA> left;
    std::conditional_t<std::is_same_v<Extent, Single>, std::remove_const_t<VB>, V> right;
  };

  template <class Column>
  __device__ void add_to(V* sums, const Column* columns, LaneGroup group) const {
    const VA* const left = a.row_values(entries.first, entries.length, r);
    const auto fetch = [&](U k, EntryRun<U> run, U t) -> Term {
      const u32 block = static_cast<u32>(t) / b.width;
      const auto column = static_cast<u32>(b.pattern.columns[run.first + block]);
      if constexpr (std::is_same_v<Extent, Single>) {
        return {column, 0, left[k], b.values[run.first + t]};
      } else {
        V sum{};
        const VB* right = b.row_values(run.first, run.length, 0) + t;
        for (u32 m = 0; m < a.width; ++m, right += run.length * b.width) {
          sum += as<V>(left[k * a.width + m]) * as<V>(*right);
        }
        return {column, static_cast<u32>(t) - block * b.width, {}, sum};
      }
    };
    walk_terms(group, a.pattern.columns, entries, b.pattern.offsets, b.width, fetch,
               [&](const Term& term) {
                 V& sum = sums[place_among(columns, length, term.column) * b.width + term.within];
                 if constexpr (std::is_same_v<Extent, Single>) {
                   sum += as<V>(term.left) * as<V>(term.right);
                 } else {
                   sum += term.right;
                 }
               });
  }
};

/// Each warp has shared memory for `room` values and as many columns.
template <class VA, class VB, class V, class U, class Extent>
__global__ void __launch_bounds__(product_threads)
    product_values_kernel(BlockCsr<VA, U, Extent> a, BlockCsr<VB, U, Extent> b,
                          BlockCsr<V, U, Extent> c, LaneGroup group, u32 room) {
  // A group past the end has an empty row at the end of the last.
  const bool exists = group.in_grid() < c.rows();
  if (!__any_sync(all_lanes, exists)) return;
  const U row = exists ? static_cast<U>(group.in_grid()) : c.rows() - 1;
  const U node = row / c.height;
  const auto r = static_cast<u32>(row - node * c.height);
  const U first = c.pattern.offsets[node];
  const auto length = static_cast<u32>(c.pattern.length(node));
  const RowOfProduct<VA, VB, V, U, Extent> work{
      a, b, {a.pattern.offsets[node], exists ? a.pattern.length(node) : 0}, r, length};

  const std::size_t start = c.row_values(first, length, r) - c.values;
  const std::size_t warp_start = from_lane(start, 0);
  const std::size_t count =
      from_lane(start + std::size_t{length} * c.width, warp_size - 1) - warp_start;
  V* const results = c.values + warp_start;
  if (count > room) {
    for (std::size_t i = lane_id(); i < count; i += warp_size) results[i] = V{};
    __syncwarp();
    return work.add_to(c.values + start, c.pattern.columns + first, group);
  }

  const u32 warp = threadIdx.x / warp_size;
  V* const sums = dynamic_shared<V>() + warp * room;
  u32* const columns =
      reinterpret_cast<u32*>(dynamic_shared<V>() + product_warps * room) + warp * (room / c.width);
  const U warp_first = from_lane(first, 0);
  const auto blocks = static_cast<u32>(from_lane(first + length, warp_size - 1) - warp_first);
  for (u32 i = lane_id(); i < count; i += warp_size) sums[i] = V{};
  for (u32 i = lane_id(); i < blocks; i += warp_size) {
    columns[i] = static_cast<u32>(load_once(c.pattern.columns + warp_first + i));
  }
  __syncwarp();
  work.add_to(sums + (start - warp_start), columns + (first - warp_first), group);
  for (u32 i = lane_id(); i < count; i += warp_size) results[i] = sums[i];
}

template <class VA, class VB, class V, class U, class Extent>
void product_values(BlockCsr<VA, U, Extent> a, BlockCsr<VB, U, Extent> b, BlockCsr<V, U, Extent> c,
                    Gpu gpu) {
  if (c.size() == 0) return;
  const LaneGroup group = LaneGroup::for_rows_of(b.pattern, b.width);
  constexpr std::size_t most_room = (48 << 10) / product_warps / (sizeof(V) + sizeof(u32));
  const std::size_t mean = ceil_div(c.size(), c.rows()) * group.in_a_warp();
  const auto room = static_cast<u32>(std::clamp<std::size_t>(2 * mean, 256, most_room));
  launch(product_values_kernel<VA, VB, V, U, Extent>,
         {group.blocks_for(c.rows()), product_threads,
          product_warps * (room * sizeof(V) + room / c.width * sizeof(u32))},
         gpu.stream, a, b, c, group, room);
}

}  // namespace tamis::detail
