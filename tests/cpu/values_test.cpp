// Each coding of values: that it is chosen, that it multiplies, and that it keeps every bit.
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "src/spmv/cpu/pack.hpp"
#include "tests/cpu/check.hpp"

namespace tamis::test {
namespace {

using detail::cpu::Coding;
using detail::cpu::Layout;
using detail::cpu::Part;
using testing::StartsWith;

void expect_coding(const Matrix& matrix, const char* coding) {
  EXPECT_THAT(main_region(matrix).values, testing::HasSubstr(coding));
  expect_right_products<double>(matrix);
  expect_right_products<float>(matrix);
}

/// A matrix for each of: bands, slices, and scattered with long and with short words.
std::vector<Matrix> one_of_each_layout(std::int32_t entries) {
  return {banded(entries / 5, {-70, -1, 0, 1, 70}), random_band(entries / 10, 10, 200),
          random_rows(entries / 4, 700'000, 4), random_rows(entries / 1'000, 140'000, 1'000)};
}

TEST(CpuValues, ThePatternsBelowCallForEveryLayout) {
  for (const std::int32_t entries : {700'000, 1'100'000}) {
    std::vector<std::string> indices;
    for (const Matrix& pattern : one_of_each_layout(entries)) {
      indices.push_back(main_region(pattern).indices);
    }
    EXPECT_THAT(indices, testing::ElementsAre(StartsWith("diagonal"), StartsWith("16-bit columns"),
                                              StartsWith("32-bit row"), StartsWith("16-bit row")));
  }
}

TEST(CpuValues, PlainConstantAndFloatsInEveryLayout) {
  const auto exact_float = [](std::int64_t i) { return static_cast<float>(random_value(i)); };
  for (const Matrix& pattern : one_of_each_layout(700'000)) {
    expect_coding(pattern, "plain");
    expect_coding(with_values(pattern, [](std::int64_t) { return 0.1; }), "constant");
    expect_coding(with_values(pattern, exact_float), "exact floats");
  }
}

TEST(CpuValues, DictionariesInEveryLayoutOfALargeMatrix) {
  const auto one_of_few = [](std::int64_t i) { return 0.1 * random_below(200, i); };
  for (const Matrix& pattern : one_of_each_layout(1'100'000)) {
    expect_coding(with_values(pattern, one_of_few), "dictionary");
  }
  EXPECT_EQ(report_of(with_values(random_band(9'000, 9, 99), one_of_few)).regions.at(0).values,
            "plain");
}

TEST(CpuValues, ConstantCoefficientsTakeUnderAByteAnEntry) {
  const Matrix pattern = banded(30'000, {-70, -1, 0, 1, 70});
  const Matrix matrix = with_values(pattern, [&](std::int64_t entry) {
    const auto row =
        std::ranges::upper_bound(pattern.row_offsets, entry) - pattern.row_offsets.begin() - 1;
    return 0.1 * static_cast<double>(pattern.columns[entry] - row);
  });
  expect_coding(matrix, "one for each diagonal");
  EXPECT_LT(report_of(matrix).bytes, matrix.values.size());
}

double stored_value(const Part& part, std::size_t slot) {
  const auto* dictionary = static_cast<const double*>(part.dictionary);
  switch (part.coding) {
    case Coding::constant:
      return *dictionary;
    case Coding::per_diagonal:
      return static_cast<const double*>(part.values)[slot / detail::cpu::band_rows];
    case Coding::dictionary:
      return dictionary[static_cast<const std::uint8_t*>(part.values)[slot]];
    case Coding::wide_dictionary:
      return dictionary[static_cast<const std::uint16_t*>(part.values)[slot]];
    case Coding::exact_floats:
      return static_cast<const float*>(part.values)[slot];
    case Coding::plain:
      break;
  }
  return static_cast<const double*>(part.values)[slot];
}

/// Packs 8192 values, expects every bit back, and returns the coding.
Coding coding_of(const std::function<double(int slot)>& value_of) {
  std::vector<std::uint32_t> sources(8192);
  std::iota(sources.begin(), sources.end(), 0);
  std::vector<double> values(sources.size());
  std::ranges::transform(sources, values.begin(), value_of);
  detail::cpu::Arena arena;
  Part part{.layout = Layout::bands};
  pack_values(part, values.data(), sources, detail::cpu::Codings::all, arena);
  EXPECT_TRUE(std::ranges::all_of(sources, [&](std::uint32_t slot) {
    return std::bit_cast<std::uint64_t>(stored_value(part, slot)) ==
           std::bit_cast<std::uint64_t>(values[slot]);
  }));
  return part.coding;
}

double nan_with_payload(std::uint64_t payload) {
  return std::bit_cast<double>(0x7FF8'0000'0000'0000U | payload);
}

TEST(CpuValues, SignedZerosAndNansKeepTheirBits) {
  EXPECT_EQ(coding_of([](int) { return -0.0; }), Coding::constant);
  EXPECT_EQ(coding_of([](int) { return nan_with_payload(5); }), Coding::constant);
  EXPECT_EQ(coding_of([](int slot) { return slot < 32 ? -0.0 : 0.0; }), Coding::per_diagonal);
  EXPECT_EQ(coding_of([](int slot) { return slot == 8191 ? -0.0 : 0.0; }), Coding::dictionary);
  EXPECT_EQ(coding_of([](int slot) { return nan_with_payload(slot % 3); }), Coding::dictionary);
  EXPECT_EQ(coding_of([](int slot) { return slot == 9 ? -0.0 : slot; }), Coding::exact_floats);
}

TEST(CpuValues, ADictionaryHolds256) {
  EXPECT_EQ(coding_of([](int slot) { return 0.1 * (slot % 256); }), Coding::dictionary);
  EXPECT_EQ(coding_of([](int slot) { return 0.1 * (slot % 257); }), Coding::wide_dictionary);
}

TEST(CpuValues, AWideDictionaryNeedsEachValueFourTimes) {
  EXPECT_EQ(coding_of([](int slot) { return nan_with_payload(slot % 2048); }),
            Coding::wide_dictionary);
  EXPECT_EQ(coding_of([](int slot) { return 0.1 * (slot % 2049); }), Coding::plain);
}

TEST(CpuValues, WideDictionariesInEveryLayout) {
  const auto repeated = [](std::int64_t i) { return 0.1 * random_below(600, i); };
  for (const Matrix& pattern : one_of_each_layout(700'000)) {
    const Matrix matrix = with_values(pattern, repeated);
    EXPECT_THAT(main_region(matrix, AsIf::large).values, StartsWith("16-bit dictionary"));
    EXPECT_EQ(main_region(matrix).values, "plain");
    expect_right_products<double>(matrix, AsIf::large);
  }
}

TEST(CpuValues, OneValueThatNoFloatEqualsKeepsThemAllDoubles) {
  for (const double odd_one : {0.1, 1e300, 1e-300, 0x1p-140, 0x1p24 + 1, nan_with_payload(1)}) {
    EXPECT_EQ(coding_of([&](int slot) { return slot == 8191 ? odd_one : slot; }), Coding::plain)
        << odd_one;
  }
}

TEST(CpuValues, AVaryingDiagonalIsKeptApartFromAConstantRest) {
  // Some rows lack the diagonal or repeat it, and the last rows lie below its end.
  Matrix matrix = build(70'001, 69'990, [](std::int32_t row) {
    Columns columns(row % 5'000 == 7 ? 2 : row % 13 == 0 ? 0 : 1, row);
    for (int k = 0; k < 15; ++k) columns.push_back(row - 1 - random_below(300, row, k));
    return columns;
  });
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    for (std::int32_t e = matrix.row_offsets[row]; e < matrix.row_offsets[row + 1]; ++e) {
      if (matrix.columns[e] != row) matrix.values[e] = 0.1;
    }
  }
  expect_right_products<double>(matrix);
  expect_right_products<float>(matrix);
  const PlanReport report = report_of(matrix);
  EXPECT_LT(report.bytes, 4 * matrix.nnz());
}

}  // namespace
}  // namespace tamis::test
