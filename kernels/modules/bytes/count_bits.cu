// One wave of blocks strides over the bytes in aligned 16-byte packets, and each block adds its sum
// to the total. Moves each byte once. Weak: the total must be cleared first, in a step of its own.
#include <algorithm>

#include "kernels/backend/gpu/block_scan.cuh"
#include "kernels/backend/gpu/byte_packets.cuh"
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/modules/bytes/operations.hpp"
#include "tamis/buffer.hpp"

namespace tamis {
namespace detail {
namespace {

__global__ void __launch_bounds__(block_threads)
    add_set_bits(const std::uint8_t* __restrict__ bytes, PacketSplit<std::size_t> split,
                 unsigned long long* total) {
  const std::size_t thread = global_thread();
  const std::size_t threads = std::size_t{gridDim.x} * block_threads;
  unsigned long long bits =
      thread < split.edge_bytes ? __popc(bytes[split.edge_offset(thread)]) : 0;
#pragma unroll 4
  for (std::size_t packet = thread; packet < split.packets; packet += threads) {
    const uint4 words = *reinterpret_cast<const uint4*>(bytes + split.packet_offset(packet));
    bits += __popc(words.x) + __popc(words.y) + __popc(words.z) + __popc(words.w);
  }
  bits = block_prefix_sum<block_threads>(bits).total;
  if (threadIdx.x == 0) atomicAdd(total, bits);
}

}  // namespace
}  // namespace detail

void count_bits(DeviceSpan<const std::uint8_t> bytes, DeviceSpan<std::uint64_t> total, Gpu gpu) {
  using namespace detail;
  require_bit_count_operands(bytes, total);
  fill_zero(total, gpu.stream);
  const PacketSplit split(bytes.data(), bytes.size(), cache_line_bytes);
  const std::size_t needed = ceil_div(std::max(split.packets, split.edge_bytes), block_threads);
  launch_blocks(add_set_bits, std::min(needed, blocks_in_a_wave(add_set_bits, block_threads)),
                gpu.stream, bytes.data(), split,
                reinterpret_cast<unsigned long long*>(total.data()));
}

}  // namespace tamis
