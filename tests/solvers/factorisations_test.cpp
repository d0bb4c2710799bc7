// Triangular plans and the incomplete factorisations, for each value type and side.
#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "src/runtime/widest_vectors.hpp"
#include "tests/solvers/problems.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test::solvers {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Columns are unsorted and may repeat, the diagonal's too, and the diagonal dominates. The rows in
/// the middle are short, so their levels are wide; the first and the last are long.
Matrix scattered(const Rig& rig, int rows, int seed) {
  Seeded random(seed);
  Matrix a{rows, rows};
  for (int row = 0; row < rows; ++row) {
    const auto links = row < 2 || row + 2 >= rows ? 2 * rows + 2 : random.skewed(20) + 2;
    for (int k = 0; k < links; ++k) {
      const bool diagonal = k == 0 || k + 1 == links;
      const Number value(random.real(), random.real());
      a.columns.push_back(diagonal ? row : static_cast<int>(random.below(rows)));
      a.values.push_back(diagonal ? 4.0 + value : value / (1.0 * links));
    }
    a.row_offsets.push_back(static_cast<int>(a.nnz()));
  }
  a.values = rig.rounded(a.values);
  return a;
}

Vector triangle_times(const Matrix& a, Triangle triangle, const Vector& x) {
  const bool lower = triangle == Triangle::lower || triangle == Triangle::unit_lower;
  const bool unit = triangle == Triangle::unit_lower || triangle == Triangle::unit_upper;
  Vector y = unit ? x : Vector(x.size());
  for (int row = 0; row < a.rows; ++row) {
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e) {
      const int column = a.columns[e];
      if (column == row ? !unit : (column < row) == lower) y[row] += a.values[e] * x[column];
    }
  }
  return y;
}

/// The inverse of a linear map, row by row, by Gauss-Jordan elimination without pivoting.
std::vector<Vector> undone(const HostMap& map, int size) {
  std::vector<Vector> a(size, Vector(size));
  for (int j = 0; j < size; ++j) {
    Vector unit(size);
    unit[j] = 1;
    const Vector column = map(unit);
    for (int i = 0; i < size; ++i) a[i][j] = column[i];
  }
  for (int k = 0; k < size; ++k) {
    const Number pivot = std::exchange(a[k][k], 1);
    a[k] = times(1.0 / pivot, a[k]);
    for (int i = 0; i < size; ++i) {
      const Number factor = i == k ? 0 : std::exchange(a[i][k], 0);
      for (int j = 0; j < size; ++j) a[i][j] -= factor * a[k][j];
    }
  }
  return a;
}

TEST_P(Solve, ATriangularPlanUndoesItsTriangle) {
  using enum Triangle;
  for (const int rows : {0, 1, 37, 2500}) {
    Matrix a = scattered(rig, rows, rows);
    const Vector b = rig.rounded(random_vector(rows, 1));
    for (const Triangle triangle : {lower, upper, unit_lower, unit_upper}) {
      const Inverse plan = rig.inverse(a, triangle);
      EXPECT_LT(distance(triangle_times(a, triangle, plan.apply(b)), b), 8 * epsilon) << rows;
      a.values = times(-1, a.values);
      plan.update(a.values);
      EXPECT_EQ(plan.apply(b), rig.inverse(a, triangle).apply(b)) << rows;
    }
  }
}

TEST_P(Solve, NanInATriangularSolveReachesOnlyTheRowsThatNeedIt) {
  const Matrix a = dense({{2, 0, 0, 9}, {0, 2, 0, 0}, {1, 0, 2, 0}, {0, 2, 0, 2}});
  const Vector x = rig.inverse(a, Triangle::lower).apply({NAN, 2, 2, 6});
  EXPECT_TRUE(std::isnan(x[2].real()));
  EXPECT_EQ((Vector{x[1], x[3]}), (Vector{1, 2}));
}

