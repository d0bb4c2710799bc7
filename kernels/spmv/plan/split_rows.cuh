// Finishing a split row within the launch that computes its pieces.
#pragma once

#include "kernels/spmv/plan/layout.hpp"
#include "kernels/spmv/plan/writer.cuh"

namespace tamis::detail {

/// A whole warp hands in piece `index`, whose sums for `Width` vectors are in its first lanes. The
/// warp that arrives last gets true, and the row's totals in those lanes. Which warp that is
/// varies; the order of the sum doesn't.
template <int Width, class V>
__device__ bool arrives_last(SplitRows<V> split, u32 index, Piece piece, V& sum) {
  const int lane = lane_id();
  if (lane < Width) {
    split.sums[u64{index} * Width + lane] = sum;
    __threadfence();
  }
  __syncwarp();
  u32 earlier = 0;
  if (lane == 0) earlier = atomicInc(split.arrivals + piece.first, piece.count - 1);  // Wraps to 0.
  if (from_lane(earlier, 0) != piece.count - 1) return false;

  __threadfence();
  const V* sums = split.sums + u64{piece.first} * Width;
  sum = V{};
#pragma unroll 4
  for (u32 i = lane; i < piece.count * Width; i += warp_size) sum += load_coherent(sums + i);
#pragma unroll
  for (int distance = warp_size / 2; distance >= Width; distance /= 2) {
    sum += from_lane_above(sum, distance);
  }
  return true;
}

/// A whole warp hands in the sum of a piece, held by lane 0, and stores the row if that ends it.
template <bool Plain = false, class V, class Writer>
__device__ void hand_in_piece(SplitRows<V> split, u32 index, V sum, Writer writer) {
  const Piece piece = split.pieces[index];
  if (arrives_last<1>(split, index, piece, sum) && lane_id() == 0) {
    writer.finish_split(piece.first, writer.template store<Plain>(piece.row, sum));
  }
}

}  // namespace tamis::detail
