// Which bin a sample is in, and which sample a quantile is: the same arithmetic on both sides.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "src/runtime/host_device.hpp"
#include "tamis/histogram.hpp"

namespace tamis::detail {

inline constexpr std::uint32_t byte_bins = 256;
inline constexpr std::uint32_t no_bin = 0xffffffff;

struct ByteBinner {
  TAMIS_HOST_DEVICE std::uint32_t operator()(std::uint8_t sample) const { return sample; }
};

/// Multiplies by bins / width in fixed point. Rounding the 64-bit fraction up adds less than 2^-32
/// to a product, which is at least 1 / width short of the next bin, so the result is exact.
class IntegerBinner {
 public:
  /// Throws ArgumentError.
  IntegerBinner(BinRange range, std::size_t bins);

  TAMIS_HOST_DEVICE std::uint32_t operator()(std::int64_t sample) const {
    const auto wide_offset = static_cast<std::uint64_t>(sample - lower_);
    const auto offset = static_cast<std::uint32_t>(wide_offset);
    const std::uint64_t carry = std::uint64_t{offset} * fraction_low_ >> 32;
    const auto part =
        static_cast<std::uint32_t>((std::uint64_t{offset} * fraction_high_ + carry) >> 32);
    return wide_offset < width_ ? offset * whole_ + part : no_bin;
  }

 private:
  std::int64_t lower_;
  std::uint64_t width_;
  std::uint32_t whole_;
  std::uint32_t fraction_high_;
  std::uint32_t fraction_low_;
};

/// Divides, because a rounded reciprocal would put some samples that lie on an edge below it.
class FloatBinner {
 public:
  /// Throws ArgumentError.
  FloatBinner(BinRange range, std::size_t bins);

  TAMIS_HOST_DEVICE std::uint32_t operator()(double sample) const {
    if (!(sample >= range_.lower && sample < range_.upper)) return no_bin;
    const auto bin =
        static_cast<std::uint32_t>((sample - range_.lower) * bins_ / (range_.upper - range_.lower));
    return bin < bins_ ? bin : bins_ - 1;
  }

 private:
  BinRange range_;
  std::uint32_t bins_;
};

template <class T>
using EvenBinner = std::conditional_t<std::is_integral_v<T>, IntegerBinner, FloatBinner>;

/// From 1 to `total`, or 1 if that is 0.
TAMIS_HOST_DEVICE inline std::uint64_t quantile_rank(double share, std::uint64_t total) {
  const double rank = std::ceil(share * static_cast<double>(total));
  if (rank < 1) return 1;
  return rank < static_cast<double>(total) ? static_cast<std::uint64_t>(rank) : total;
}

/// The bin from `begin` on where the counts reach `rank`, or -1 if none before `end` does.
TAMIS_HOST_DEVICE inline std::int64_t bin_of_rank(const std::uint64_t* counts, std::int64_t begin,
                                                  std::int64_t end, std::uint64_t rank) {
  for (std::int64_t bin = begin; bin < end; rank -= counts[bin++]) {
    if (counts[bin] >= rank) return bin;
  }
  return -1;
}

}  // namespace tamis::detail