// A GPU marks what isn't solved yet with a NaN whose bits are all ones.
TEST_P(Solve, AnyNanPassesDownAChainOfRows) {
  const Matrix a = dense({{1, 0, 0, 0}, {1, 1, 0, 0}, {0, 1, 1, 0}, {0, 0, 0, 1}});
  const auto nan = std::bit_cast<double>(~std::uint64_t{0});
  const Vector x = rig.inverse(a, Triangle::unit_lower).apply({{nan, nan}, 1, 1, 7});
  EXPECT_TRUE(std::isnan(x[2].real()));
  EXPECT_EQ(x[3], 7.0);
}

// A GPU gives such narrow levels to one block.
TEST_P(Solve, ATriangleMayBeOneChainOfLongRows) {
  constexpr int rows = 300;
  const Vector numbers = rig.rounded(random_vector(std::int64_t{rows} * rows, 2));
  Matrix a{rows, rows};
  a.values = rig.rounded(times(1.0 / rows, numbers));
  for (int k = 0; k < rows * rows; ++k) a.columns.push_back(k % rows);
  for (int row = 1; row <= rows; ++row) a.row_offsets.push_back(row * rows);
  const Vector b = rig.rounded(random_vector(rows, 1));
  for (const Triangle triangle : {Triangle::unit_lower, Triangle::unit_upper})
    EXPECT_LT(distance(triangle_times(a, triangle, rig.inverse(a, triangle).apply(b)), b),
              8 * epsilon);
}

// A CPU sorts rows by level only if the levels are wide enough for threads.
TEST_P(Solve, ATriangleOfWideLevelsHasTheSameBitsAtAnyThreadCount) {
  constexpr int rows = 50'000;
  Matrix a{rows, rows};
  a.values = rig.rounded(random_vector(rows, 2));
  for (int row = 0; row < rows; ++row) {
    a.columns.push_back(row % 3 == 0 ? row : row - 1);
    a.row_offsets.push_back(row + 1);
  }
  const Vector b = rig.rounded(random_vector(rows, 1));
  const Vector x = rig.inverse(a, Triangle::unit_lower).apply(b);
  EXPECT_LT(distance(triangle_times(a, Triangle::unit_lower, x), b), 8 * epsilon);
  EXPECT_EQ(rig.inverse(a, Triangle::unit_lower, 3).apply(b), x);
}

// A GPU gives each of so few levels a launch.
TEST_P(Solve, ATriangleOfTwoLevelsMayHaveLongRows) {
  Matrix a = scattered(rig, 700, 5);
  for (int e = 0; e < a.nnz(); ++e)
    a.columns[e] = e < a.row_offsets[300] ? 699 : a.columns[e] % 300;
  const Vector b = rig.rounded(random_vector(700, 1));
  const Vector x = rig.inverse(a, Triangle::unit_lower).apply(b);
  EXPECT_LT(distance(triangle_times(a, Triangle::unit_lower, x), b), 32 * epsilon);
}

TEST_P(Solve, IluMatchesTheMatrixWhereThatHasEntries) {
  for (const Matrix& a : {scattered(rig, 40, 1), Problem(rig, Gmres{}, 40).a}) {
    for (const bool keep_order : {false, true}) {
      auto difference = undone(rig.inverse(a, IluOptions{keep_order}).apply, 40);
      for (int row = 0; row < a.rows; ++row) {
        const std::span columns(a.columns.data() + a.row_offsets[row],
                                a.row_offsets[row + 1] - a.row_offsets[row]);
        for (std::size_t k = 0; k < columns.size(); ++k)
          difference[row][columns[k]] -= a.values[a.row_offsets[row] + k];
        for (const int column : columns) ASSERT_LT(abs(difference[row][column]), 1000 * epsilon);
      }
    }
  }
}

// It needs more colours than a word has bits.
TEST_P(Solve, IluOfAFullMatrixIsExact) {
  std::vector<Vector> rows(70);
  for (int i = 0; i < 70; ++i) {
    rows[i] = rig.rounded(random_vector(70, i));
    rows[i][i] = 40;
  }
  const Vector b = rig.rounded(random_vector(70, 99));
  EXPECT_LT(residual_of(dense(rows), b, rig.inverse(dense(rows), IluOptions{}).apply(b)),
            16 * epsilon);
}

