// Each layout, on a matrix built to call for it.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "src/spmv/cpu/partition.hpp"
#include "tests/cpu/check.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

PlanRegion checked_main_region(const Matrix& matrix) {
  expect_right_products_in_every_type(matrix);
  return main_region(matrix);
}

double bytes_an_entry(const PlanRegion& region) {
  return static_cast<double>(region.bytes) / static_cast<double>(region.entries);
}

TEST(CpuLayouts, AStencilLiesOnDiagonals) {
  const auto region = checked_main_region(banded(20'011, {-900, -30, -1, 0, 1, 30, 900}));
  EXPECT_THAT(region.layout, StartsWith("bands"));
  EXPECT_LT(bytes_an_entry(region), 8.6);
}

TEST(CpuLayouts, DiagonalsMayHaveHolesRepeatsAndStrays) {
  const auto region = checked_main_region(build(9'000, 9'000, [](std::int32_t row) {
    Columns columns;
    for (const int offset : {40, -3, 0, 1, -77, 5}) {
      if (random_below(10, row, offset) != 0) columns.push_back(row + offset);
    }
    if (row % 9 == 0) columns.push_back(row);
    if (row % 7 == 0) columns.push_back(random_below(9'000, row));
    return columns;
  }));
  EXPECT_THAT(region.layout, StartsWith("bands"));
  EXPECT_THAT(region.layout, HasSubstr("scattered"));
}

TEST(CpuLayouts, NearbyColumnsTakeSixteenBits) {
  const auto region = checked_main_region(random_band(8'000, 12, 300));
  EXPECT_EQ(region.layout, "slices");
  EXPECT_EQ(region.indices, "16-bit columns");
  EXPECT_LT(bytes_an_entry(region), 10.6);
}

TEST(CpuLayouts, AFewFarColumnsLeaveTheRestAtSixteenBits) {
  const auto region = checked_main_region(build(8'000, 1'000'000, [](std::int32_t row) {
    Columns columns;
    for (int k = 0; k < 9; ++k) columns.push_back(500'000 + row + random_below(200, row, k));
    if (row % 3 == 0) columns.push_back(random_below(1'000'000, row, 9));
    return columns;
  }));
  EXPECT_THAT(region.layout, StartsWith("slices 96."));
  EXPECT_THAT(region.layout, HasSubstr("scattered 3."));
}

TEST(CpuLayouts, ColumnsEitherSideOfAWindowsEdge) {
  for (const std::int32_t last : {65'534, 65'535, 65'536}) {
    expect_right_products<double>(build(200, 70'000, [&](std::int32_t row) {
      return Columns{7, 8 + row % 5, 14 + row % 3, 7 + last - row % 2};
    }));
  }
}

TEST(CpuLayouts, TheRowsOfANodeShareOneList) {
  for (const int unknowns : {2, 3, 4, 6}) {
    const auto region = checked_main_region(build(2'400, 2'400, [&](std::int32_t row) {
      const std::int32_t node = row / unknowns;
      Columns columns;
      for (int k = 0; k < 20 + node % 5; ++k) columns.push_back(random_below(2'400, node, k));
      return columns;
    }));
    EXPECT_THAT(region.indices, HasSubstr("shared column lists")) << unknowns;
    EXPECT_LT(bytes_an_entry(region), 10.0) << unknowns;
  }
}

TEST(CpuLayouts, UnevenRowsAreNotPaddedToTheLongest) {
  const auto region = checked_main_region(build(6'000, 6'000, [](std::int32_t row) {
    // Pairs of long rows share a list, and some outgrow one slice.
    const bool is_long = row % 300 < 2;
    Columns columns(is_long ? 20 + row / 300 * 131 : 4);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      columns[k] = random_below(6'000, is_long ? row / 300 : row, k);
    }
    return columns;
  }));
  EXPECT_EQ(region.layout, "slices");
  EXPECT_LT(bytes_an_entry(region), 11.0);
}

TEST(CpuLayouts, ScatteredRowsJoinIntoTallBlocks) {
  const auto region = checked_main_region(random_rows(30'000, 600'000, 4));
  EXPECT_THAT(region.layout, StartsWith("scattered, in blocks"));
}

TEST(CpuLayouts, AWideMatrixTakesShortWords) {
  // The hole in the middle is too wide for one.
  const auto region = checked_main_region(build(640, 150'000, [](std::int32_t row) {
    Columns columns(900);
    for (int k = 0; k < 900; ++k) columns[k] = k % 2 * 90'000 + random_below(60'000, row, k);
    return columns;
  }));
  EXPECT_THAT(region.layout, StartsWith("scattered, in blocks"));
  EXPECT_THAT(region.indices, StartsWith("16-bit row and gap"));
}

TEST(CpuLayouts, DistantBandsEachGetAWindow) {
  const auto region = checked_main_region(build(5'000, 300'000, [](std::int32_t row) {
    Columns columns(12);
    for (int k = 0; k < 12; ++k) columns[k] = k % 3 * 100'000 + row + random_below(99, row, k);
    return columns;
  }));
  EXPECT_EQ(region.layout, "slices");
}

TEST(CpuLayouts, ASmallXNeedsNoTallBlocks) {
  EXPECT_THAT(checked_main_region(random_rows(9'000, 60'000, 4)).layout,
              Not(HasSubstr("in blocks")));
}

TEST(CpuLayouts, GapsTooWideForAWordStartNewRuns) {
  expect_right_products<float>(build(3'000, 5'000'000, [](std::int32_t row) {
    return row % 50 == 0 ? Columns{row % 100 == 0 ? row : 4'999'999 - row} : Columns{};
  }));
}

TEST(CpuLayouts, AHugeRowIsSharedAmongThreads) {
  const auto region = checked_main_region(random_rows(1, 200'000, 150'000));
  EXPECT_THAT(region.layout, HasSubstr("in 10 pieces"));
}

TEST(CpuLayouts, AsManyPiecesAsThereCanBe) {
  // Each row is one entry too long to stay whole.
  const Matrix matrix = build(255, 16'385, [](std::int32_t) {
    Columns columns(16'385);
    std::iota(columns.begin(), columns.end(), 0);
    return columns;
  });
  EXPECT_THAT(report_of(matrix).regions.at(0).layout, HasSubstr("in 510 pieces"));
  expect_right_products<float>(matrix);
}

TEST(CpuLayouts, BlocksCoverMoreThanTwoToThe32Entries) {
  // Where x is small, the cuts depend on the offsets alone.
  std::vector<std::int64_t> offsets{0, 3'000'000'000};
  for (int row = 0; row < 50'000; ++row) offsets.push_back(offsets.back() + 40'000);
  std::int64_t covered = 0;
  for (const auto& block : detail::cpu::partition<std::int64_t>(offsets, {}, 100, 8, Cpu{1})) {
    ASSERT_EQ(block.first_entry, covered);
    ASSERT_LT(block.entries, offsets.back() / 200);
    covered += block.entries;
  }
  EXPECT_EQ(covered, offsets.back());
}

TEST(CpuLayouts, UnlikePartsEachKeepTheirOwn) {
  const Matrix matrix = unlike_parts();
  expect_right_products_in_every_type(matrix);
  const PlanReport report = report_of(matrix);
  const auto layout_at = [&](std::int64_t row) {
    return std::ranges::find_if(
               report.regions,
               [&](const PlanRegion& region) { return row < region.first_row + region.rows; })
        ->layout;
  };
  EXPECT_THAT(layout_at(5'000), StartsWith("bands"));
  EXPECT_THAT(layout_at(15'000), StartsWith("slices"));
  EXPECT_THAT(layout_at(25'000), HasSubstr("in blocks"));
  EXPECT_THAT(layout_at(30'000), HasSubstr("pieces"));
  EXPECT_EQ(layout_at(34'000), "none");

  PlanRegion total;
  for (const PlanRegion& region : report.regions) {
    EXPECT_EQ(region.first_row, total.rows);
    total.rows += region.rows;
    total.entries += region.entries;
    total.bytes += region.bytes;
  }
  EXPECT_EQ(total.rows, matrix.rows);
  EXPECT_EQ(total.entries, matrix.nnz());
  EXPECT_EQ(total.bytes, report.bytes);
}

}  // namespace
}  // namespace tamis::test
