// When the entries (i, j) and (j, i), which are each other's twins, may share one stored value.
// They are then a pair.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "src/spmv/cpu/layout.hpp"
#include "tamis/csr.hpp"

namespace tamis::detail::cpu {

template <Scalar T>
T conjugate_of(T value) {
  if constexpr (ComplexScalar<T>) value = std::conj(value);
  return value;
}

/// By their bits, which tells -0.0 from 0.0 and one NaN from another.
template <Scalar T>
bool are_a_pair(Twins kind, T a, T b) {
  using Bits = std::array<std::uint32_t, sizeof(T) / sizeof(std::uint32_t)>;
  if (kind == Twins::conjugate) b = conjugate_of(b);
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

inline constexpr std::int64_t sampled_entries = 4096;

struct SampledPair {
  std::uint32_t row;
  std::uint32_t column;
  bool is_on_long_diagonal;
};

/// Those of `sampled_entries` entries of a square matrix that are half of a pair. None if their
/// values are few, since a dictionary then saves more.
template <Scalar T, Index I>
std::vector<SampledPair> sample_pairs(CsrView<T, I> matrix);

}  // namespace tamis::detail::cpu
