// Structure in the values: symmetry, blocks, and a diagonal unlike the rest.
#include "tests/plan/fixtures.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Complex = std::complex<double>;

class PlanStructure : public testing::Test {
 protected:
  void SetUp() override { TAMIS_NEEDS_GPU(); }
};

template <Scalar T>
PlanRegion first_region(const Csr<T>& matrix, PlanOptions options = {}) {
  const PlanReport report = check_plan(matrix, options);
  std::int64_t entries = 0;
  for (const PlanRegion& region : report.regions) entries += region.entries;
  EXPECT_EQ(entries, matrix.nnz());
  return report.regions.at(0);
}

double bytes_an_entry(const PlanRegion& region) {
  return static_cast<double>(region.bytes) / static_cast<double>(region.entries);
}

template <Scalar T>
void for_each_entry(Csr<T>& matrix, auto visit) {
  for (int row = 0; row < matrix.rows; ++row) {
    for (int i = matrix.row_offsets[row]; i < matrix.row_offsets[row + 1]; ++i)
      visit(row, matrix.columns[i], matrix.values[i]);
  }
}

template <Scalar T>
Csr<T> hermitian(const Matrix& symmetric) {
  Csr<T> matrix = converted<T>(symmetric);
  for_each_entry(matrix,
                 [](int row, int column, T& value) { value = row > column ? conj(value) : value; });
  return matrix;
}

TEST_F(PlanStructure, TilesFindTheLocalityThatANumberingHides) {
  const PlanRegion region = first_region(symmetric_mesh());
  EXPECT_EQ(region.layout, "tiles");
  EXPECT_THAT(region.indices, HasSubstr("clustered"));
  EXPECT_LT(bytes_an_entry(region), 8.5);
}

TEST_F(PlanStructure, TilesTakeEveryValueType) {
  const Matrix mesh = symmetric_mesh({.reach = 2});
  EXPECT_EQ(first_region(converted<float>(mesh)).layout, "tiles");
  EXPECT_THAT(first_region(converted<std::complex<float>>(mesh)).reason, HasSubstr("symmetric"));
  EXPECT_THAT(first_region(hermitian<Complex>(mesh)).reason, HasSubstr("Hermitian"));
  Matrix narrow = mesh;
  for (double& value : narrow.values) value = static_cast<float>(value);
  const PlanRegion region = first_region(narrow);
  EXPECT_EQ(region.layout + ", " + region.values, "tiles, exact floats");
}

TEST_F(PlanStructure, TilesTakeLongRows) {
  for (const int rows : {5, 7})
    EXPECT_EQ(first_region(symmetric_mesh({.node_rows = rows})).layout, "tiles");
}

TEST_F(PlanStructure, FullBlocksHaveOneIndexEach) {
  EXPECT_EQ(first_region(symmetric_mesh({.node_rows = 2})).layout, "tiles of 2 x 2 blocks");
  const Matrix mesh = symmetric_mesh({.reach = 2, .node_rows = 3});
  EXPECT_EQ(first_region(mesh).layout, "tiles of 3 x 3 blocks");
  EXPECT_EQ(first_region(hermitian<std::complex<float>>(mesh)).layout, "tiles of 3 x 3 blocks");

  Matrix broken = symmetric_mesh({.node_rows = 3});
  std::swap(broken.columns[broken.row_offsets[100]], broken.columns[broken.row_offsets[100] + 1]);
  EXPECT_EQ(first_region(broken).layout, "tiles");
}

TEST_F(PlanStructure, TilesKeepWhatIsNotSymmetricExactly) {
  Matrix mesh = symmetric_mesh({.reach = 2});
  for_each_entry(mesh, [](int row, int column, double& value) {
    value *= row > column && column % 23 == 0 ? 1.5 : 1;
  });
  const int last = static_cast<int>(mesh.rows) - 1;
  const Matrix odd = with_rows_replaced(mesh, [&](int row) -> std::optional<Columns> {
    if (row % 101 == 0) return Columns{row};
    if (row % 103 == 0) return Columns{};
    if (row % 107 == 0) return Columns{last, row, row, 0, row - 1, row - 1};
    return std::nullopt;
  });
  EXPECT_EQ(first_region(odd).layout, "tiles");
}

TEST_F(PlanStructure, ADenseRowGoesToSlices) {
  const PlanReport report = check_plan(bordered_mesh());
  ASSERT_EQ(report.regions.size(), 2U);
  EXPECT_EQ(report.regions[0].layout + ", " + report.regions[1].layout, "tiles, slices");
}