TEST_P(Solve, FactorsBeatJacobiWithTheSameBitsAtAnyThreadCount) {
  for (const Recipe& recipe :
       {Recipe{Cg{}, IluOptions{}}, Recipe{Gmres{11, true}, IlutOptions{}}}) {
    const bool fills_threads = !rig.on_gpu && rig.name == "double";
    const Problem p(rig, recipe.method, fills_threads ? 70'000 : 200);
    const Outcome outcome = solve(rig, p.a, p.b, recipe);
    expect_solved(rig, p.a, p.b, outcome);
    EXPECT_LT(outcome.iterations, 0.7 * solve(rig, p.a, p.b, {recipe.method}).iterations);
    Recipe threaded = recipe;
    threaded.threads = 3;
    EXPECT_TRUE(outcome.x == solve(rig, p.a, p.b, threaded).x);
  }
}

// Kershaw's matrix is positive definite, but its IC(0) has a negative pivot. A Neumann problem's
// has one of zero.
TEST_P(Solve, IncompleteCholeskyStaysDefinite) {
  const Matrix kershaw = dense({{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}});
  const Matrix neumann = dense({{1, -1, 0, 0}, {-1, 2, -1, 0}, {0, -1, 2, -1}, {0, 0, -1, 1}});
  for (Matrix a : {kershaw, neumann}) {
    const Vector b = product(a, {1, 2, 4, 3});
    expect_solved(rig, a, b, solve(rig, a, b, {Cg{}, IluOptions{.keep_order = true}}));
    a.values = times(-1, a.values);
    expect_solved(rig, a, b, solve(rig, a, b, {Minres{}, IluOptions{.keep_order = true}}));
  }
}

/// A good matrix with its rows shuffled, and with rows and columns scaled over many decades.
Matrix disguised(const Rig& rig, int size, int seed) {
  const Matrix a = Problem(rig, Gmres{}, size).a;
  Seeded random(seed);
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (int i = size; i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
  Matrix shuffled{size, size};
  for (const int row : order) {
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e) {
      shuffled.columns.push_back(a.columns[e]);
      shuffled.values.push_back(std::ldexp(1.0, row % 11 * 3 - a.columns[e] % 3 * 9) * a.values[e]);
    }
    shuffled.row_offsets.push_back(static_cast<int>(shuffled.nnz()));
  }
  return shuffled;
}

TEST_P(Solve, IlutFindsTheDiagonalAndIsAsCloseAsAskedFor) {
  for (int seed = 0; seed < (rig.on_gpu ? 1 : 5); ++seed) {
    const Matrix a = disguised(rig, 150 + seed, seed);
    const Vector b = rig.rounded(product(a, random_vector(a.rows, seed)));
    double before = 0;
    for (const IlutOptions options : {IlutOptions{0, 100}, {1e-3, 100}, {0, 1}}) {
      const double residual = residual_of(a, b, rig.inverse(a, options).apply(b));
      EXPECT_LT(residual, before == 0 ? 100 * epsilon : options.max_fill > 1 ? 1e-2 : 1);
      EXPECT_GT(residual, 3 * std::exchange(before, residual));
    }
    const Vector real_b = rig.rounded(product(a, rig.rounded(random_vector(a.rows, seed))));
    expect_solved(rig, a, real_b, solve(rig, a, real_b, {Gmres{11, true}, IlutOptions{}}));
  }
}

// Every entry is as large as any other, so the matching can't avoid the zero pivots.
TEST_P(Solve, IlutExchangesOrMendsAZeroPivot) {
  Seeded random(3);
  for (int trial = 0; trial < (rig.on_gpu ? 4 : 100); ++trial) {
    std::vector<Vector> rows(6, Vector(6));
    for (Vector& row : rows) {
      for (Number& entry : row) entry = 1.0 * random.below(3) - 1;
    }
    if (trial % 4 == 0) rows[2] = Vector(6);
    const Matrix a = dense(rows);
    const Vector b = product(a, {1, 2, 3, 4, 5, 7});
    EXPECT_TRUE(solve(rig, a, b, {Gmres{11, true}, IlutOptions{}}).converged()) << trial;
  }
}

TEST_P(Solve, IlutFollowsNewValues) {
  Matrix a = scattered(rig, 60, 2);
  const Vector b = rig.rounded(random_vector(60, 1));
  const Inverse dropping = rig.inverse(a, IlutOptions{1e-2});
  const Inverse exact = rig.inverse(a, IlutOptions{0, 100});
  const Vector before = dropping.apply(b);
  dropping.update(a.values);
  EXPECT_EQ(dropping.apply(b), before);
  for (std::size_t e = 0; e < a.values.size(); e += 2) a.values[e] *= 2;
  exact.update(a.values);
  EXPECT_LT(residual_of(a, b, exact.apply(b)), 16 * epsilon);
}

TEST_P(Solve, IlutHasTheSameBitsInEveryInstructionSet) {
  const Matrix a = disguised(rig, 61, 1);
  const Vector b = rig.rounded(random_vector(a.rows, 1));
  const Vector expected = rig.inverse(a, IlutOptions{}).apply(b);
  using detail::cpu::Isa;
  for (const Isa isa : {Isa::portable, Isa::avx2}) {
    const Isa before = std::exchange(detail::widest_allowed, isa);
    EXPECT_EQ(rig.inverse(a, IlutOptions{}).apply(b), expected);
    detail::widest_allowed = before;
  }
}

TEST_P(Solve, FactorsTakeEmptyAndNonFiniteMatrices) {
  Problem p(rig, Gmres{});
  p.a.values[20] = NAN;
  for (const Recipe& recipe : {Recipe{Gmres{}, IluOptions{}}, Recipe{Gmres{}, IlutOptions{}}}) {
    EXPECT_TRUE(solve(rig, Matrix{0, 0, {}}, {}, recipe).converged());
    EXPECT_EQ(solve(rig, diagonal({2, 4}), {2, 2}, recipe).iterations, 1);
    EXPECT_EQ(solve(rig, p.a, p.b, recipe).status, SolveStatus::non_finite);
  }
  EXPECT_EQ(rig.inverse(Matrix{2, 2, {}}, Triangle::unit_upper).apply({1, 2}), (Vector{1, 2}));
  EXPECT_EQ(rig.inverse(Matrix{2, 2, {}}, IlutOptions{}).apply({1, 2}), (Vector{1, 2}));
}

TEST_P(Solve, FactorsNameWhatTheyRefuse) {
  const auto expect_refusal = [&](const Matrix& a, InverseKind kind, const char* cause) {
    EXPECT_THAT([&] { rig.inverse(a, kind); }, ThrowsMessage<ArgumentError>(HasSubstr(cause)));
  };
  const Matrix missing = dense({{1, 0, 0}, {0, 0, 1}, {0, 1, 0}});
  expect_refusal(missing, Triangle::upper, "row 1 ");
  expect_refusal(missing, IluOptions{.keep_order = true}, "row 1 ");
  expect_refusal(missing, IlutOptions{.max_fill = 0.5}, "fill of 0.5");
  expect_refusal(missing, IlutOptions{NAN}, "tolerance of nan");
  for (const InverseKind kind : {InverseKind{Triangle::lower}, {IluOptions{}}, {IlutOptions{}}}) {
    expect_refusal(dense({{1, 2}}), kind, "square");
    expect_refusal({1, 1, {0, 1}, {1}, {1}}, kind, "column 1");
    const Inverse inverse = rig.inverse(diagonal({2, 4}), kind);
    EXPECT_THROW(inverse.apply({1}), ArgumentError);
    EXPECT_THROW(inverse.update({1}), ArgumentError);
    if (kind.index() == 1) {
      EXPECT_THROW(inverse.update({1, 0}), ArgumentError);
    }
    EXPECT_EQ(inverse.apply({2, 2}), (Vector{1, 0.5}));
  }
}

}  // namespace
}  // namespace tamis::test::solvers
