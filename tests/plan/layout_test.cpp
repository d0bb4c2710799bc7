// Each layout and coding, called for by a matrix of its kind.
#include <bit>

#include "tamis/generators.hpp"
#include "tests/plan/fixtures.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class PlanLayout : public testing::Test {
 protected:
  void SetUp() override { TAMIS_NEEDS_GPU(); }
};

template <Scalar T, Index I>
PlanRegion only_region(const Csr<T, I>& matrix, PlanOptions options = {}) {
  const PlanReport report = check_plan(matrix, options);
  EXPECT_EQ(report.regions.size(), 1U);
  return report.regions.at(0);
}

TEST_F(PlanLayout, BandsStoreNoColumns) {
  const PlanRegion region = check_plan(tridiagonal()).regions.at(0);
  EXPECT_EQ(region.layout, "bands");
  EXPECT_LT(region.bytes, 8.5 * region.entries);
}

TEST_F(PlanLayout, ConstantDiagonalsStoreOneValue) {
  Matrix matrix = tridiagonal();
  for (std::size_t i = 0; i < matrix.values.size(); ++i) matrix.values[i] = i % 3 == 0 ? 2 : -1;
  EXPECT_EQ(only_region(matrix).indices, "diagonals, constant in 100% of bands");
  // One odd value in each band, on its first row, its last, or between.
  for (int row = 0; row < matrix.rows; row += 128) {
    const int odd_row = std::min<int>(row + std::array{0, 127, 45}[row % 3], matrix.rows - 1);
    matrix.values[matrix.row_offsets[odd_row] + row / 128 % 2] = 7;
  }
  EXPECT_EQ(only_region(matrix).indices, "diagonals, constant in 0% of bands");
}

TEST_F(PlanLayout, BandsHoldUpToThirtyTwoDiagonalsWithHoles) {
  for (const int diagonals : {9, 32, 33}) {
    const Matrix matrix = matrix_of(band_rows(), band_rows() + 200, [&](int row, Random& random) {
      Columns columns;
      for (int d = diagonals - 1; d >= 0; --d) {
        if (below(20, random) > 0) columns.push_back(row + 5 * d);
      }
      return columns;
    });
    EXPECT_EQ(check_plan(converted<float>(matrix)).regions.at(0).layout,
              diagonals <= 32 ? "bands" : "slices");
  }
}

TEST_F(PlanLayout, AnInfiniteDiagonalKeepsOutOfItsHoles) {
  const int size = band_rows();
  Matrix matrix = matrix_of(
      size, size, [](int row, Random&) { return row % 9 == 0 ? Columns{} : Columns{row}; });
  std::ranges::fill(matrix.values, HUGE_VAL);
  const SpmvPlan plan(matrix, Gpu{});
  ASSERT_EQ(plan.report().regions.at(0).layout, "bands");
  const std::vector<double> ones(size, 1);
  const std::vector<double> y = product(plan, 1.0, ones, 0.0, ones);
  for (int row = 0; row < size; ++row) ASSERT_EQ(y[row], row % 9 == 0 ? 0 : HUGE_VAL) << row;
}

TEST_F(PlanLayout, RepeatedColumnsAreNotOneDiagonal) {
  const auto twice = [](int row, Random&) { return Columns{row, row}; };
  EXPECT_EQ(only_region(matrix_of(band_rows(), band_rows(), twice)).layout, "slices");
}

TEST_F(PlanLayout, AFewFarColumnsKeepSixteenBits) {
  const Matrix matrix = matrix_of(640, 3000000, [](int row, Random& random) {
    Columns columns = random_columns(3, row, 200, random);
    if (row % 4 == 0) columns.push_back(below(3000000, random));
    return columns;
  });
  EXPECT_THAT(only_region(matrix).indices, StartsWith("16 bits in 100%"));
}

TEST_F(PlanLayout, PagesRunOutAtThirtyThree) {
  for (const int pages : {32, 33}) {
    const Matrix matrix = matrix_of(32, pages * 2048, [&](int row, Random& random) {
      Columns columns;
      for (int i = 0; i < 4; ++i)
        columns.push_back((row * 4 + i) % pages * 2048 + below(2048, random));
      return columns;
    });
    EXPECT_THAT(only_region(matrix).indices,
                StartsWith(pages == 32 ? "16 bits in 100%" : "16 bits in 0%"));
  }
}

