// The values of a product of block matrices on the GPU. It works as that of scalars does, but a
// warp takes some rows of one node of C. For each block of A's, each lane takes one column of one
// block of B, multiplies, and adds to those rows in shared memory.
//
// Moves A and C once, and a node of B, mostly from cache, for each block of A. Weak on nodes of C
// too long for shared memory, which are summed in global memory.
#pragma once

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/blocks.hpp"
#include "kernels/sparse/product/gpu_terms.cuh"

namespace tamis::detail {

/// `Rows` divides C's height. Unless they are 0, `Inner` is A's width and `Width` is C's. Each warp
/// has shared memory for `room` values.
template <u32 Rows, u32 Inner, u32 Width, class VA, class VB, class V>
__global__ void __launch_bounds__(product_threads)
    block_values_kernel(BlockCsr<VA> a, BlockCsr<VB> b, BlockCsr<V> c, u32 room) {
  const u32 inner = Inner != 0 ? Inner : a.width;
  const u32 width = Width != 0 ? Width : c.width;
  const LaneGroup warp{warp_size};
  if (warp.in_grid() * Rows >= c.rows()) return;
  const auto row = static_cast<u32>(warp.in_grid()) * Rows;
  const u32 node = row / c.height;
  const u32 length = c.pattern.length(node);
  const u32* const columns = c.pattern.columns + c.pattern.offsets[node];
  const EntryRun<u32> entries{a.pattern.offsets[node], a.pattern.length(node)};
  const VA* const left = a.row_values(entries.first, entries.length, row % c.height);

  struct Term {
    u32 column;
    u32 within;
    V of_row[Rows];
  };
  const auto fetch = [&](u32 of_a, EntryRun<u32> of_b, u32 t) {
    Term term{b.pattern.columns[of_b.first + t / width], t % width, {}};
    const VB* const right = b.values + std::size_t{of_b.first} * inner * width + t;
    for (u32 m = 0; m < inner; ++m) {
      const V factor = as<V>(right[std::size_t{m} * of_b.length * width]);
      for (u32 r = 0; r < Rows; ++r) {
        term.of_row[r] +=
            as<V>(left[(r * entries.length + of_a - entries.first) * inner + m]) * factor;
      }
    }
    return term;
  };
  const u32 count = Rows * length * width;
  const auto sum_into = [&](V* sums) {
    for (u32 i = lane_id(); i < count; i += warp_size) sums[i] = V{};
    __syncwarp();
    walk_terms(
        warp, a.pattern.columns, entries, b.pattern.offsets, width, fetch, [&](const Term& term) {
          V* const sum = sums + place_among(columns, length, term.column) * width + term.within;
          for (u32 r = 0; r < Rows; ++r) sum[std::size_t{r} * length * width] += term.of_row[r];
        });
  };

  V* const results = c.row_values(c.pattern.offsets[node], length, row % c.height);
  if (count > room) return sum_into(results);
  V* const sums = dynamic_shared<V>() + warp.in_block() * room;
  sum_into(sums);
  for (u32 i = lane_id(); i < count; i += warp_size) results[i] = sums[i];
}

template <u32 Rows, u32 Inner, u32 Width, class VA, class VB, class V>
void multiply_nodes(BlockCsr<VA> a, BlockCsr<VB> b, BlockCsr<V> c, Gpu gpu) {
  const std::size_t mean = ceil_div(c.size(), c.rows()) * Rows;
  const auto room = static_cast<u32>(std::min(2 * mean, product_warp_bytes / sizeof(V)));
  launch(block_values_kernel<Rows, Inner, Width, VA, VB, V>,
         {LaneGroup{warp_size}.blocks_for(c.rows() / Rows), product_threads,
          sizeof(V) * product_warps * room},
         gpu.stream, a, b, c, room);
}

template <class VA, class VB, class V>
void product_values(BlockCsr<VA> a, BlockCsr<VB> b, BlockCsr<V> c, Gpu gpu) {
  if (c.size() == 0) return;
  if constexpr (is_real<V>) {  // Elasticity's shapes
    if (c.height % 3 == 0 && a.width == 3 && c.width == 3)
      return multiply_nodes<3, 3, 3>(a, b, c, gpu);
    if (c.height % 3 == 0 && a.width == 3 && c.width == 6)
      return multiply_nodes<3, 3, 6>(a, b, c, gpu);
    if (c.height % 3 == 0 && a.width == 6 && c.width == 6)
      return multiply_nodes<3, 6, 6>(a, b, c, gpu);
  }
  multiply_nodes<1, 0, 0>(a, b, c, gpu);
}

}  // namespace tamis::detail
