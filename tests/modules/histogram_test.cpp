#include "tamis/histogram.hpp"

#include <cmath>
#include <limits>

#include "tamis/statistics.hpp"
#include "tests/modules/sides.hpp"

namespace tamis::test {
namespace {

using Counts = std::vector<std::uint64_t>;
using Numbers = std::vector<std::int64_t>;

class Histogram : public OnEachSide {
 protected:
  template <class T>
  Counts counts_of(const std::vector<T>& samples, BinRange range, std::size_t bins) {
    auto input = array(samples);
    auto counts = array(Counts(bins, 99));
    run([&](auto at) { histogram(input.on(at), range, counts.on(at), at); });
    return counts.read();
  }

  /// Samples on both sides of the bins' edges, where rounding would show, in a pitched image.
  template <class T>
  void check_integers(std::int64_t lower, std::int64_t upper, std::int64_t bins) {
    constexpr std::size_t width = 1237;
    constexpr std::size_t pitch = 1241;
    constexpr std::size_t height = 5;
    std::vector<T> samples(1 + (height - 1) * pitch + width);
    Counts expected(bins);
    for (std::size_t i = 1; i < samples.size(); ++i) {
      const std::int64_t edge = lower + random.below(bins + 1) * (upper - lower) / bins;
      samples[i] =
          static_cast<T>(i % 9 == 0 ? random.below(1LL << 32) : edge + random.below(3) - 1);
      if ((i - 1) % pitch < width && samples[i] >= lower && samples[i] < upper) {
        ++expected[(samples[i] - lower) * bins / (upper - lower)];
      }
    }
    auto input = array(samples);
    auto counts = array(Counts(bins, 99));
    const BinRange range{static_cast<double>(lower), static_cast<double>(upper)};
    run([&](auto at) {
      histogram(input.image(at, 1, width, height, pitch), range, counts.on(at), at);
    });
    EXPECT_TRUE(counts.read() == expected) << bins << " bins from " << lower << " to " << upper;
  }

