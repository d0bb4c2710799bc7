// zlib's CRC-32 of a range of memory, by a whole block.
//
// The CRC is a sum of each word times a power of x, modulo a polynomial, so it can be summed in any
// order. A thread takes every 256th word, by Horner's rule with a table, and multiplies its sum by
// the power for its distance from the end.
#pragma once

#include <cstdint>

#include "kernels/backend/gpu/byte_packets.cuh"
#include "kernels/backend/gpu/warp.cuh"

namespace tamis::detail::crc32 {

inline constexpr unsigned threads = 256;

/// Polynomials are stored reflected: the top bit is the constant term.
inline constexpr std::uint32_t x_to_the_32 = 0xedb88320;

TAMIS_HOST_DEVICE constexpr std::uint32_t times_x(std::uint32_t a) {
  return (a >> 1) ^ ((a & 1) != 0 ? x_to_the_32 : 0);
}

TAMIS_HOST_DEVICE constexpr std::uint32_t multiply(std::uint32_t a, std::uint32_t b) {
  std::uint32_t product = 0;
  for (int bit = 31; bit >= 0; --bit, a = times_x(a)) product ^= (b >> bit & 1) != 0 ? a : 0;
  return product;
}

struct Tables {
  std::uint32_t to_end[threads];  ///< x^(32 (256 - t)), for thread t
  std::uint32_t stride[4][256];   ///< Each byte of a word, times x^(32 * 256)
};

constexpr Tables make_tables() {
  Tables made{};
  std::uint32_t power = 0x80000000;
  for (int t = threads - 1; t >= 0; --t) made.to_end[t] = power = multiply(power, x_to_the_32);
  for (int part = 0; part < 4; ++part) {
    for (std::uint32_t byte = 1; byte < 256; ++byte) {
      const std::uint32_t rest = byte & (byte - 1);
      made.stride[part][byte] = rest == 0
                                    ? multiply(power, byte << 8 * part)
                                    : made.stride[part][rest] ^ made.stride[part][byte - rest];
    }
  }
  return made;
}

static __device__ constexpr Tables tables = make_tables();

struct Scratch {
  std::uint32_t stride[4][256];
  std::uint32_t warp_sums[threads / warp_size];
};

__device__ inline std::uint32_t add_bytes(std::uint32_t state, const std::uint8_t* bytes,
                                          unsigned size) {
#pragma unroll 1
  for (unsigned i = 0; i < size; ++i) {
    state ^= bytes[i];
    for (int bit = 0; bit < 8; ++bit) state = times_x(state);
  }
  return state;
}

/// The result is in thread 0. It starts with a barrier, so the block may have just written the
/// bytes.
__device__ inline std::uint32_t of_range(const std::uint8_t* bytes, unsigned size,
                                         Scratch& scratch) {
  for (int part = 0; part < 4; ++part) {
    scratch.stride[part][threadIdx.x] = tables.stride[part][threadIdx.x];
  }
  __syncthreads();
  const unsigned head = min(size, bytes_to_align(bytes, sizeof(std::uint32_t)));
  const unsigned count = (size - head) / sizeof(std::uint32_t);
  const auto* words = reinterpret_cast<const std::uint32_t*>(bytes + head);
  const std::uint32_t after_head = add_bytes(0xffffffff, bytes, head);

  // Words are dealt out so that the last thread gets the last.
  unsigned word = (count + threadIdx.x) % threads;
  std::uint32_t sum = word < count ? words[word] ^ (word == 0 ? after_head : 0) : 0;
#pragma unroll 8
  for (word += threads; word < count; word += threads) {
    sum = words[word] ^ scratch.stride[0][sum & 255] ^ scratch.stride[1][sum >> 8 & 255] ^
          scratch.stride[2][sum >> 16 & 255] ^ scratch.stride[3][sum >> 24];
  }
  sum = multiply(tables.to_end[threadIdx.x], sum);
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    sum ^= from_lane_above(sum, distance);
  }
  if (lane_id() == 0) scratch.warp_sums[threadIdx.x / warp_size] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return 0;

  std::uint32_t state = count == 0 ? after_head : 0;
  for (const std::uint32_t warp_sum : scratch.warp_sums) state ^= warp_sum;
  const unsigned done = head + count * sizeof(std::uint32_t);
  return ~add_bytes(state, bytes + done, size - done);
}

}  // namespace tamis::detail::crc32
