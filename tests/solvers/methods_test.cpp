// What is particular to MINRES, flexible GMRES and LSMR.
#include <algorithm>
#include <stop_token>

#include "tests/solvers/problems.hpp"

namespace tamis::test::solvers {
namespace {

using testing::HasSubstr;
using enum SolveStatus;

TEST_P(Solve, MinresSolvesAnIndefiniteSystemWithAMixedDiagonal) {
  Problem p(rig, Minres{});
  for (int row = 0; row < p.a.rows; row += 3) {
    const auto entry =
        std::find(p.a.columns.begin() + p.a.row_offsets[row], p.a.columns.end(), row);
    p.a.values[entry - p.a.columns.begin()] *= -1;
  }
  EXPECT_EQ(solve(rig, p.a, p.b, {Cg{}}).status, indefinite);
  const Outcome plain =
      solve(rig, p.a, p.b, {Minres{}, NoPreconditioner{}}, {.keep_history = true});
  expect_solved(rig, p.a, p.b, plain);
  EXPECT_TRUE(std::ranges::is_sorted(plain.history, std::greater{}));
  const Outcome scaled = solve(rig, p.a, p.b, {Minres{}});
  expect_solved(rig, p.a, p.b, scaled);
  EXPECT_LT(scaled.iterations, plain.iterations);
  EXPECT_EQ(solve(rig, p.a, p.b, {Minres{}, BlockJacobi{2}}).status, indefinite);
}

TEST_P(Solve, FlexibleGmresTakesAPreconditionerThatChanges) {
  const Problem p(rig, Gmres{});
  int calls = 0;
  const auto changing = [&](const Vector& r) { return times(1 + ++calls % 3, r); };
  const auto steady = solve(rig, p.a, p.b, {Gmres{11}, NoPreconditioner{}}).iterations;
  const Outcome outcome = solve(rig, p.a, p.b, {Gmres{11, true}, changing});
  expect_solved(rig, p.a, p.b, outcome);
  EXPECT_NEAR(outcome.iterations, steady, 2);
  EXPECT_FALSE(
      solve(rig, p.a, p.b, {Gmres{11}, changing}, {.max_iterations = steady + 2}).converged());
}

Matrix random_matrix(const Rig& rig, int rows, int cols, int seed) {
  std::vector<Vector> entries(rows);
  for (int i = 0; i < rows; ++i) entries[i] = rig.rounded(random_vector(cols, 1000 * seed + i));
  return dense(entries);
}

Outcome fit(AnySolver& solver, const Matrix& a, const Vector& b, const SolveOptions& options = {},
            Vector x = {}) {
  x.resize(a.cols);
  SolveResult result = solver.solve(b, x, options);
  return {std::move(result), x};
}

Outcome fit(const Rig& rig, const Matrix& a, const Vector& b, const SolveOptions& options = {},
            const Vector& x = {}) {
  return fit(*rig.least_squares(a, {}), a, b, options, x);
}

/// Of the normal equations.
double residual_of_fit(const Matrix& a, const Vector& b, const Vector& x) {
  return distance(adjoint_product(a, product(a, x)), adjoint_product(a, b));
}

TEST_P(Solve, LsmrFindsTheLeastResidual) {
  const Matrix a = random_matrix(rig, 60, 25, 1);
  const Vector b = rig.rounded(random_vector(60, 1));
  for (const bool as_operator : {false, true}) {
    const auto solver = rig.least_squares(a, {}, as_operator);
    const Outcome outcome = fit(*solver, a, b, {.keep_history = true});
    EXPECT_THAT(outcome.message(), HasSubstr("least residual"));
    EXPECT_LT(residual_of_fit(a, b, outcome.x), rig.is_single ? 5e-5 : 5e-8);
    EXPECT_NEAR(outcome.residual, residual_of(a, b, outcome.x), 16 * epsilon);
    EXPECT_NEAR(outcome.normal_residual.value_or(1) / outcome.estimated_residual, 1, 0.5);
    EXPECT_EQ(std::ssize(outcome.history), outcome.iterations + 1);
    fit(*solver, a, Vector(60, NAN));
    EXPECT_EQ(fit(*solver, a, b, {.use_graphs = false}).x, outcome.x);
    EXPECT_EQ(fit(*solver, a, b, {}, outcome.x).iterations, 0);
  }
}

TEST_P(Solve, LsmrFindsTheShortestOfManySolutions) {
  const Matrix wide = random_matrix(rig, 20, 50, 2);
  const Vector shortest = adjoint_product(wide, rig.rounded(random_vector(20, 1)));
  const Vector b = rig.rounded(product(wide, shortest));
  const Outcome outcome = fit(rig, wide, b);
  expect_solved(rig, wide, b, outcome);
  EXPECT_LT(distance(outcome.x, shortest), rig.is_single ? 1e-4 : 1e-7);

  const Outcome deficient = fit(rig, dense({{1, 1, 0}, {1, 1, 0}, {0, 0, 0}}), {1, 3, 5});
  EXPECT_TRUE(deficient.converged());
  EXPECT_LT(distance(deficient.x, {1, 1, 0}), 16 * epsilon);
}

// |A^H r| / (|A| |r|) is tiny long before the small columns have been used.
TEST_P(Solve, LsmrIsNotFooledByColumnsOrRowsOfManySizes) {
  const Matrix even = random_matrix(rig, 30, 8, 3);
  const Vector b = rig.rounded(random_vector(30, 1));
  const double least = fit(rig, even, b).residual;
  Matrix a = even;
  for (std::size_t e = 0; e < a.values.size(); ++e)
    a.values[e] *= std::ldexp(1.0, a.columns[e] * 8);
  const Outcome plain = fit(rig, a, b);
  EXPECT_TRUE(!plain.converged() || plain.residual < least + 1e-5);
  const Outcome scaled = fit(*rig.least_squares(a, {.scale_columns = true}), a, b);
  EXPECT_TRUE(scaled.converged());
  EXPECT_NEAR(scaled.residual, least, 1e-5);

  const Outcome penalty = fit(rig, dense({{0x1p40, 0}, {1, 2}}), {0x1p40, 5});
  EXPECT_TRUE(!penalty.converged() || abs(penalty.x[1] - 2.0) < 1e-2);
}

// The huge row makes every column long, so that all the cosines are small at x = 0.
TEST_P(Solve, LsmrIsNotFooledByAWeightedConstraint) {
  const double weight = rig.is_single ? 0x1p18 : 0x1p32;
  const Matrix a = dense({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {weight, weight, weight}});
  EXPECT_LT(distance(fit(rig, a, {1, 2, 6, 0}).x, {-2, -1, 3}), 0.05);

  const double past_rounding = weight * weight;
  const Outcome hidden = fit(
      rig, dense({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {past_rounding, past_rounding, past_rounding}}),
      {1, 2, 6, 0});
  EXPECT_TRUE(!hidden.converged() || distance(hidden.x, {-2, -1, 3}) < 0.05);

  // Here the residual lies in a small row too, but the others decide x.
  const Outcome tiny =
      fit(rig, dense({{1, 2}, {3, 1}, {rig.is_single ? 0x1p-14 : 0x1p-30, 0}}), {3, 4, 1});
  EXPECT_TRUE(tiny.converged());
  EXPECT_LT(distance(tiny.x, {1, 1}), 1e-4);
}

TEST_P(Solve, TheScalesOfALeastSquaresProblemDoNotMatter) {
  const Matrix even = random_matrix(rig, 30, 8, 3);
  const Vector b = rig.rounded(random_vector(30, 1));
  const Outcome expected = fit(rig, even, b);
  for (const int exponent : {-1, 1}) {
    const double scale = std::ldexp(1.0, exponent * (rig.is_single ? 80 : 330));
    Matrix a = even;
    a.values = times(scale, a.values);
    EXPECT_LT(distance(times(scale, fit(rig, a, b).x), expected.x), 100 * epsilon);
    EXPECT_LT(distance(times(1 / scale, fit(rig, even, times(scale, b)).x), expected.x),
              100 * epsilon);
  }
}

TEST_P(Solve, AFailedLsmrSaysWhyAndLeavesTheBestX) {
  const Matrix a = random_matrix(rig, 60, 40, 4);
  const Vector b = rig.rounded(random_vector(60, 1));
  const auto solver = rig.least_squares(a, {});
  double before = 2;
  for (const int limit : {0, 1, 9}) {
    const Outcome outcome = fit(*solver, a, b, {.max_iterations = limit});
    EXPECT_EQ(outcome.status, iteration_limit);
    EXPECT_EQ(outcome.iterations, limit);
    EXPECT_LT(residual_of(a, b, outcome.x), before);
    before = outcome.residual;
  }
  const Outcome exact = fit(*solver, a, b, {.tolerance = 0});
  EXPECT_EQ(exact.obstacle, Obstacle::rounding);
  EXPECT_LT(residual_of_fit(a, b, exact.x), 100 * epsilon);

  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(fit(*solver, a, b, {.stop = stop.get_token()}).status, cancelled);
  const Outcome spoilt = fit(*solver, a, Vector(60, INFINITY), {}, exact.x);
  EXPECT_EQ(spoilt.status, non_finite);
  EXPECT_EQ(spoilt.x, exact.x);
  EXPECT_THROW(fit(*solver, a, Vector(40)), ArgumentError);
}

TEST_P(Solve, LsmrTakesEmptyThings) {
  EXPECT_EQ(fit(rig, dense({{1, 2}}), {0}, {}, {3, 4}).x, Vector(2));
  EXPECT_TRUE(fit(rig, Matrix{0, 2, {}}, {}).converged());
  for (const int cols : {0, 3}) {
    const Outcome outcome = fit(rig, Matrix{2, cols, {}}, {1, 2});
    EXPECT_TRUE(outcome.converged());
    EXPECT_EQ(outcome.residual, 1);
  }
}

}  // namespace
}  // namespace tamis::test::solvers