TEST_F(PlanLayout, RowsOfANodeShareTheirColumns) {
  for (const int span : {1000, 2000000}) {
    const Matrix matrix = matrix_of(900, span, [&](int row, Random&) {
      Random of_node(row / 3);
      return random_columns(below(20, of_node), 0, span, of_node);
    });
    EXPECT_THAT(only_region(matrix).indices, testing::ContainsRegex("shared by rows in (9.|100)%"));
  }
}

TEST_F(PlanLayout, RowsOfEveryLength) {
  const auto rising = [](int row, Random& random) {
    return random_columns(row % 2 == 0 ? row / 2 : 1, 0, 900, random);
  };
  EXPECT_EQ(only_region(matrix_of(1100, 900, rising)).entries, 550 * 549 / 2 + 550);
}

TEST_F(PlanLayout, AStencilKeepsItsGainBesideDenseRows) {
  const int size = band_rows();
  const Matrix matrix = matrix_of(size, size, [&](int row, Random&) {
    if (row != 77 && row != 2000) return band(row, size, {-64, 0, 1, 64});
    Columns all(size);
    std::iota(all.begin(), all.end(), 0);
    return all;
  });
  const PlanReport report = check_plan(converted<std::complex<double>>(matrix));
  ASSERT_EQ(report.regions.size(), 2U);
  EXPECT_EQ(report.regions[0].layout, "bands");
  EXPECT_GT(report.regions[0].entries, 4 * (size - 400));
  EXPECT_EQ(report.regions[0].entries + report.regions[1].entries, matrix.nnz());
}

TEST_F(PlanLayout, ScatteredShortRowsTakePanels) {
  const Matrix matrix = scattered_matrix();
  EXPECT_EQ(only_region(matrix).layout, "panels");
  EXPECT_EQ(only_region(converted<float, std::int64_t>(matrix)).layout, "panels");
  EXPECT_EQ(
      only_region(converted<std::complex<double>>(matrix), {.shared_bytes_limit = 64 << 10}).layout,
      "panels");
}

TEST_F(PlanLayout, FewerRowsTakePanelsInStrips) {
  const Matrix matrix = flat_scattered_matrix();
  EXPECT_THAT(only_region(matrix).layout, StartsWith("panels in"));
  EXPECT_THAT(only_region(converted<std::complex<float>>(matrix)).layout, StartsWith("panels in"));
}

TEST_F(PlanLayout, PanelsTakeHubsEmptyRowsAndCrowdedColumns) {
  const int rows = per_multiprocessor(8000);
  const int cols = std::max(rows, 60000);
  const Matrix matrix = matrix_of(rows, cols, [&](int row, Random& random) {
    if (row == rows / 2) return random_columns(rows * 3, 0, cols, random);  // Spans panels.
    if (row == 7) return random_columns(200, row, 2, random);               // Is put off often.
    if (row % 4000 == 9) return random_columns(2000, 0, cols, random);
    return random_columns(row % 2 == 0 ? 0 : below(12, random), 0, cols, random);
  });
  EXPECT_EQ(only_region(matrix).layout, "panels");
  EXPECT_EQ(only_region(matrix, {.shared_bytes_limit = 48 << 10}).layout, "panels");
}

TEST_F(PlanLayout, PanelsPadAcrossGapsInTheColumns) {
  Matrix matrix = scattered_matrix();
  const int gap = static_cast<int>(matrix.cols / 20);
  matrix.cols += matrix.cols / gap * 70000;
  for (int& column : matrix.columns) column += column / gap * 70000;
  EXPECT_EQ(only_region(matrix).layout, "panels");
}

TEST_F(PlanLayout, ColumnsThatWouldPadPanelsStayInSlices) {
  // Each panel has few slots in use, and a round can take no more entries than that.
  const int cols = per_multiprocessor(100000);
  const auto row = [&](int, Random& random) { return random_columns(4, 0, cols, random); };
  const PlanRegion region =
      only_region(matrix_of(per_multiprocessor(7000), cols, row), {.shared_bytes_limit = 1024});
  EXPECT_EQ(region.layout, "slices");
  EXPECT_THAT(region.reason, HasSubstr("no other layout pays"));
}

TEST_F(PlanLayout, LongScatteredRowsTakeStagedSlices) {
  const Matrix matrix = wide_matrix();
  EXPECT_THAT(only_region(matrix).layout, StartsWith("staged slices in"));
  EXPECT_THAT(
      only_region(converted<std::complex<double>>(matrix), {.shared_bytes_limit = 64 << 10}).layout,
      StartsWith("staged slices in"));
}

