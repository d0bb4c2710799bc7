// zlib's CRC-32 of a range of memory, by a whole block.
//
// The CRC is a sum of each word times a power of x, modulo a polynomial, so it can be summed in any
// order. A thread takes every 256th word, by Horner's rule. One warp folds the threads' sums in the
// same way, and each of its lanes multiplies by the power for its distance from the end.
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

inline constexpr int digit_bits = 5;
inline constexpr int digits = ceil_div(32, digit_bits);

/// The products of some polynomial with each value of each digit of a word.
struct Products {
  std::uint32_t of[digits][warp_size];
};

struct Tables {
  std::uint32_t to_end[warp_size];  ///< x^(32 (32 - l)), for lane l
  Products warp_stride;             ///< With x^(32 * 32)
  Products block_stride;            ///< With x^(32 * 256)
};

constexpr std::uint32_t x_to_the_words(unsigned words) {
  std::uint32_t power = 0x80000000;
  for (unsigned bit = 0; bit < 32 * words; ++bit) power = times_x(power);
  return power;
}

constexpr Products products_with(std::uint32_t factor) {
  Products made{};
  for (int digit = 0; digit < digits; ++digit) {
    for (std::uint32_t value = 0; value < warp_size; ++value) {
      made.of[digit][value] = multiply(factor, value << digit_bits * digit);
    }
  }
  return made;
}

constexpr Tables make_tables() {
  Tables made{{}, products_with(x_to_the_words(warp_size)), products_with(x_to_the_words(threads))};
  for (int lane = 0; lane < warp_size; ++lane) made.to_end[lane] = x_to_the_words(warp_size - lane);
  return made;
}

static __device__ constexpr Tables tables = make_tables();

/// A table that a warp holds, an entry of each digit a lane. Look-ups in a larger one in shared
/// memory would collide in its banks.
class Multiplier {
 public:
  __device__ explicit Multiplier(const Products& products) {
#pragma unroll
    for (int digit = 0; digit < digits; ++digit) own_[digit] = products.of[digit][lane_id()];
  }

  /// By the whole warp.
  __device__ std::uint32_t operator()(std::uint32_t word) const {
    std::uint32_t product = 0;
#pragma unroll
    for (int digit = 0; digit < digits; ++digit) {
      product ^= from_lane(own_[digit], static_cast<int>(word >> digit_bits * digit));
    }
    return product;
  }

 private:
  std::uint32_t own_[digits];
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
/// bytes. `scratch` is a word of shared memory for each thread.
__device__ inline std::uint32_t of_range(const std::uint8_t* bytes, unsigned size,
                                         std::uint32_t* scratch) {
  const Multiplier past_block(tables.block_stride);
  __syncthreads();
  const unsigned head = min(size, bytes_to_align(bytes, sizeof(std::uint32_t)));
  const unsigned count = (size - head) / sizeof(std::uint32_t);
  const auto* words = reinterpret_cast<const std::uint32_t*>(bytes + head);
  const std::uint32_t after_head = add_bytes(0xffffffff, bytes, head);

  // Words are dealt out so that the last thread gets the last.
  const int rounds = ceil_div(count, threads);
  const int first = static_cast<int>(count + threadIdx.x - rounds * threads);
  std::uint32_t sum = first >= 0 && rounds > 0 ? words[first] ^ (first == 0 ? after_head : 0) : 0;
#pragma unroll 8
  for (int round = 1; round < rounds; ++round) {
    sum = words[first + round * int{threads}] ^ past_block(sum);
  }
  scratch[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x >= warp_size) return 0;

  const Multiplier past_warp(tables.warp_stride);
#pragma unroll
  for (unsigned i = warp_size; i < threads; i += warp_size) {
    sum = scratch[i + threadIdx.x] ^ past_warp(sum);
  }
  sum = multiply(tables.to_end[threadIdx.x], sum);
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    sum ^= from_lane_above(sum, distance);
  }
  const std::uint32_t state = count == 0 ? after_head : sum;
  const unsigned done = head + count * sizeof(std::uint32_t);
  return ~add_bytes(state, bytes + done, size - done);
}

}  // namespace tamis::detail::crc32
