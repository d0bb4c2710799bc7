// What takes larger matrices to show, or concerns only the CPU.
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/vector/vector_space.hpp"
#include "tests/conformance/heap_count.hpp"
#include "tests/multigrid/problems.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test::multigrid_problems {
namespace {

Preconditioned on_cpu(const Matrix& a, const MultigridOptions<double>& options = {}) {
  return {false, a, options};
}

TEST(MultigridOnCpu, IterationsHardlyGrowWithTheGrid) {
  const auto small = on_cpu(generate<double>("gen:stencil7:10")).iterations();
  EXPECT_LE(on_cpu(generate<double>("gen:stencil7:40")).iterations(), 1.6 * small);
  EXPECT_LE(on_cpu(Grid{200}.matrix()).iterations(), 22);
  EXPECT_LE(on_cpu(Grid{200, false}.matrix()).iterations(), 22);
  EXPECT_LE(on_cpu(Grid{.n = 200, .flow = 1000}.matrix()).iterations(Bicgstab{}), 40);
}

TEST(MultigridOnCpu, ASevenPointStencilKeepsUnderTwoAndAHalfTimesItsMatrix) {
  const Matrix a = generate<double>("gen:stencil7:40");
  EXPECT_LE(on_cpu(a).report().bytes, 2.5 * (12 * a.nnz() + 4 * a.rows));
}

TEST(MultigridOnCpu, AnisotropyIsFollowedAndNotTakenForBlocks) {
  const auto m =
      on_cpu(Grid{100, true, [](int, int, int axis) { return axis ? 1 : 1e-4; }}.matrix());
  EXPECT_EQ(m.report().block_size, 1);
  EXPECT_LE(m.iterations(), 25);
}

TEST(MultigridOnCpu, StretchedElementsAreCoarsenedAlongTheirStrongSide) {
  // Bilinear elements, 20 times as long as they are high.
  constexpr int n = 100;
  constexpr int rows = n * n;
  Coo<double> coo{rows, rows};
  const auto stiffness = [](int step) { return step == 0 ? 2 : -1; };
  const auto mass = [](int step) { return step == 0 ? 4 : 1; };
  for (int k = 0; k < 9 * rows; ++k) {
    const int dx = k % 3 - 1;
    const int dy = k / 3 % 3 - 1;
    const int x = k / 9 % n + dx;
    const int y = k / 9 / n + dy;
    if (x < 0 || x == n || y < 0 || y == n) continue;
    coo.row_indices.push_back(k / 9);
    coo.columns.push_back(y * n + x);
    coo.values.push_back(stiffness(dx) * mass(dy) + 400 * mass(dx) * stiffness(dy));
  }
  EXPECT_LE(on_cpu(assemble(coo, Cpu{})).iterations(), 25);
}

TEST(MultigridOnCpu, ANegativeMatrixTakesAsManyIterations) {
  const Matrix a = Grid{50}.matrix();
  const auto negative = on_cpu(changed(a, [](int, int, double& value) { value = -value; }));
  EXPECT_EQ(negative.iterations(Cg{.allow_indefinite = true}), on_cpu(a).iterations());
}

TEST(MultigridOnCpu, RotationsCutTheIterationsOnABeamEvenWithItsZerosDropped) {
  for (const int axes : {2, 3}) {
    const Truss beam(axes, 60, axes == 2 ? 12 : 5);
    const auto blind = on_cpu(beam.matrix);
    EXPECT_EQ(blind.report().block_size, axes);
    const auto told = on_cpu(beam.matrix, {.coordinates = beam.coordinates.view()});
    EXPECT_LT(1.5 * told.iterations(), blind.iterations());
    EXPECT_NEAR(
        on_cpu(without_zeros(beam.matrix), {.coordinates = beam.coordinates.view()}).iterations(),
        told.iterations(), 2);
  }
}

TEST(MultigridOnCpu, IsPositiveDefiniteForAnyPositiveDefiniteMatrix) {
  for (int seed = 0; seed < 40; ++seed) {
    // A sum of squares of differences and of sums, of any size, among nodes near or far.
    Seeded random(seed);
    const int block = 1 + seed % 4;
    const int rows = block * static_cast<int>(100 + random.below(300));
    Coo<double> coo{rows, rows};
    for (int k = 0; k < rows * (1 + seed % 5); ++k) {
      const int i = k % rows;
      const int j = static_cast<int>((i + 1 + random.skewed(seed % 2 == 0 ? 9 : rows)) % rows);
      const double size = std::pow(10.0, seed % 3 * random.real() * 2);
      const double link = random.below(8) == 0 ? size : -size;
      coo.row_indices.insert(coo.row_indices.end(), {i, i, j, j});
      coo.columns.insert(coo.columns.end(), {i, j, i, j});
      coo.values.insert(coo.values.end(), {1.001 * size, link, link, size});
    }
    const Vector vectors = noise(8L * rows, seed);
    const auto m =
        on_cpu(assemble(coo, Cpu{}), {.near_null = {vectors, rows, seed % 9}, .block_size = block});
    const SolveResult result = m.solve(noise(rows));
    EXPECT_TRUE(result.converged() || result.status == SolveStatus::iteration_limit)
        << "seed " << seed << ": " << result.message();
  }
}

TEST(MultigridOnCpu, ThreadsChangeNoBitAndApplyingAllocatesNothing) {
  const Matrix a = generate<double>("gen:stencil7:32:spd:shuffled");
  const Vector r = noise(a.rows);
  Vector one(a.rows), three(a.rows);
  multigrid(a, Cpu{1}).apply(r, one, Cpu{1});
  const auto m = multigrid(a, Cpu{3});
  const std::size_t before = heap_allocations();
  m.apply(r, three, Cpu{3});
  EXPECT_EQ(heap_allocations(), before);
  EXPECT_EQ(one, three);
}

TEST(MultigridOnCpu, NoCycleRunsOnceCgHasConverged) {
  const Matrix a = Grid{}.matrix();
  auto m = multigrid(a, Cpu{});
  int cycles = 0;
  auto& own = *m.apply.target<detail::OwnLaunches<double, Cpu>>();
  own.unless = [&cycles, inner = own.unless](auto r, auto z, const std::int64_t* stop, Cpu on) {
    z[0] = NAN;
    inner(r, z, stop, on);
    cycles += std::isnan(z[0]) ? 0 : 1;
  };
  Vector x(a.rows);
  const SolveResult result = cg(SpmvPlan(a, Cpu{}), noise(a.rows), x, {}, m);
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(cycles, result.iterations - 1);  // The first is before any iteration.
}

}  // namespace
}  // namespace tamis::test::multigrid_problems
