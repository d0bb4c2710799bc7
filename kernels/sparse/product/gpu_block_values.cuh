// The values of a product of block matrices on the GPU. A thread takes one column of one block of
// C, and keeps its sums in registers. It goes along A's row, and looks for its block's column in
// each row of B that is named. A block's threads search alike, so a search costs little beside the
// arithmetic.
//
// Moves C once, and a row of A and parts of B, from cache, for each block of C. Weak on a node with
// many thousands of neighbours, whose row is read once for each.
#pragma once

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/blocks.hpp"
#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/product/rows.hpp"

namespace tamis::detail {

/// With an `Inner` size, that is A's width, and C's height is `Height`. Without, it is at most
/// that.
template <u32 Height, u32 Inner, class VA, class VB, class V>
struct BlockColumn {
  BlockCsr<VA> a;
  BlockCsr<VB> b;
  BlockCsr<V> c;
  const u32* node_of;

  __device__ void operator()(std::size_t index) const {
    const u32 height = Inner != 0 ? Height : c.height;
    const u32 inner = Inner != 0 ? Inner : a.width;
    const auto block = static_cast<u32>(index / c.width);
    const auto k = static_cast<u32>(index - std::size_t{block} * c.width);
    const u32 node = node_of[block];
    const u32 column = c.pattern.columns[block];
    const u32 first = a.pattern.offsets[node];
    const u32 length = a.pattern.length(node);
    const VA* const left = a.row_values(first, length, 0);

    V sums[Height]{};
    for (u32 i = 0; i < length; ++i) {
      // Each thread skips to its next term, so that the warp does its arithmetic together.
      const VB* right = nullptr;
      u32 stride = 0;
      for (; i < length; ++i) {
        const u32 middle = a.pattern.columns[first + i];
        const u32 begin = b.pattern.offsets[middle];
        const u32 count = b.pattern.length(middle);
        const u32 place = place_among(b.pattern.columns + begin, count, column);
        if (count == 0 || b.pattern.columns[begin + place] != column) continue;
        right = b.row_values(begin, count, 0) + place * b.width + k;
        stride = count * b.width;
        break;
      }
      if (right == nullptr) break;
#pragma unroll
      for (u32 m = 0; m < inner; ++m) {
        const V factor = as<V>(right[m * stride]);
#pragma unroll
        for (u32 r = 0; r < Height; ++r) {
          if (r < height) sums[r] += as<V>(left[(r * length + i) * inner + m]) * factor;
        }
      }
    }
#pragma unroll
    for (u32 r = 0; r < Height; ++r) {
      if (r < height) c.block_row(node, block, r)[k] = sums[r];
    }
  }
};

/// Unlike the product of scalars, this allocates.
template <class VA, class VB, class V>
void product_values(BlockCsr<VA> a, BlockCsr<VB> b, BlockCsr<V> c, Gpu gpu) {
  DeviceBuffer<u32> nodes(c.pattern.entries, gpu);
  u32* node_of = nodes.data();
  for_each_entry(c.pattern, gpu, [=] __device__(u32 block, u32 node) { node_of[block] = node; });
  const std::size_t columns = std::size_t{c.pattern.entries} * c.width;
  if constexpr (is_real<V>) {  // Elasticity's shapes
    if (a.height == 3 && a.width == 3)
      return for_each(columns, gpu, BlockColumn<3, 3, VA, VB, V>{a, b, c, node_of});
    if (a.height == 6 && a.width == 3)
      return for_each(columns, gpu, BlockColumn<6, 3, VA, VB, V>{a, b, c, node_of});
    if (a.height == 6 && a.width == 6)
      return for_each(columns, gpu, BlockColumn<6, 6, VA, VB, V>{a, b, c, node_of});
  }
  for_each(columns, gpu, BlockColumn<most_block_extent, 0, VA, VB, V>{a, b, c, node_of});
}

}  // namespace tamis::detail
