#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "kernels/modules/histogram/bins.hpp"
#include "kernels/modules/histogram/histogram.hpp"

namespace tamis::detail {
namespace {

void require_bins(BinRange range, std::size_t bins, int largest_exponent) {
  if (bins == 0 || bins > most_histogram_bins) {
    throw ArgumentError(
        fmt::format("a histogram has 1 to {} bins, not {}", most_histogram_bins, bins));
  }
  const double limit = std::ldexp(1.0, largest_exponent);
  if (!(-limit <= range.lower && range.lower < range.upper && range.upper <= limit)) {
    throw ArgumentError(fmt::format("bins can't run from {0} to {1}: they must rise, within ±2^{2}",
                                    range.lower, range.upper, largest_exponent));
  }
}

void require_integer_bins(BinRange range, std::size_t bins) {
  require_bins(range, bins, 32);
  if (std::trunc(range.lower) != range.lower || std::trunc(range.upper) != range.upper ||
      range.upper - range.lower > 0x1p32) {
    throw ArgumentError(fmt::format(
        "bins of integers can't run from {} to {}: the ends must be whole, and at most 2^32 apart",
        range.lower, range.upper));
  }
}

/// The least float that is not below `value`.
float rounded_up(double value) {
  constexpr float largest = std::numeric_limits<float>::max();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto near = static_cast<float>(std::clamp<double>(value, -largest, largest));
  return near < value ? std::nextafter(near, infinity) : near;
}

}  // namespace

IntegerBinner::IntegerBinner(BinRange range, std::size_t bins) {
  require_integer_bins(range, bins);
  lower_ = static_cast<std::int64_t>(range.lower);
  width_ = static_cast<std::uint64_t>(range.upper - range.lower);
  // Long division, 32 bits a digit.
  whole_ = bins / width_;
  const std::uint64_t first_rest = bins % width_ << 32;
  fraction_high_ = first_rest / width_;
  fraction_low_ = ceil_div(first_rest % width_ << 32, width_);
}

ShortBinner::ShortBinner(BinRange range, std::size_t bins) {
  require_integer_bins(range, bins);
  lower_ = static_cast<std::int32_t>(range.lower);
  width_ = static_cast<std::uint32_t>(range.upper - range.lower);
  whole_ = bins / width_;
  fraction_ = ceil_div(std::uint64_t{bins % width_} << 32, width_);
}

FloatBinner::FloatBinner(BinRange range, std::size_t bins) {
  require_bins(range, bins, 128);
  last_bin_ = bins - 1;
  first_ = rounded_up(range.lower);
  end_ = rounded_up(range.upper);
  lower_ = range.lower;
  scaled_bins_ = static_cast<double>(bins) * scale;
  width_ = (range.upper - range.lower) * scale;
}

void require_shares(std::span<const double> shares) {
  for (const double share : shares) {
    if (!(share >= 0 && share <= 1)) {
      throw ArgumentError(fmt::format("a quantile's share is from 0 to 1, not {}", share));
    }
  }
}

}  // namespace tamis::detail
