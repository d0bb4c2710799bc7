// The end of a dot that is fused with a product: adding up the parts that the warps left.
//
// Threads: a block a piece; the last to arrive adds up the pieces.
// Bytes: a value for each warp of the product, from L2.
// Weak: all latency, about that of a launch.
#include "kernels/backend/gpu/launch.cuh"
#include "kernels/spmv/plan/region.hpp"
#include "kernels/spmv/plan/split_rows.cuh"

namespace tamis::detail {
namespace {

constexpr u32 dot_threads = 512;

template <class V>
__global__ void __launch_bounds__(dot_threads)
    finish_dot_kernel(const V* parts, u64 count, SplitRows<V> split, V* dot) {
  constexpr u32 warps = dot_threads / warp_size;
  __shared__ V of_warp[warps];
  await_previous_kernel();
  V sum{};
#pragma unroll
  for (u32 i = 0; i < dot_parts_a_piece; i += dot_threads) {
    const u64 part = blockIdx.x * dot_parts_a_piece + i + threadIdx.x;
    sum += part < count ? parts[part] : V{};
  }
  sum = warp_sum(sum);
  if (lane_id() == 0) of_warp[threadIdx.x / warp_size] = sum;
  __syncthreads();
  if (threadIdx.x >= warp_size) return;
  sum = warp_sum<warps>(of_warp[threadIdx.x % warps]);
  const bool last = gridDim.x == 1 || arrives_last<1>(split, blockIdx.x, {0, 0, gridDim.x}, sum);
  if (last && lane_id() == 0) *dot = sum;
}

}  // namespace

template <class V>
bool prepare_dot() {
  return prepare_kernel(finish_dot_kernel<V>);
}

template <class V>
void finish_dot(Scratch<V> scratch, std::size_t parts, V* dot, bool early, Stream stream) {
  const auto pieces = static_cast<u32>(ceil_div(parts, dot_parts_a_piece));
  launch(finish_dot_kernel<V>, {pieces, dot_threads, 0, early}, stream, scratch.dot_parts,
         u64{parts}, SplitRows<V>{nullptr, scratch.piece_sums, scratch.arrivals}, dot);
}

#define TAMIS_INSTANTIATE(V)      \
  template bool prepare_dot<V>(); \
  template void finish_dot(Scratch<V>, std::size_t, V*, bool, Stream);
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
