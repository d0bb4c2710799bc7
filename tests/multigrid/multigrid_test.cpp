// What multigrid promises on either side. The matrices are small, so that the emulator can run
// them.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "tests/multigrid/problems.hpp"
#include "tests/support/counting_allocator.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::test::multigrid_problems {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Multigrid : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (GetParam()) {
      TAMIS_NEEDS_GPU();
    }
  }
  static Preconditioned on(const Matrix& a, const MultigridOptions<double>& options = {}) {
    return {GetParam(), a, options};
  }
};
INSTANTIATE_TEST_SUITE_P(On, Multigrid, testing::Bool(),
                         [](const auto& side) { return side.param ? "gpu" : "cpu"; });

double dot(const Vector& x, const Vector& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

Matrix scaled(const Matrix& a, double factor) {
  return changed(a, [=](int, int, double& value) { value *= factor; });
}

Grid with_islands(int n) {
  return {n, true, [](int x, int y, int) { return x % 10 > 4 && y % 10 > 4 ? 1e5 : 1; }};
}

TEST_P(Multigrid, IsSymmetricAndRepeatableAndReportsItsLevels) {
  const Matrix a = with_islands(40).matrix();
  const auto m = on(a);
  EXPECT_LE(m.iterations(), 20);
  const Vector u = noise(a.rows, 1);
  const Vector v = noise(a.rows, 2);
  const Vector mu = m.apply(u);
  const Vector mv = m.apply(v);
  EXPECT_NEAR(dot(v, mu), dot(u, mv), 1e-5 * std::sqrt(dot(u, mu) * dot(v, mv)));
  EXPECT_EQ(on(a).apply(u), mu);

  const MultigridReport& report = m.report();
  ASSERT_EQ(report.levels.size(), 3);
  EXPECT_EQ(report.levels[0].entries, a.nnz());
  EXPECT_LT(report.levels[1].rows, a.rows / 4);
  EXPECT_NEAR(report.operator_complexity, 1.5, 0.3);
  EXPECT_TRUE(report.hermitian);
  EXPECT_EQ(report.block_size, 1);
  EXPECT_GT(report.bytes, 8 * a.nnz());
}

TEST_P(Multigrid, UpdateKeepsTheCoarseningAndFollowsTheValues) {
  const Matrix a = Grid{20}.matrix();
  auto m = on(a);
  const Vector r = noise(a.rows);
  const Vector before = m.apply(r);
  m.update(
      Grid{20, true, [](int x, int y, int) { return 1e4 * std::exp(0.3 * (x - y)); }}.matrix());
  EXPECT_LE(m.iterations(), 22);
  m.update(a);
  EXPECT_EQ(m.apply(r), before);
  const Matrix broken =
      changed(a, [](int row, int, double& value) { value *= row == 7 ? NAN : 1; });
  EXPECT_THAT([&] { m.update(broken); }, ThrowsMessage<ArgumentError>(HasSubstr("NaN in row 7")));
  EXPECT_THROW(m.update(Grid{5}.matrix()), ArgumentError);
  EXPECT_EQ(m.apply(r), before);
}

TEST_P(Multigrid, NoScaleIsBeyondItsFloats) {
  const Matrix a = Grid{16}.matrix();
  const Vector r = noise(a.rows);
  const Vector plain = on(a).apply(r);
  for (const auto& [of_a, of_r] :
       {std::pair{0x1p600, 1.0}, {-0x1p-600, 0x1p-300}, {1.0, 0x1p900}}) {
    Vector far = r;
    for (double& element : far) element *= of_r;
    far = on(scaled(a, of_a)).apply(far);
    for (double& element : far) element *= of_a / of_r;
    EXPECT_EQ(far, plain) << of_a << " and " << of_r;
  }
  const Truss sheet(2, 16, 6);
  const MultigridOptions<double> options{.coordinates = sheet.coordinates.view()};
  const Vector load = noise(sheet.matrix.rows);
  Vector far = on(scaled(sheet.matrix, 0x1p600), options).apply(load);
  for (double& element : far) element *= 0x1p600;
  EXPECT_EQ(far, on(sheet.matrix, options).apply(load));
}

TEST_P(Multigrid, FindsTheConstantBehindAScalingOfTheUnknowns) {
  const Matrix a = Grid{30}.matrix();
  const Vector exponents = noise(a.rows);
  const auto m = on(changed(a, [&](int row, int column, double& value) {
    value *= std::exp(2 * (exponents[row] + exponents[column]));
  }));
  EXPECT_LE(m.iterations(), 18);
}

TEST_P(Multigrid, TakesPenaltyAndIdentityRowsAndFloatingParts) {
  const Matrix floating = Grid{14, false}.matrix();
  const Matrix penalty = changed(floating, [](int row, int column, double& value) {
    if (row == column && row < 14) value = 1e30;
  });
  const Matrix identity = changed(scaled(floating, 1e8), [](int row, int column, double& value) {
    if (row < 14 || column < 14) value = row == column ? 1 : 0;
  });
  const Matrix tiny_parts = side_by_side(Grid{2, false}.matrix(), Grid{1, false}.matrix());
  const Matrix all =
      side_by_side(side_by_side(penalty, floating), side_by_side(identity, tiny_parts));
  Vector x = noise(all.rows);
  std::fill_n(x.begin(), 14, 0);
  for (int i = 0; i < identity.rows; ++i) x[2 * floating.rows + i] *= 1e-8;
  const SolveResult result = on(all).solve(times(all, x));
  EXPECT_TRUE(result.converged()) << result.message();
  EXPECT_LE(result.iterations, 18);
}

TEST_P(Multigrid, InvertsASmallMatrixAndOnlySmoothsADominantOne) {
  EXPECT_EQ(on(Matrix{}).apply({}), Vector{});
  const auto small = on(Grid{6}.matrix());
  EXPECT_EQ(small.report().levels.size(), 1);
  EXPECT_LE(small.iterations(), 2);
  const auto dominant = on(changed(Grid{15}.matrix(), [](int row, int column, double& value) {
    if (row == column) value += 100;
  }));
  EXPECT_EQ(dominant.report().levels.size(), 1);
  EXPECT_LE(dominant.iterations(), 4);
}

TEST_P(Multigrid, FollowsAFlow) {
  const auto m = on(Grid{.n = 24, .flow = 100}.matrix());
  EXPECT_FALSE(m.report().hermitian);
  EXPECT_LE(m.iterations(Bicgstab{}), 16);
}

TEST_P(Multigrid, TakesUnsortedAndRepeatedColumnsAndARowThatMeetsAllOthers) {
  Matrix a = changed(Grid{25}.matrix(), [](int row, int column, double& value) {
    if (row == column) value += 0.01;
  });
  const int hub = static_cast<int>(a.rows);
  Matrix given{hub + 1, hub + 1};
  const auto put = [&](int column, double value) {
    given.columns.push_back(column);
    given.values.push_back(value);
  };
  for (int row = 0; row < hub; ++row) {
    put(hub, -0.01);
    for (int k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k)
      put(a.columns[k], a.values[k]);
    given.row_offsets.push_back(static_cast<int>(given.nnz()));
  }
  for (int column = 0; column < hub; ++column) put(hub, 0.01), put(column, -0.01);
  given.row_offsets.push_back(static_cast<int>(given.nnz()));
  const auto m = on(given);
  EXPECT_EQ(m.report().levels[0].entries, a.nnz() + 2L * hub + 1);
  EXPECT_LE(m.iterations(), 18);
}

TEST_P(Multigrid, FindsBlocksAndGainsFromCoordinates) {
  const Truss beam(3, 12, 3);
  const auto blind = on(beam.matrix);
  EXPECT_EQ(blind.report().block_size, 3);
  EXPECT_EQ(blind.report().near_null_vectors, 3);
  const auto told = on(beam.matrix, {.coordinates = beam.coordinates.view()});
  EXPECT_EQ(told.report().near_null_vectors, 6);
  EXPECT_LE(told.iterations(), 24);
}

TEST_P(Multigrid, TakesBlocksThatAreNeitherFullNorSymmetric) {
  const Truss sheet(2, 16, 6);
  const Matrix a = without_zeros(
      changed(sheet.matrix, [](int row, int, double& value) { value *= 1 + row / 2 % 3 * 0.1; }));
  const auto m = on(a, {.coordinates = sheet.coordinates.view()});
  EXPECT_FALSE(m.report().hermitian);
  EXPECT_EQ(m.report().levels[0].entries, sheet.matrix.nnz());
  EXPECT_LE(m.iterations(Bicgstab{}), 18);
}

/// Rounding apart, the cycle is the same whether R A P is mirrored or not, and on either side.
TEST_P(Multigrid, BlocksOfAnyShapeGiveOneCycle) {
  const Truss beam(3, 8, 4);
  const Vector vectors = noise(8 * beam.matrix.rows);
  const auto rows = beam.matrix.rows;
  const Matrix nearly = changed(beam.matrix, [](int row, int column, double& value) {
    if (row < column) value *= 1 + 1e-12;
  });
  const Vector r = noise(rows, 2);
  for (const MultigridOptions<double>& options :
       {MultigridOptions<double>{.coordinates = beam.coordinates.view()},
        {.near_null = {vectors, rows, 8}, .block_size = 4},
        {.near_null = {vectors, rows, 1}, .block_size = 3},
        {.near_null = {vectors, rows, 2}, .block_size = 1}}) {
    const auto m = on(beam.matrix, options);
    ASSERT_GT(m.report().levels.size(), 1);
    const Vector expected = Preconditioned(false, nearly, options).apply(r);
    const double size = std::sqrt(dot(expected, expected) / rows);
    EXPECT_THAT(m.apply(r), testing::Pointwise(testing::DoubleNear(1e-3 * size), expected));
  }
}

TEST_P(Multigrid, RefusalsNameTheirCause) {
  const auto refuses = [](const char* cause, const Matrix& a, MultigridOptions<double> options) {
    EXPECT_THAT([&] { on(a, options); }, ThrowsMessage<ArgumentError>(HasSubstr(cause)));
  };
  const Matrix a = Grid{4}.matrix();
  const Vector v(32, NAN);
  refuses("row 1 (counting from 0) is zero", {2, 2, {0, 1, 2}, {0, 0}, {1, 1}}, {});
  refuses("square", {1, 2, {0, 1}, {0}, {1}}, {});
  refuses("entry 0 has column 3", {1, 1, {0, 1}, {3}, {1}}, {});
  refuses("divides 16 rows, not 3", a, {.block_size = 3});
  refuses("among the 5 nodes", a, {.coordinates = {v, 5, 3}});
  refuses("reaches past", a, {.near_null = {v, 16, 3}});
  refuses("not both", a, {.coordinates = {v, 8, 2}, .near_null = {v, 16, 1}});
  refuses("NaN in the coordinates", a, {.coordinates = {v, 8, 2}});
}

TEST(MultigridOnGpu, AppliesWithoutAllocatingAndLeaksNothingWhenMemoryRunsOut) {
  TAMIS_NEEDS_GPU();
  const auto a = to_device(Grid{13}.matrix());
  CountingAllocator memory;
  const Gpu gpu{{}, &memory};
  std::size_t calls = 0;
  {
    const auto m = multigrid(a, gpu);
    calls = memory.calls;
    auto z = to_device(Vector(a.rows));
    m.apply(to_device(noise(a.rows)), z, gpu);
    EXPECT_EQ(memory.calls, calls);
  }
  for (std::size_t call = 0; call < calls; call += 5) {
    memory.failing_call = memory.calls + call;
    EXPECT_THROW(multigrid(a, gpu), OutOfMemoryError);
    EXPECT_EQ(memory.live_bytes, 0);
  }
}

/// A Hermitian matrix in complex floats, with 64-bit indices. Its null vector has a phase in each
/// row.
template <class Where>
void solve_with_phases(const auto& place) {
  using T = std::complex<float>;
  const Matrix real = Grid{20}.matrix();
  Csr<T, std::int64_t> a{real.rows,
                         real.cols,
                         {real.row_offsets.begin(), real.row_offsets.end()},
                         {real.columns.begin(), real.columns.end()}};
  std::vector<T> phases;
  for (const double angle : noise(a.rows)) phases.emplace_back(std::polar(1.0, 10 * angle));
  changed(real, [&](int row, int column, double& value) {
    a.values.push_back(phases[row] * static_cast<float>(value) * std::conj(phases[column]));
  });
  const auto m = multigrid(a, Where{}, {.near_null = {phases, a.rows, 1}});
  EXPECT_TRUE(m.report.hermitian);
  const SpmvPlan plan(a, Where{});
  auto x = place(std::vector<T>(a.rows));
  const SolveResult result = cg(plan, place(phases), x, {.tolerance = 1e-3}, m);
  EXPECT_TRUE(result.converged()) << result.message();
  EXPECT_LE(result.iterations, 10);
}

TEST_P(Multigrid, TakesComplexFloatsAndANearNullVector) {
  if (GetParam()) return solve_with_phases<Gpu>([](const auto& host) { return to_device(host); });
  solve_with_phases<Cpu>([](const auto& host) { return host; });
}

}  // namespace
}  // namespace tamis::test::multigrid_problems