  Numbers quantiles_of(const Counts& counts, const std::vector<double>& shares) {
    auto input = array(counts);
    auto bins = array(Numbers(shares.size(), 99));
    run([&](auto at) { quantiles(input.on(at), shares, bins.on(at), at); });
    return bins.read();
  }
};
TAMIS_ON_EACH_SIDE(Histogram);

TEST_P(Histogram, CountsBytesOfAnyShapeAndAlignment) {
  for (int trial = 0; trial < 120; ++trial) {
    const bool is_span = trial % 2 == 0;
    const std::size_t width = trial < 70 ? trial : random.below(trial < 114 ? 7000 : 300'000);
    const std::size_t height = is_span ? 1 : 1 + random.below(trial < 114 ? 40 : 3);
    const std::size_t pitch = width + random.below(3) * random.below(20);
    const std::size_t first = random.below(17);
    const Bytes bytes =
        random_bytes(first + (height - 1) * pitch + width, random, trial % 5 == 0 ? 1 : 256);
    Counts expected(256);
    for (std::size_t y = 0; y < height; ++y) {
      for (std::size_t x = 0; x < width; ++x) ++expected[bytes[first + y * pitch + x]];
    }
    auto input = array(bytes);
    auto counts = array(Counts(256, 99));
    run([&](auto at) {
      if (is_span) return histogram(input.on(at).subspan(first, width), counts.on(at), at);
      histogram(input.image(at, first, width, height, pitch), counts.on(at), at);
    });
    ASSERT_TRUE(counts.read() == expected) << width << " x " << height << ", pitch " << pitch;
  }
}

TEST_P(Histogram, BinsIntegersExactly) {
  constexpr std::int64_t words = std::int64_t{1} << 32;
  for (const std::int64_t bins : {1, 3, 256, 257, 1000, 9001, 65536, 1 << 20}) {
    check_integers<std::uint16_t>(0, 65536, bins);
    check_integers<std::int16_t>(-1000, 77, bins);
    check_integers<std::uint16_t>(1, 65536, bins);
    check_integers<std::int16_t>(-40'000, 70'001, bins);
    check_integers<std::uint32_t>(0, words, bins);
    check_integers<std::uint32_t>(5, words, bins);
    check_integers<std::int32_t>(-words / 2, words / 2 - 1 - random.below(words / 2), bins);
  }
  check_integers<std::int32_t>(-words, 0, 7);
  check_integers<std::uint16_t>(7, 8, 5);
  check_integers<std::uint16_t>(-words, 9 - words, 5);
}

TEST_P(Histogram, DefinesTheEdgesAndNanOfFloats) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float below_one = std::nextafter(1.0F, 0.0F);
  EXPECT_EQ(counts_of<float>({0.0F, -0.0F, -1e-45F, 0.25F, std::nextafter(0.25F, 0.0F), below_one,
                              1, infinity, -infinity, std::nanf("")},
                             {0, 1}, 4),
            (Counts{3, 1, 0, 1}));
  // A product with the rounded 1 / 49 would put some of these a bin too low.
  std::vector<float> edges(500);
  for (std::size_t i = 0; i < edges.size(); ++i) edges[i] = 49.0F * i;
  EXPECT_EQ(counts_of(edges, {0, 49 * 500}, 500), Counts(500, 1));
  // The difference from the lower end rounds to the whole width.
  EXPECT_EQ(counts_of<float>({below_one}, {-1e30, 1}, 2), (Counts{0, 1}));
  EXPECT_EQ(counts_of<float>({}, {0, 1}, 2), (Counts{0, 0}));
}

TEST_P(Histogram, BinsFloatsAsADivisionOfDoublesDoes) {
  const auto end = [&] { return std::ldexp(random.below(2001) - 1000, random.below(40) - 20); };
  std::vector<BinRange> ranges{
      {0, 1}, {0, 0.3}, {0.1, 0.7}, {-0x1p128, 0x1p128}, {-1e-320, 2e-320}, {0, 1e-44}};
  while (ranges.size() < 60) {
    // Some of these have edges that are nearly, but not quite, short binary fractions.
    const double nudge = 1 + static_cast<double>(random.below(3) - 1) * 0x1p-52;
    const BinRange range{ranges.size() % 2 == 0 ? 0 : end(), end() * nudge};
    if (range.lower < range.upper) ranges.push_back(range);
  }
  for (const auto [lower, upper] : ranges) {
    const std::int64_t bins = random.below(2) == 0 ? 1 << random.below(12) : 1 + random.below(3000);
    std::vector<float> samples;
    Counts expected(bins);
    for (std::int64_t bin = 0; bin <= bins; ++bin) {
      constexpr float largest = std::numeric_limits<float>::max();
      const auto edge = static_cast<float>(
          std::clamp<double>(lower + (upper - lower) * bin / bins, -largest, largest));
      for (const float towards : {-largest, edge, largest}) {
        const float sample = samples.emplace_back(std::nextafter(edge, towards));
        if (sample < lower || sample >= upper) continue;
        ++expected[std::min<std::int64_t>((sample - lower) * bins / (upper - lower), bins - 1)];
      }
    }
    EXPECT_TRUE(counts_of(samples, {lower, upper}, bins) == expected)
        << bins << " bins from " << lower << " to " << upper;
  }
}

TEST_P(Histogram, RefusesWrongBins) {
  for (const BinRange range : {BinRange{1, 1}, {2, 1}, {0, std::nan("")}, {0, 1e300}}) {
    EXPECT_THROW(counts_of<float>({1}, range, 2), ArgumentError);
  }
  for (const BinRange range : {BinRange{0.5, 4}, {-1, 0x1p32}, {0x1p32, 0x1p33}}) {
    EXPECT_THROW(counts_of<std::int32_t>({1}, range, 2), ArgumentError);
  }
  EXPECT_THROW(counts_of<float>({1}, {0, 1}, 0), ArgumentError);
  EXPECT_THROW(counts_of<float>({1}, {0, 1}, most_histogram_bins + 1), ArgumentError);
  auto bytes = array(Bytes(3));
  auto counts = array(Counts(255));
  EXPECT_THROW(run([&](auto at) { histogram(bytes.on(at), counts.on(at), at); }), ArgumentError);
  EXPECT_THROW(quantiles_of({1}, {1.5}), ArgumentError);
  EXPECT_THROW(quantiles_of({1}, {std::nan("")}), ArgumentError);
}

TEST_P(Histogram, QuantilesAreThoseOfTheSortedSamples) {
  EXPECT_EQ(quantiles_of({0, 2, 0, 2, 0}, {0, 0.5, 0.51, 1}), (Numbers{1, 1, 3, 3}));
  EXPECT_EQ(quantiles_of({0, 0}, {0, 0.5, 1}), Numbers(3, -1));
  EXPECT_EQ(quantiles_of({}, {0.5}), Numbers{-1});
  EXPECT_EQ(quantiles_of({1ULL << 40, 1, 1ULL << 40}, {0.5}), Numbers{1});
  for (const std::int64_t bins : {1, 255, 257, 5000}) {
    Counts counts(bins);
    Numbers samples(999);
    for (std::int64_t& sample : samples) ++counts[sample = random.below(bins)];
    std::ranges::sort(samples);
    EXPECT_EQ(quantiles_of(counts, {0, 0.25, 0.5, 1}),
              (Numbers{samples[0], samples[249], samples[499], samples[998]}));
  }
}

class RowLengthsOfAMatrix : public OnEachSide {
 protected:
  RowLengths lengths_of(const Numbers& offsets) {
    const Csr<float, std::int64_t> matrix{std::ssize(offsets) - 1, 1, offsets,
                                          Numbers(offsets.back()),
                                          std::vector<float>(offsets.back())};
    if (GetParam() != Side::gpu) return row_lengths(matrix.view());
    return row_lengths(to_device(matrix).view(), Gpu{});
  }
};
TAMIS_ON_EACH_SIDE(RowLengthsOfAMatrix);

TEST_P(RowLengthsOfAMatrix, CoverShortAndLongRows) {
  const RowLengths lengths =
      lengths_of({0, 0, 70'000, 74'095, 78'191, 78'194, 78'194, 83'194, 92'194});
  EXPECT_EQ(lengths.shortest, 0);
  EXPECT_EQ(lengths.longest, 70'000);
  EXPECT_EQ(lengths.empty_rows, 2);
  EXPECT_EQ(lengths.median, 4095);
  EXPECT_EQ(lengths.mean, 11'524.25);
  EXPECT_NEAR(lengths.standard_deviation, 22296.5231188, 1e-6);
  EXPECT_EQ(lengths_of({0, 9000, 14'000, 14'001}).median, 5000);
  EXPECT_EQ(lengths_of({0}).longest, 0);
  EXPECT_THROW(lengths_of({0, 9000, 0, 9000, 0, 9000, 3}), ArgumentError);
  EXPECT_THROW(lengths_of({1, 2}), ArgumentError);
}

}  // namespace
}  // namespace tamis::test
