#pragma once

#include <cstdint>

namespace tamis::detail {

/// One step of SplitMix64 (Steele, Lea and Flood, 2014): a bijection in which every bit of the
/// result depends on every bit of `x`.
constexpr std::uint64_t hash(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// One of 2^bits slots for a key. Fibonacci hashing spreads runs and strides alike.
constexpr std::uint32_t slot_for(std::uint32_t key, int bits) {
  return key * 0x9e3779b1U >> (32 - bits);
}

}  // namespace tamis::detail
