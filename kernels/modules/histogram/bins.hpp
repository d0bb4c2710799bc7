// Which bin a sample is in, and which sample a quantile is: the same arithmetic on both sides.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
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

/// The same in 32 bits, which is exact for 16-bit samples and a range that `fits`.
class ShortBinner {
 public:
  static bool fits(BinRange range) {
    return std::abs(range.lower) <= 0x1p16 && range.upper - range.lower <= 0x1p16;
  }

  /// Throws ArgumentError.
  ShortBinner(BinRange range, std::size_t bins);

  TAMIS_HOST_DEVICE std::uint32_t operator()(std::int32_t sample) const {
    const auto unbounded = static_cast<std::uint32_t>(sample - lower_);
    const std::uint32_t offset = unbounded < width_ ? unbounded : width_;
    return offset * whole_ + static_cast<std::uint32_t>(std::uint64_t{offset} * fraction_ >> 32);
  }

 private:
  std::int32_t lower_;
  std::uint32_t width_;
  std::uint32_t whole_;
  std::uint32_t fraction_;
};

/// The bin is the whole part of a rounded quotient. A plain product with the reciprocal would put
/// some samples that lie on an edge below it.
class FloatBinner {
 public:
  /// Throws ArgumentError.
  FloatBinner(BinRange range, std::size_t bins);

  std::uint32_t operator()(float sample) const {
    const double quotient = numerator(sample) / width_;
    return bounded(sample, static_cast<std::int32_t>(within(sample) ? quotient : 0));
  }

 protected:
  /// Both sides of the quotient are scaled by this, so that no width's reciprocal overflows.
  static constexpr double scale = 0x1p600;

  TAMIS_HOST_DEVICE bool within(float sample) const { return sample >= first_ && sample < end_; }
  TAMIS_HOST_DEVICE double numerator(float sample) const {
    return (sample - lower_) * scaled_bins_;
  }
  TAMIS_HOST_DEVICE std::uint32_t bounded(float sample, std::uint32_t bin) const {
    const std::uint32_t kept = bin < last_bin_ ? bin : last_bin_;
    return within(sample) ? kept : no_bin;
  }

  std::uint32_t last_bin_;
  float first_;  ///< The range's ends, rounded up to floats
  float end_;
  double lower_;
  double scaled_bins_;
  double width_;
};

/// The same bins with no division, for a processor that fuses a product and a sum.
///
/// The quotient's whole part is the whole number nearest to it, or one less. Near that number the
/// remainder is exact, and the reciprocal errs by less than any quotient lies from a tie, so the
/// corrected quotient is below the number exactly when the rounded one is.
class FusedFloatBinner : FloatBinner {
 public:
  using FloatBinner::FloatBinner;

  TAMIS_HOST_DEVICE std::uint32_t operator()(float sample) const {
    constexpr double rounder = 0x1p52;  // Adding it leaves a whole number in the low bits.
    const double above = numerator(sample);
    const double shifted = std::fma(above, reciprocal_, rounder);
    const double nearest = shifted - rounder;
    const double corrected = std::fma(std::fma(-nearest, width_, above), reciprocal_, nearest);
    std::uint64_t bits = 0;
    memcpy(&bits, &shifted, sizeof bits);
    return bounded(sample, static_cast<std::uint32_t>(bits) - (corrected < nearest ? 1 : 0));
  }

 private:
  double reciprocal_ = 1 / width_;
};

/// Calls `count` with the fastest binner for these bins of `T`. Each gives `bins` or more for a
/// sample outside the range.
template <class T, class OfFloats, class Count>
void with_binner(BinRange range, std::size_t bins, Count count) {
  if constexpr (std::is_floating_point_v<T>) {
    count(OfFloats(range, bins));
  } else {
    if constexpr (sizeof(T) == 2) {
      if (ShortBinner::fits(range)) return count(ShortBinner(range, bins));
    }
    count(IntegerBinner(range, bins));
  }
}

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
