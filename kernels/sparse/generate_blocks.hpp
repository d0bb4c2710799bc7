// Fills in a matrix of blocks, a column of a block at a time.
//
//   generate_blocks(matrix, where, column_of, region)
//
// `column_of(node, entry, k)` does what the rows of column k share, and returns a function from a
// row of the block to its value. That may read the old value at its own place. It may be asked
// for twice. The `region` is `Everywhere` or `BelowDiagonal`.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail {

struct Everywhere {
  TAMIS_HOST_DEVICE bool operator()(const CsrPattern<u32>&, u32, u32) const { return true; }
};
struct BelowDiagonal {
  TAMIS_HOST_DEVICE bool operator()(const CsrPattern<u32>& pattern, u32 node, u32 entry) const {
    return pattern.columns[entry] < node;
  }
};

template <class Matrix, class ColumnOf, class Region = Everywhere>
void generate_blocks(Matrix matrix, Cpu cpu, ColumnOf column_of, Region = {}) {
  for_each_row(matrix.pattern, cpu, [=](u32 node) {
    const u32 end = matrix.pattern.offsets[node + 1];
    for (u32 entry = matrix.pattern.offsets[node]; entry < end; ++entry) {
      if (!Region{}(matrix.pattern, node, entry)) continue;
      for (u32 k = 0; k < matrix.width; ++k) {
        const auto value_in = column_of(node, entry, k);
        for (u32 r = 0; r < matrix.height; ++r) matrix.block_row(node, entry, r)[k] = value_in(r);
      }
    }
  });
}

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
inline constexpr unsigned generate_threads = 128;

/// A warp takes a few consecutive nodes, and its lanes their consecutive columns, whichever node
/// each is in. So each row is moved in whole cache lines. A lane finds `Depth` columns before it
/// stores any, so that their loads are in flight together. Weak on a row of millions.
template <u32 Depth, class Region, class V, class Height, class Width, class ColumnOf>
__global__ void __launch_bounds__(generate_threads)
    generate_blocks_kernel(BlockCsr<V, u32, Height, Width> matrix, const ColumnOf column_of,
                           u32 nodes) {
  const CsrPattern<u32> pattern = matrix.pattern;
  const u32 lane = lane_id();
  const u32 first_node =
      (blockIdx.x * (generate_threads / warp_size) + threadIdx.x / warp_size) * nodes;
  const u32 own_first = pattern.offsets[min(first_node + min(lane, nodes), pattern.rows)];
  const u32 first = from_lane(own_first, 0);
  const u32 count = (pattern.offsets[min(first_node + nodes, pattern.rows)] - first) * matrix.width;
#pragma unroll 1
  for (u32 base = lane; base - lane < count; base += Depth * warp_size) {
    u32 columns[Depth];
    u32 owners[Depth]{};
    // Repeating the last column costs less than a branch between the loads.
#pragma unroll
    for (u32 q = 0; q < Depth; ++q) columns[q] = min(base + q * warp_size, count - 1);
#pragma unroll 1
    for (u32 half = nodes / 2; half > 0; half /= 2) {
#pragma unroll
      for (u32 q = 0; q < Depth; ++q) {
        const u32 start = from_lane(own_first, static_cast<int>(owners[q] + half));
        owners[q] += start <= first + columns[q] / matrix.width ? half : 0;
      }
    }
    V values[Depth][bound_of<Height>];
    V* places[Depth];
    u32 strides[Depth];
#pragma unroll
    for (u32 q = 0; q < Depth; ++q) {
      const u32 node = first_node + owners[q];
      const u32 entry = first + columns[q] / matrix.width;
      const u32 k = columns[q] % matrix.width;
      places[q] = nullptr;
      if (!Region{}(pattern, node, entry)) continue;
      const auto value_in = column_of(node, entry, k);
      unrolled(matrix.height, [&](u32 r) { values[q][r] = value_in(r); });
      strides[q] = pattern.length(node) * matrix.width;
      if (base + q * warp_size < count) places[q] = matrix.block_row(node, entry, 0) + k;
    }
#pragma unroll
    for (u32 q = 0; q < Depth; ++q) {
      if (places[q] == nullptr) continue;
      unrolled(matrix.height, [&](u32 r) { places[q][r * strides[q]] = values[q][r]; });
    }
  }
}

template <class V, class Height, class Width, class ColumnOf, class Region = Everywhere>
void generate_blocks(BlockCsr<V, u32, Height, Width> matrix, Gpu gpu, ColumnOf column_of,
                     Region = {}) {
  constexpr u32 depth = bound_of<Height> == 1 ? 4 : 1;
  const CsrPattern<u32> pattern = matrix.pattern;
  if (pattern.entries == 0) return;
  constexpr double columns_a_warp = 160;
  const double wanted = columns_a_warp * pattern.rows / pattern.entries / matrix.width;
  const u32 nodes = std::bit_floor(static_cast<u32>(std::clamp(wanted, 1.0, 32.0)));
  const u32 blocks = ceil_div(ceil_div(pattern.rows, nodes), generate_threads / warp_size);
  launch(generate_blocks_kernel<depth, Region, V, Height, Width, ColumnOf>,
         {blocks, generate_threads}, gpu.stream, matrix, column_of, nodes);
}
#elif defined(TAMIS_GPU_SIDE)
template <class Matrix, class ColumnOf, class Region = Everywhere>
void generate_blocks(Matrix, Gpu, ColumnOf, Region = {}) {
  throw_no_cuda();
}
#endif

}  // namespace tamis::detail
