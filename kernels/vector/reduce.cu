// A sum in one launch. One wave of blocks strides over the values in 16-byte packets, four a thread
// at a time; whichever block finishes last adds up the blocks' sums, in their order.
//
// Moves each value once. Packets are counted from the first value, not from an aligned address, so
// a misaligned array is slower but gives the same bits. Weak: on short arrays, the last
// block's second pass is much of the time.
#include <algorithm>

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/last_block.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/backend/packet.hpp"
#include "kernels/vector/workspace.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis {
namespace detail {
namespace {

constexpr int thread_packets = 4;
constexpr int tile_packets = block_threads * thread_packets;

/// The result is in thread 0. A barrier must come between two calls.
template <class V>
__device__ V block_sum(V value) {
  __shared__ V warp_sums[block_warps];
  value = warp_sum(value);
  if (lane_id() == 0) warp_sums[threadIdx.x / warp_size] = value;
  __syncthreads();
  return warp_sum<block_warps>(threadIdx.x < block_warps ? warp_sums[threadIdx.x] : V{});
}

template <class V, int Alignment>
__device__ V thread_sum(const V* __restrict__ values, std::int64_t size) {
  constexpr int tile_values = tile_packets * packet_values<V>;
  const std::int64_t tiles = size / tile_values;
  V sum{};
  for (std::int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const auto* packets =
        reinterpret_cast<const Packet<V, Alignment>*>(values + tile * tile_values);
    Packet<V, Alignment> loaded[thread_packets];
#pragma unroll
    for (int i = 0; i < thread_packets; ++i) loaded[i] = packets[i * block_threads + threadIdx.x];
    V tile_sum{};
#pragma unroll
    for (const auto& packet : loaded) {
#pragma unroll
      for (const V value : packet.values) tile_sum += value;
    }
    sum += tile_sum;
  }
  const std::int64_t threads = std::int64_t{gridDim.x} * block_threads;
  for (auto k = tiles * tile_values + global_thread(); k < size; k += threads) sum += values[k];
  return sum;
}

template <class V, int Alignment>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    sum_values(const V* values, std::int64_t size, V* block_sums, unsigned* finished_blocks,
               V* total) {
  V sum = block_sum(thread_sum<V, Alignment>(values, size));
  if (gridDim.x > 1) {
    if (!hands_in_last(sum, block_sums, finished_blocks)) return;
    sum = V{};
    for (unsigned b = threadIdx.x; b < gridDim.x; b += block_threads) {
      sum += load_coherent(block_sums + b);
    }
    sum = block_sum(sum);
  }
  if (threadIdx.x == 0) *total = sum;
}

}  // namespace
}  // namespace detail

template <Scalar T>
void reduce(DeviceSpan<const std::type_identity_t<T>> values, DeviceSpan<T> sum,
            const ReduceWorkspace& workspace) {
  using namespace detail;
  using V = DeviceScalar<T>;
  require_length("sum", sum.size(), 1);
  require_apart("values", values, sum);
  ReduceScratch& scratch = ReduceScratch::of(workspace);
  const V* terms = device_pointer(values.data());
  const auto blocks = std::clamp<std::int64_t>(
      ceil_div(values.size(), tile_packets * packet_values<V>), 1, scratch.most_blocks);
  const DeviceScope scope(scratch.device);
  const std::scoped_lock lock(scratch.enqueuing);
  launch_blocks(all_aligned(terms) ? sum_values<V, packet_bytes> : sum_values<V, alignof(V)>,
                blocks, scratch.gpu.stream, terms, std::ssize(values), scratch.partials_as<V>(),
                scratch.finished_blocks.data(), device_pointer(sum.data()));
}

}  // namespace tamis