TEST_F(PlanStructure, TilesShrinkToTheSharedMemory) {
  EXPECT_THAT(first_region(symmetric_mesh({.reach = 2}), {.shared_bytes_limit = 32 << 10}).indices,
              HasSubstr("of 256"));
  EXPECT_THAT(first_region(symmetric_mesh(), {.shared_bytes_limit = 1024}).layout,
              Not(HasSubstr("tiles")));
}

TEST_F(PlanStructure, ChangingValuesAndFewProductsShareNoValues) {
  for (const PlanOptions options :
       {PlanOptions{.changing_values = true}, PlanOptions{.expected_products = 50}}) {
    EXPECT_GT(bytes_an_entry(first_region(symmetric_mesh({.shuffled = false}), options)), 8);
    EXPECT_GT(bytes_an_entry(first_region(symmetric_bands(), options)), 8);
  }
}

TEST_F(PlanStructure, BandsReadADiagonalFromItsMirrorImage) {
  const Matrix matrix = symmetric_bands();
  EXPECT_LT(bytes_an_entry(first_region(matrix)), 5.2);
  EXPECT_LT(bytes_an_entry(first_region(converted<float>(matrix))), 2.9);
  EXPECT_LT(bytes_an_entry(first_region(converted<Complex>(matrix))), 10);
  EXPECT_LT(bytes_an_entry(first_region(hermitian<Complex>(matrix))), 10);
}

TEST_F(PlanStructure, MirroredBandsSurviveBoundaryRowsAndStrayValues) {
  Matrix matrix = with_rows_replaced(symmetric_bands(), [](int row) {
    return row % 90 == 0 ? std::optional(Columns{row}) : std::nullopt;
  });
  EXPECT_LT(bytes_an_entry(first_region(matrix)), 5.3);
  for_each_entry(matrix, [](int row, int column, double& value) {
    value += row % 1000 == 1 && column < row ? 1 : 0;
  });
  EXPECT_LT(bytes_an_entry(first_region(matrix)), 5.8);
}

TEST_F(PlanStructure, TheDiagonalIsKeptApartFromFewOtherValues) {
  Matrix matrix = constant_but_for_the_diagonal();
  EXPECT_EQ(first_region(matrix).values, "one constant, with the diagonal apart");
  matrix.values[matrix.row_offsets[5] + (matrix.columns[matrix.row_offsets[5]] == 5 ? 1 : 0)] = 2;
  EXPECT_EQ(first_region(converted<float>(matrix)).values,
            "dictionary of 2, with the diagonal apart");

  // As many diagonal entries as rows, but not one in each.
  const Matrix uneven = with_rows_replaced(matrix, [](int row) -> std::optional<Columns> {
    if (row == 1) return Columns{1, 1};
    return row == 2 ? std::optional(Columns{}) : std::nullopt;
  });
  EXPECT_EQ(first_region(uneven).values, "plain");
}

TEST_F(PlanStructure, OneValueForEachColumnIsStoredOnce) {
  Matrix matrix = one_value_a_column();
  EXPECT_EQ(first_region(matrix).values, "one for each column");
  EXPECT_LT(bytes_an_entry(first_region(converted<float>(matrix))), 3.5);
  matrix.values[500] = std::nextafter(matrix.values[500], 1);
  EXPECT_EQ(first_region(matrix).values, "plain");
}

TEST_F(PlanStructure, OneValueForEachRowIsStoredOnce) {
  Matrix matrix = one_value_a_row();
  EXPECT_EQ(first_region(matrix).values, "one for each row");
  EXPECT_LT(bytes_an_entry(first_region(converted<float>(matrix))), 3.5);
  double& last_of_a_row = matrix.values[matrix.row_offsets[100] - 1];
  last_of_a_row = std::nextafter(last_of_a_row, 1);
  EXPECT_EQ(first_region(matrix).values, "plain");
}

TEST_F(PlanStructure, VeryFewProductsGetTheQuickestLayout) {
  for (const Matrix& matrix :
       {tridiagonal(), scattered_matrix(), constant_but_for_the_diagonal()}) {
    const PlanRegion region = first_region(matrix, {.expected_products = 3});
    EXPECT_EQ(region.layout + ", " + region.values, "slices, plain");
  }
}

TEST_F(PlanStructure, BandsTakeAConstantStencilWithAPotential) {
  Matrix matrix = symmetric_bands();
  for_each_entry(matrix, [](int row, int column, double& value) {
    value = row == column ? value : -1.0 / (1 + std::abs(row - column));
  });
  const PlanRegion region = first_region(matrix);
  EXPECT_EQ(region.indices, "diagonals, constant in 100% of bands");
  EXPECT_THAT(region.values, HasSubstr("diagonal apart"));
}

}  // namespace
}  // namespace tamis::test