TEST_F(PlanLayout, FewColumnsAreStagedWhole) {
  const int cols = std::min(11000, static_cast<int>(device_info().shared_bytes_per_block / 8));
  const auto row = [&](int, Random& random) { return random_columns(8, 0, cols, random); };
  EXPECT_EQ(only_region(matrix_of(per_multiprocessor(5000), cols, row)).layout, "staged slices");
}

TEST_F(PlanLayout, UnlikePartsGetRegionsOfTheirOwn) {
  const int half = per_multiprocessor(12000);
  const int cols = std::max(2 * half, 60000);
  Matrix matrix = matrix_of(2 * half, cols, [&](int row, Random& random) {
    return row < half ? band(row, cols, {-50, -1, 0, 1, 50}) : random_columns(5, 0, cols, random);
  });
  const PlanReport report = check_plan(matrix);
  EXPECT_EQ(report.regions.at(0).layout, "bands");
  EXPECT_EQ(report.regions.back().layout, "panels");
  EXPECT_NEAR(report.regions.back().first_row, half, 2000);
}

TEST_F(PlanLayout, EveryCodingWorksInEveryLayout) {
  const std::pair<const char*, double (*)(std::size_t)> codings[] = {
      {"one constant", [](std::size_t) { return 0.1; }},
      {"dictionary of 256", [](std::size_t i) { return 0.1 * static_cast<double>(i * 7 % 256); }},
      {"exact floats", [](std::size_t i) { return static_cast<double>(i % 257); }}};
  const auto local = [](int, Random& random) { return random_columns(5, 0, 300, random); };
  for (Matrix matrix :
       {tridiagonal(), matrix_of(300, 300, local), scattered_matrix(), wide_matrix()}) {
    for (const auto& [name, value] : codings) {
      for (std::size_t i = 0; i < matrix.values.size(); ++i) matrix.values[i] = value(i);
      EXPECT_EQ(check_plan(matrix).regions.at(0).values, name);
    }
  }
}

TEST_F(PlanLayout, CodingLosesNoBit) {
  const double tiny = std::numeric_limits<double>::denorm_min();
  const double all_ones = std::bit_cast<double>(~std::uint64_t{0});
  for (const double odd : {std::nextafter(1.0, 2.0), tiny, 1e-40, 1e300, HUGE_VAL, all_ones}) {
    for (const int distinct : {1, 255, 256, 1000}) {
      Matrix matrix = matrix_of(1001, 1001, [](int row, Random&) { return Columns{row}; });
      for (int i = 0; i < 1000; ++i) matrix.values[i] = 1 + i % distinct;
      matrix.values.back() = odd;
      const std::vector<double> ones(1001, 1);
      EXPECT_THAT(product(SpmvPlan(matrix, Gpu{}, {.expected_products = many_products}), 1.0, ones,
                          0.0, ones),
                  testing::Pointwise(testing::NanSensitiveDoubleNear(0), matrix.values));
    }
  }
}

TEST_F(PlanLayout, OnlyASmallMatrixGetsTheQuickestPlanUnasked) {
  const auto values_of = [](int rows) {
    Matrix matrix = matrix_of(rows, rows + 20, [](int row, Random& random) {
      return random_columns(20, row, 20, random);
    });
    std::ranges::fill(matrix.values, 3);
    return SpmvPlan(matrix, Gpu{}).report().regions.at(0).values;
  };
  EXPECT_EQ(values_of(per_multiprocessor(400)), "plain");
  EXPECT_EQ(values_of(per_multiprocessor(600)), "one constant");
}

TEST_F(PlanLayout, EveryRecipe) {
  for (const char* spec :
       {"gen:stencil7:13", "gen:stencil27:9", "gen:fem3:5", "gen:mesh:10", "gen:road:60",
        "gen:circuit:3000", "gen:rmat:10", "gen:uniform:700", "gen:wide:150"}) {
    SCOPED_TRACE(spec);
    check_plan(generate<double>(spec));
    check_plan(generate<float>(spec));
  }
}

TEST_F(PlanLayout, SeededRandomShapes) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random shape(seed);
    const int rows = 1 + below(1 << below(11, shape), shape);
    const int cols = 1 + below(1 << below(18, shape), shape);
    const int length_bits = 1 + below(rows < 64 ? 13 : 8, shape);
    const auto row = [&](int, Random& random) {
      return random_columns(below(1 << below(length_bits, random), random), 0, cols, random);
    };
    check_plan(matrix_of(rows, cols, row, seed));
  }
}

}  // namespace
}  // namespace tamis::test
