// Counter-based random numbers: a draw is a function of the seed and of what it is for, never of
// the draws before it, so threads may make them in any order.
#pragma once

#include <cstdint>

#include "src/runtime/hash.hpp"

namespace tamis::detail {

/// Keeps the uses of one seed independent.
enum class Purpose { pattern, labels, row_shuffle, column_shuffle, values };

/// A node in an endless tree of random words: `random[row][k]` is draw k for that row.
class Random {
 public:
  Random(std::uint64_t seed, Purpose purpose)
      : bits_(hash(hash(seed) + static_cast<std::uint64_t>(purpose))) {}

  Random operator[](std::uint64_t counter) const { return Random(hash(bits_ + counter)); }

  std::uint64_t bits() const { return bits_; }

  /// Uniform in [0, bound): the high word of `bits * bound`.
  std::uint32_t below(std::uint32_t bound) const {
    const std::uint64_t carry = ((bits_ & 0xffffffff) * bound) >> 32;
    return static_cast<std::uint32_t>(((bits_ >> 32) * bound + carry) >> 32);
  }

  /// Uniform in [0, 1).
  double unit() const { return static_cast<double>(bits_ >> 11) * 0x1p-53; }

  /// Uniform in [-1, 1]. Rounding from 63 bits leaves small values a full mantissa too.
  double signed_unit() const {
    return static_cast<double>(static_cast<std::int64_t>(bits_)) * 0x1p-63;
  }

 private:
  explicit Random(std::uint64_t bits) : bits_(bits) {}

  std::uint64_t bits_;
};

}  // namespace tamis::detail
