// `converged` means that x solves the system, and a failure returns the best x and says why.
#include <algorithm>
#include <cmath>
#include <stop_token>

#include "tamis/matrix_market.hpp"
#include "tests/solvers/problems.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test::solvers {
namespace {

using testing::HasSubstr;

struct Case {
  explicit Case(const std::string& name)
      : a(read_matrix_market<Number>("data/cases/solves/" + name + ".mtx")),
        b(read_matrix_market_vector<Number>("data/cases/solves/" + name + "_b.mtx")) {}
  Matrix a;
  Vector b;
};

// Every column sums to 0, so the residual's entries sum to 1, whatever x is.
TEST_P(Solve, RoundingNeverPassesForASolution) {
  Seeded random(1);
  for (int trial = 0; trial < (rig.on_gpu ? 4 : 300); ++trial) {
    std::vector<Vector> rates(3, Vector(3));
    for (int from = 0; from < 3; ++from) {
      for (const int to : {(from + 1) % 3, (from + 2) % 3})
        rates[from][from] -= rates[to][from] = 1.0 + random.below(6);
    }
    const Matrix a = trial == 0 ? Case("no_solution").a : dense(rates);
    for (const Method& method : {Method{Bicgstab{}}, Method{Gmres{}}}) {
      const Outcome outcome = solve(rig, a, {1, 0, 0}, {method});
      ASSERT_FALSE(outcome.converged()) << trial;
      ASSERT_GT(outcome.residual, 0.4) << trial;
      ASSERT_LE(residual_of(a, {1, 0, 0}, outcome.x), 1) << trial;
    }
  }
}

TEST_P(Solve, RowsThatAPenaltyOutweighsAreSolved) {
  for_each_method([&](const Method& method) {
    for (const double penalty : {1e7, 1e10, 1e20, 1e30}) {
      Case rod("penalty");
      rod.a.values.front() = rod.a.values.back() = rod.b.back() = rig.rounded({penalty})[0];
      const Outcome outcome = solve(rig, rod.a, rod.b, {method});
      EXPECT_TRUE(outcome.converged()) << penalty << outcome.message();
      for (int i = 0; i < 5; ++i) EXPECT_NEAR(outcome.x[i].real(), i / 4.0, 1e-5) << penalty;

      const Outcome unaided = solve(rig, rod.a, rod.b, {method, NoPreconditioner{}});
      EXPECT_TRUE(!unaided.converged() || abs(unaided.x[2] - 0.5) < 1e-2) << penalty;
    }
  });
}

// The boundary values aren't round, so the huge rows keep a residual of their own rounding.
TEST_P(Solve, PenaltiesOfSeveralSizesAreSolvedInTurn) {
  for_each_method([&](const Method& method) {
    Problem p(rig, method);
    for (int row = 0; row < p.a.rows; row += 9) {
      const auto entry =
          std::find(p.a.columns.begin() + p.a.row_offsets[row], p.a.columns.end(), row);
      p.a.values[entry - p.a.columns.begin()] = row % 2 == 0 ? 0x1p90 : 0x1p40;
    }
    const Vector exact = rig.rounded(random_vector(p.a.rows, 4));
    Outcome outcome = solve(rig, p.a, rig.rounded(times(1 + 1e-11, product(p.a, exact))), {method});
    EXPECT_TRUE(outcome.converged()) << outcome.message();
    for (int i = 0; i < p.a.rows; ++i) outcome.x[i] -= exact[i];
    EXPECT_LT(norm_of(outcome.x) / norm_of(exact), rig.is_single ? 1e-2 : 1e-5);
  });
}

TEST_P(Solve, NewValuesMayBringAPenalty) {
  const Case rod("penalty");
  Matrix mild = rod.a;
  mild.values.front() = mild.values.back() = 2;
  const auto solver = rig.solver(mild, {Gmres{}});
  solve(*solver, rod.b);
  solver->update_values(rod.a.values);
  const Outcome outcome = solve(*solver, rod.b, {}, {0, 0, 0, 0, 1});
  EXPECT_TRUE(!outcome.converged() || abs(outcome.x[2] - 0.5) < 1e-2);
}

TEST_P(Solve, ASystemThatJustLacksASolutionGivesTheBestXPassed) {
  if (rig.is_single) return;  // whose tolerance this one meets
  const Case neumann("unbalanced_neumann");
  for_each_method([&](const Method& method) {
    const Outcome outcome = solve(rig, neumann.a, neumann.b, {method});
    EXPECT_FALSE(outcome.converged());
    EXPECT_LT(residual_of(neumann.a, neumann.b, outcome.x), 1e-6);
    if (std::holds_alternative<Cg>(method)) {
      EXPECT_THAT(outcome.message(), HasSubstr("singular"));
    }
  });
}

TEST_P(Solve, GmresDoesNotRiseOnASingularMatrix) {
  const Case grid("gmres_rises");
  for (const int restart : {5, 30}) {
    const Outcome outcome = solve(rig, grid.a, grid.b, {Gmres{restart}});
    EXPECT_FALSE(outcome.converged());
    EXPECT_NEAR(residual_of(grid.a, grid.b, outcome.x), 0.25, 0.02);
  }
}

TEST_P(Solve, AFailureIsWithinTwiceTheLeastResidualPassed) {
  for (int seed = 0; seed < (rig.on_gpu ? 2 : 20); ++seed) {
    std::vector<Vector> rows(12);
    for (int i = 0; i < 12; ++i) rows[i] = rig.rounded(random_vector(12, 100 * seed + i));
    const Matrix a = dense(rows);
    const Vector b = rig.rounded(random_vector(12, seed));
    for (const Method& method : {Method{Cg{.allow_indefinite = true}}, Method{Bicgstab{}}}) {
      const Outcome outcome =
          solve(rig, a, b, {method}, {.max_iterations = 7 + seed, .keep_history = true});
      const double least = std::max(std::ranges::min(outcome.history), std::sqrt(epsilon));
      EXPECT_LE(residual_of(a, b, outcome.x), std::min(1.0001, 2.1 * least)) << seed;
    }
  }
}

TEST_P(Solve, AnAbsoluteToleranceEndsASolve) {
  const Problem p(rig, Cg{});
  const auto solver = rig.solver(p.a, {});
  const Outcome outcome =
      solve(*solver, p.b, {.tolerance = 0, .absolute_tolerance = 1e-3 * norm_of(p.b)});
  EXPECT_TRUE(outcome.converged());
  EXPECT_EQ(outcome.iterations, solve(*solver, p.b, {.tolerance = 1e-3}).iterations);
  EXPECT_THROW(solve(*solver, p.b, {.absolute_tolerance = -1}), ArgumentError);
}

TEST_P(Solve, CancellingLeavesTheProgressMade) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method, 400);
    const auto solver = rig.solver(p.a, {method, NoPreconditioner{}});
    std::stop_source source;
    const Outcome outcome = solve(*solver, p.b,
                                  {.on_progress =
                                       [&](std::int64_t done, double) {
                                         if (done >= 6) source.request_stop();
                                       },
                                   .stop = source.get_token()});
    EXPECT_EQ(outcome.status, SolveStatus::cancelled);
    EXPECT_LE(outcome.iterations, 16);
    EXPECT_LT(outcome.residual, 0.5);
    EXPECT_NEAR(outcome.residual, residual_of(p.a, p.b, outcome.x), 32 * epsilon);
    EXPECT_TRUE(solve(*solver, p.b).converged());
  });
}

}  // namespace
}  // namespace tamis::test::solvers
