// Bytes in 16-byte accesses, whatever their alignment.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

inline constexpr unsigned cache_line_bytes = 128;

TAMIS_HOST_DEVICE inline unsigned bytes_to_align(const void* address,
                                                 unsigned alignment = packet_bytes) {
  return (alignment - misalignment(address, alignment)) % alignment;
}

/// The 16 bytes at any address. It reads the aligned packets that hold them, so up to 15 bytes on
/// either side too. Loading and joining are apart so that several loads can be in flight.
class StraddledPacket {
 public:
  StraddledPacket() = default;
  __device__ explicit StraddledPacket(const std::uint8_t* address) : shift_(misalignment(address)) {
    const auto* aligned = reinterpret_cast<const uint4*>(address - shift_);
    low_ = aligned[0];
    if (shift_ != 0) high_ = aligned[1];
  }

  __device__ uint4 join() const {
    if (shift_ == 0) return low_;
    // Registers can't be indexed, so whole words move by selects.
    unsigned words[] = {low_.x, low_.y, low_.z, low_.w, high_.x, high_.y, high_.z, high_.w};
#pragma unroll
    for (int i = 0; i < 6; ++i) words[i] = (shift_ & 8) != 0 ? words[i + 2] : words[i];
#pragma unroll
    for (int i = 0; i < 5; ++i) words[i] = (shift_ & 4) != 0 ? words[i + 1] : words[i];
    const auto word = [&](int i) { return __funnelshift_r(words[i], words[i + 1], 8 * shift_); };
    return {word(0), word(1), word(2), word(3)};
  }

 private:
  unsigned shift_ = 0;
  uint4 low_{};
  uint4 high_{};
};

/// Cuts a range into packets that are aligned at `anchor`, and edge bytes at both ends. The edges
/// are wide enough that a StraddledPacket of any other range of this size stays inside that range.
template <class Size>
struct PacketSplit {
  Size head;
  Size packets;
  Size edge_bytes;  ///< Under `alignment` + 3 * `packet_bytes`

  TAMIS_HOST_DEVICE PacketSplit(const void* anchor, Size size, unsigned alignment = packet_bytes) {
    head = bytes_to_align(anchor, alignment);
    if (head < packet_bytes) head += alignment;
    packets = size > head + packet_bytes ? (size - head - packet_bytes) / packet_bytes : 0;
    edge_bytes = size - packets * packet_bytes;
  }

  TAMIS_HOST_DEVICE Size packet_offset(Size packet) const { return head + packet * packet_bytes; }
  TAMIS_HOST_DEVICE Size edge_offset(Size byte) const {
    return byte < head ? byte : byte + packets * packet_bytes;
  }
};

/// A copy by a whole block of `Threads`, in global or shared memory. It has no barrier.
template <unsigned Threads>
__device__ void block_copy(std::uint8_t* to, const std::uint8_t* from, unsigned size) {
  static_assert(Threads >= 4 * packet_bytes);
  const PacketSplit split(to, size);
#pragma unroll 1
  for (unsigned packet = threadIdx.x; packet < split.packets; packet += Threads) {
    const unsigned at = split.packet_offset(packet);
    *reinterpret_cast<uint4*>(to + at) = StraddledPacket(from + at).join();
  }
  // The last threads have the fewest packets.
  if (const unsigned byte = Threads - 1 - threadIdx.x; byte < split.edge_bytes) {
    to[split.edge_offset(byte)] = from[split.edge_offset(byte)];
  }
}

}  // namespace tamis::detail
