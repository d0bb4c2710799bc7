// A thread makes one aligned 16-byte packet of the output, and the first block also makes the bytes
// at its two ends. An input that is aligned differently takes two loads and a shift; the second
// load is the neighbour's first, so it comes from the cache.
//
// Moves each byte once. The arithmetic is so far below the memory's cost that the operation is an
// argument, not a template parameter. Weak: a chain of operations makes a pass for each.
#include <algorithm>

#include "kernels/backend/gpu/byte_packets.cuh"
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/modules/bytes/operations.hpp"

namespace tamis {
namespace detail {
namespace {

static_assert(cache_line_bytes + 3 * packet_bytes <= block_threads);

template <class Op, class... Packets>
__device__ uint4 apply(Op op, Packets... in) {
  uint4 result{};
  swar::dispatch(op, [&](auto function) {
    result = {function(in.x...), function(in.y...), function(in.z...), function(in.w...)};
  });
  return result;
}

template <class Op, class... Bytes>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    transform_packets(Op op, PacketSplit<std::size_t> split, std::uint8_t* out, Bytes... inputs) {
  if (const std::size_t packet = global_thread(); packet < split.packets) {
    const std::size_t at = split.packet_offset(packet);
    const auto finish = [&](auto... loaded) { return apply(op, loaded.join()...); };
    *reinterpret_cast<uint4*>(out + at) = finish(StraddledPacket(inputs + at)...);
  }
  if (blockIdx.x == 0 && threadIdx.x < split.edge_bytes) {
    const std::size_t at = split.edge_offset(threadIdx.x);
    out[at] = apply(op, uint4{inputs[at], 0, 0, 0}...).x;
  }
}

template <class Op, class... Spans>
void enqueue_transform(Op op, DeviceSpan<std::uint8_t> out, Stream stream, Spans... inputs) {
  require_byte_operands(op, out, inputs...);
  const PacketSplit split(out.data(), out.size(), cache_line_bytes);
  launch_threads(transform_packets<Op, decltype(inputs.data())...>,
                 std::max(split.packets, split.edge_bytes), stream, op, split, out.data(),
                 inputs.data()...);
}

}  // namespace
}  // namespace detail

void transform_bytes(UnaryByteOp op, DeviceSpan<const std::uint8_t> a, DeviceSpan<std::uint8_t> out,
                     Gpu gpu) {
  detail::enqueue_transform(op, out, gpu.stream, a);
}

void transform_bytes(BinaryByteOp op, DeviceSpan<const std::uint8_t> a,
                     DeviceSpan<const std::uint8_t> b, DeviceSpan<std::uint8_t> out, Gpu gpu) {
  detail::enqueue_transform(op, out, gpu.stream, a, b);
}

void select_bytes(DeviceSpan<const std::uint8_t> mask, DeviceSpan<const std::uint8_t> a,
                  DeviceSpan<const std::uint8_t> b, DeviceSpan<std::uint8_t> out, Gpu gpu) {
  detail::enqueue_transform(detail::swar::SelectOp{}, out, gpu.stream, mask, a, b);
}

}  // namespace tamis
