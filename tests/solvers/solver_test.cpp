// What the solvers promise, for each method, value type and side.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <barrier>
#include <cmath>
#include <limits>
#include <thread>

#include "tests/solvers/problems.hpp"

namespace tamis::test::solvers {
namespace {

using testing::AnyOf;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum SolveStatus;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

HostMap map_of(const Matrix& a) {
  return [a](const Vector& x) { return product(a, x); };
}

/// Jacobi by hand, times a factor.
HostMap scaled_jacobi(const Matrix& a, double factor) {
  return [a, factor](Vector r) {
    for (int row = 0; row < a.rows; ++row) {
      const auto first = a.columns.begin() + a.row_offsets[row];
      r[row] *= factor / a.values[std::find(first, a.columns.end(), row) - a.columns.begin()];
    }
    return r;
  };
}

TEST_P(Solve, EachPreconditionerBeatsTheOneBefore) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    std::int64_t before = 1000;
    for (const Recipe& recipe : {Recipe{method, NoPreconditioner{}}, Recipe{method, Jacobi{}},
                                 Recipe{method, BlockJacobi{16}}, Recipe{method, Chebyshev{10}}}) {
      SCOPED_TRACE(recipe.preconditioner.index());
      const Outcome outcome = solve(rig, p.a, p.b, recipe);
      expect_solved(rig, p.a, p.b, outcome);
      EXPECT_LT(outcome.iterations, before);
      before = outcome.iterations;
    }
  });
}

TEST_P(Solve, LongVectorsGiveTheSameBitsAtAnyThreadCount) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method, rig.on_gpu ? 2400 : 17'000);
    const Outcome outcome = solve(rig, p.a, p.b, {.method = method, .threads = 1});
    expect_solved(rig, p.a, p.b, outcome);
    EXPECT_TRUE(outcome.x == solve(rig, p.a, p.b, {.method = method, .threads = 3}).x);
  });
}

TEST_P(Solve, OwnOperatorsNeedNotBeCapturable) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const auto expected = solve(rig, p.a, p.b, {method}).iterations;
    for (const Recipe& recipe :
         {Recipe{method, Jacobi{}, map_of(p.a)}, Recipe{method, scaled_jacobi(p.a, 1)}}) {
      const Outcome outcome = solve(rig, p.a, p.b, recipe);
      expect_solved(rig, p.a, p.b, outcome);
      EXPECT_NEAR(outcome.iterations, expected, 2);
    }
  });
}

TEST_P(Solve, StopsAtTheIterationThatConverged) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const auto solver = rig.solver(p.a, {method});
    for (const double tolerance : {1e-1, 1e-3, 1e-4}) {
      std::int64_t last_shown = 0;
      const Outcome outcome =
          solve(*solver, p.b,
                {.tolerance = tolerance,
                 .keep_history = true,
                 .on_progress = [&](std::int64_t done, double) { last_shown = done; }});
      ASSERT_EQ(std::ssize(outcome.history), outcome.iterations + 1);
      EXPECT_EQ(last_shown, outcome.iterations);
      EXPECT_EQ(outcome.history.front(), 1);
      EXPECT_EQ(std::ranges::count_if(outcome.history, [&](double r) { return r <= tolerance; }),
                1);
      EXPECT_EQ(outcome.history.back(), outcome.estimated_residual);
      // A further step of x would have lowered the true residual below the estimate.
      EXPECT_NEAR(outcome.residual, outcome.estimated_residual, 16 * epsilon);
    }
  });
}

TEST_P(Solve, TheIterationLimitLeavesNearlyTheBestIterate) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const auto solver = rig.solver(p.a, {method, NoPreconditioner{}});
    const Outcome whole = solve(*solver, p.b, {.keep_history = true});
    for (const int limit : {0, 1, 8, 11, 13}) {
      const Outcome outcome = solve(*solver, p.b, {.max_iterations = limit});
      EXPECT_EQ(outcome.status, iteration_limit);
      EXPECT_EQ(outcome.iterations, limit);
      const double least =
          *std::min_element(whole.history.begin(), whole.history.begin() + limit + 1);
      EXPECT_NEAR(residual_of(p.a, p.b, outcome.x), outcome.residual, 32 * epsilon);
      EXPECT_LE(outcome.residual,
                std::min({1.0, 2 * least, whole.history.at(limit)}) + 32 * epsilon);
      EXPECT_TRUE(outcome.history.empty());
    }
  });
}

TEST_P(Solve, AZeroRightHandSideGivesZero) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const Vector zero(p.b.size());
    const Outcome outcome = solve(rig, p.a, zero, {method}, {}, p.b);
    EXPECT_EQ(outcome.status, converged);
    EXPECT_EQ(outcome.iterations, 0);
    EXPECT_EQ(outcome.residual, 0);
    EXPECT_EQ(outcome.x, zero);
    EXPECT_EQ(solve(rig, Matrix{}, {}, {method}).status, converged);
    EXPECT_EQ(solve(rig, Matrix{}, {}, {method, Chebyshev{}}).status, converged);
  });
}

TEST_P(Solve, AnExactGuessIsLeftAlone) {
  for_each_method([&](const Method& method) {
    const Matrix a = dense({{4, 1}, {1, 3}});
    const Outcome outcome = solve(rig, a, {6, 7}, {method}, {.tolerance = 0}, {1, 2});
    EXPECT_EQ(outcome.status, converged);
    EXPECT_EQ(outcome.iterations, 0);
    EXPECT_EQ(outcome.x, (Vector{1, 2}));
  });
}

// GMRES is then left with w = 0, and BiCGSTAB with s = 0 at its half step.
TEST_P(Solve, AnExhaustedKrylovSpaceIsSuccess) {
  for_each_method([&](const Method& method) {
    const Outcome at_once = solve(rig, diagonal({2, 2, 2, 2}), {1, 1, 1, 1},
                                  {method, NoPreconditioner{}}, {.tolerance = 0});
    EXPECT_EQ(at_once.status, converged);
    EXPECT_EQ(at_once.iterations, 1);
    EXPECT_EQ(at_once.x, Vector(4, 0.5));

    const Matrix three_eigenvalues = diagonal({1, 2, 3, 1, 2, 3, 1, 2});
    const Vector b = rig.rounded(random_vector(8, 1));
    const Outcome later = solve(rig, three_eigenvalues, b, {method, NoPreconditioner{}});
    expect_solved(rig, three_eigenvalues, b, later);
    EXPECT_EQ(later.iterations, 3);
  });
}

TEST_P(Solve, NothingCarriesOverBetweenSolves) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const auto solver = rig.solver(p.a, {method});
    const Outcome first = solve(*solver, p.b);
    const Vector other = rig.rounded(random_vector(p.a.rows, 5));
    expect_solved(rig, p.a, other, solve(*solver, other, {}, first.x));
    solve(*solver, Vector(p.b.size(), nan));
    solve(*solver, other, {.max_iterations = 3});
    const Outcome again = solve(*solver, p.b);
    EXPECT_EQ(again.iterations, first.iterations);
    EXPECT_EQ(again.x, first.x);
    EXPECT_EQ(solve(*solver, p.b, {.use_graphs = false}).x, first.x);
  });
}

TEST_P(Solve, TheScaleOfBDoesNotMatter) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const auto solver = rig.solver(p.a, {method});
    const auto expected = solve(*solver, p.b).iterations;
    const double huge = rig.is_single ? 1e30 : 1e290;
    for (const double scale : {1 / huge, huge}) {
      const Vector b = rig.rounded(times(scale, p.b));
      const Outcome outcome = solve(*solver, b);
      expect_solved(rig, p.a, b, outcome);
      EXPECT_NEAR(outcome.iterations, expected, 2);
    }
  });
}

TEST_P(Solve, TheScalesOfThePreconditionerAndTheMatrixDoNotMatter) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const auto expected = solve(rig, p.a, p.b, {method}).iterations;
    const double huge = rig.is_single ? 1e25 : 1e100;
    for (const double scale : {1 / huge, huge}) {
      SCOPED_TRACE(scale);
      const Outcome outcome = solve(rig, p.a, p.b, {method, scaled_jacobi(p.a, scale)});
      expect_solved(rig, p.a, p.b, outcome);
      EXPECT_NEAR(outcome.iterations, expected, 2);

      const Problem scaled(rig, method, 70, scale);
      expect_solved(rig, scaled.a, p.b, solve(rig, scaled.a, p.b, {method, Jacobi{}}));
      expect_solved(rig, scaled.a, p.b, solve(rig, scaled.a, p.b, {method, NoPreconditioner{}}));
    }
  });
}

// A preconditioned residual would all but ignore the second half of the rows.
TEST_P(Solve, ALopsidedPreconditionerCannotFakeConvergence) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const auto lopsided = [](Vector r) {
      for (std::size_t i = r.size() / 2; i < r.size(); ++i) r[i] *= 1e-12;
      return r;
    };
    const Outcome outcome =
        solve(rig, p.a, p.b, {method, lopsided}, {.tolerance = 1e-4, .max_iterations = 40});
    EXPECT_FALSE(outcome.converged());
    EXPECT_GT(outcome.residual, 1e-4);
  });
}

TEST_P(Solve, AToleranceBeyondRoundingIsStagnation) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const auto solver = rig.solver(p.a, {method});
    const Outcome outcome = solve(*solver, p.b, {.tolerance = epsilon / 100});
    EXPECT_EQ(outcome.status, stagnated);
    EXPECT_THAT(outcome.message(), HasSubstr("as good as this precision gives"));
    EXPECT_LT(outcome.iterations, 3 * solve(*solver, p.b).iterations);
    EXPECT_LT(residual_of(p.a, p.b, outcome.x), 20 * epsilon);
    if (std::holds_alternative<Gmres>(method)) return;  // whose restarts reset its estimate

    const Outcome trusting =
        solve(*solver, p.b, {.tolerance = epsilon / 100, .rule = StoppingRule::estimate});
    EXPECT_EQ(trusting.status, converged);
    EXPECT_LE(trusting.estimated_residual, epsilon / 100);
    EXPECT_GT(trusting.residual, epsilon / 100);
  });
}

// The first cycle's estimate converges long before x has lost the guess's rounding errors.
TEST_P(Solve, AFalseClaimIsFollowedByMoreIterations) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const Vector far = times(1 / epsilon, random_vector(p.a.rows, 3));
    expect_solved(rig, p.a, p.b, solve(rig, p.a, p.b, {method}, {}, far));
  });
}

TEST_P(Solve, GmresStagnatesOnAShiftUnlessItsCycleIsLongEnough) {
  const Matrix shift = dense({{0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}});
  const Vector b = {1, 0, 0, 0};
  EXPECT_EQ(solve(rig, shift, b, {Gmres{3}, NoPreconditioner{}}).status, stagnated);
  expect_solved(rig, shift, b, solve(rig, shift, b, {Gmres{1 << 30}, NoPreconditioner{}}));
}

TEST_P(Solve, BreakdownIsReported) {
  const Outcome skew =
      solve(rig, dense({{0, 1}, {-1, 0}}), {1, 0}, {Bicgstab{}, NoPreconditioner{}});
  EXPECT_EQ(skew.status, breakdown);
  EXPECT_EQ(skew.x, Vector(2));

  const Outcome singular = solve(rig, diagonal({1, 0}), {3, 4}, {Gmres{}, NoPreconditioner{}});
  EXPECT_THAT(singular.status, AnyOf(breakdown, stagnated));
  EXPECT_NEAR(singular.residual, 0.8, 1e-6);
  EXPECT_EQ(solve(rig, diagonal({1, 0}), {0, 4}, {Gmres{}, NoPreconditioner{}}).status, breakdown);
}

// After one step the residual is orthogonal to the first, exactly.
TEST_P(Solve, BicgstabRestartsPastABreakdown) {
  const Matrix a = dense({{2, 0, 0}, {1, 3, 1}, {0, 1, 4}});
  expect_solved(rig, a, {1, 0, 0}, solve(rig, a, {1, 0, 0}, {Bicgstab{}, NoPreconditioner{}}));
}

TEST_P(Solve, CgReportsAnIndefiniteMatrixOrPreconditioner) {
  const Matrix a = diagonal({4, 3, 2, -1});
  const Vector b = {4, 3, 2, 1};
  const auto solver = rig.solver(a, {Cg{}, NoPreconditioner{}});
  const Outcome outcome = solve(*solver, b);
  EXPECT_EQ(outcome.status, indefinite);
  EXPECT_GT(outcome.iterations, 0);
  EXPECT_LT(outcome.residual, 1);
  EXPECT_THAT(outcome.message(), HasSubstr("positive definite"));
  expect_solved(rig, a, b, solve(rig, a, b, {Cg{.allow_indefinite = true}, NoPreconditioner{}}));

  const Problem p(rig, Cg{});
  EXPECT_EQ(solve(rig, p.a, p.b, {Cg{}, scaled_jacobi(p.a, -1)}).status, indefinite);
}

TEST_P(Solve, NonFiniteInputLeavesXAlone) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const Vector guess = rig.rounded(random_vector(p.a.rows, 2));
    for (const double bad : {nan, infinity}) {
      std::array<Problem, 3> spoilt = {p, p, p};
      spoilt[0].b[9] = spoilt[1].a.values[0] = spoilt[2].a.values[1] = bad;
      for (const Problem& s : spoilt) {
        const Outcome outcome = solve(rig, s.a, s.b, {method}, {}, guess);
        EXPECT_EQ(outcome.status, non_finite);
        EXPECT_EQ(outcome.x, guess);
      }
      EXPECT_EQ(
          solve(rig, diagonal({1, 0}), {1, 0}, {method, NoPreconditioner{}}, {}, {1, bad}).status,
          non_finite);
    }
  });
}

TEST_P(Solve, AnOperatorThatFailsMidwayLeavesTheLastFiniteX) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    int calls = 0;
    const auto fails_once = [&](const Vector& x) {
      return times(++calls == 9 ? nan : 1, product(p.a, x));
    };
    const auto solver = rig.solver(p.a, {method, Jacobi{}, fails_once});
    const Outcome outcome = solve(*solver, p.b);
    EXPECT_EQ(outcome.status, non_finite);
    EXPECT_EQ(outcome.iterations, std::holds_alternative<Bicgstab>(method) ? 2 : 5);
    EXPECT_NEAR(outcome.residual,
                solve(*solver, p.b, {.max_iterations = outcome.iterations}).residual, 32 * epsilon);
    EXPECT_NEAR(outcome.residual, residual_of(p.a, p.b, outcome.x), 32 * epsilon);
  });
}

TEST_P(Solve, ASolutionThatOverflowsIsNotStored) {
  for_each_method([&](const Method& method) {
    const double huge = rig.is_single ? 1e30 : 1e300;
    const Outcome outcome =
        solve(rig, diagonal({1e-10, 1e-10}), {huge, huge}, {method}, {}, {1, 2});
    EXPECT_EQ(outcome.status, non_finite);
    EXPECT_EQ(outcome.x, (Vector{1, 2}));
  });
}

TEST_P(Solve, AnExceptionLeavesTheSolverUsable) {
  const Problem p(rig, Cg{});
  const auto solver = rig.solver(p.a, {});
  EXPECT_THROW(
      solve(*solver, p.b, {.on_progress = [](std::int64_t, double) { throw IoError(""); }}),
      IoError);
  expect_solved(rig, p.a, p.b, solve(*solver, p.b));
}

TEST_P(Solve, FollowsNewValues) {
  for (const Recipe& recipe : {Recipe{Cg{}, Jacobi{}}, Recipe{Cg{}, Chebyshev{2}},
                               Recipe{Cg{}, BlockJacobi{4}}, Recipe{Cg{}, IluOptions{}}}) {
    const Problem p(rig, Cg{});
    Matrix before = p.a;
    for (Number& value : before.values) value = value.real() > 0 ? 4 : -0.9;
    const auto solver = rig.solver(before, recipe);
    expect_solved(rig, before, p.b, solve(*solver, p.b));
    solver->update_values(p.a.values);
    expect_solved(rig, p.a, p.b, solve(*solver, p.b));
    solver->update_preconditioner();
    EXPECT_EQ(solve(*solver, p.b).x, solve(rig, p.a, p.b, recipe).x);
  }
}

TEST_P(Solve, BlockJacobiInvertsABlockDiagonalMatrix) {
  // The first block needs pivoting, and the last is short.
  const Matrix a = dense({{0, 2, 1, 0, 0},
                          {3, 0, {1, 2}, 0, 0},
                          {1, 5, 0, 0, 0},
                          {0, 0, 0, 1e-9, 1},
                          {0, 0, 0, 2, 7}});
  const Outcome outcome = solve(rig, a, random_vector(5, 1), {Gmres{}, BlockJacobi{3}});
  EXPECT_EQ(outcome.status, converged);
  EXPECT_EQ(outcome.iterations, 1);
}

TEST_P(Solve, ChebyshevReducesTheErrorAsItsBoundSays) {
  Vector eigenvalues(50);
  for (int i = 0; i < 50; ++i) eigenvalues[i] = 1 + i * 8 / 49.0;
  const Matrix a = diagonal(eigenvalues);
  // The operator's own diagonal is all ones, so the polynomial is in A itself.
  const Recipe recipe{Gmres{}, Chebyshev{.degree = 8, .largest = 9, .smallest = 1}, map_of(a)};
  const Outcome outcome =
      solve(rig, diagonal(Vector(50, 1)), Vector(50, 1), recipe, {.max_iterations = 1});
  const double bound = 1 / std::cosh(9 * std::acosh(1.25));
  EXPECT_LE(outcome.residual, bound);
  EXPECT_GE(outcome.residual, bound / 2);
}

TEST_P(Solve, RefusalsNameTheirCause) {
  const auto expect_refusal = [&](const Matrix& a, const Recipe& recipe, const char* cause,
                                  const SolveOptions& options = {}) {
    EXPECT_THAT([&] { solve(rig, a, {1, 1, 1}, recipe, options); },
                ThrowsMessage<ArgumentError>(HasSubstr(cause)));
  };
  const Matrix fine = diagonal({1, 2, 3});
  const Matrix missing = dense({{1, 0, 0}, {0, 0, 1}, {0, 1, 1}});
  Matrix stored_zero = fine;
  stored_zero.values[2] = 0;
  expect_refusal(missing, {}, "row 1 (counting from 0) is zero or missing");
  expect_refusal(stored_zero, {}, "row 2 ");
  expect_refusal(missing, {Cg{}, Chebyshev{}}, "row 1 ");
  expect_refusal(diagonal({1, rig.is_single ? 1e-44 : 1e-320, 1}), {}, "too small");
  expect_solved(rig, missing, {1, 1, 1},
                solve(rig, missing, {1, 1, 1}, {Gmres{}, Jacobi{.allow_zeros = true}}));

  expect_refusal(dense({{1, 2}, {3, 4}, {5, 6}}), {}, "3 x 2, but must be square");
  expect_refusal(dense({{1, 2}, {3, 4}, {5, 6}}), {Cg{}, BlockJacobi{2}}, "square");
  expect_refusal(missing, {Cg{}, BlockJacobi{2}}, "rows 0 to 1");
  expect_refusal(dense({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}), {Cg{}, BlockJacobi{3}}, "rows 0 to 2");
  expect_refusal(fine, {Cg{}, BlockJacobi{33}}, "not 33");
  expect_refusal(fine, {Cg{}, Chebyshev{.degree = -1}}, "degree -1");
  expect_refusal(fine, {Cg{}, Chebyshev{.largest = 1, .smallest = 2}}, "from 2 to 1");
  expect_refusal(fine, {Gmres{0}}, "every 0 steps");
  expect_refusal(diagonal({1, 2}), {}, "b has 3 elements");
  expect_refusal(fine, {}, "tolerance", {.tolerance = nan});
  expect_refusal(fine, {}, "max_iterations", {.max_iterations = -1});
}

/// Threads that stand for processes. The second has no rows.
struct Team {
  static constexpr int size = 3;
  static constexpr std::array<int, size + 1> first_rows = {0, 25, 25, 70};

  static Vector share(const Vector& whole, int rank) {
    return {whole.begin() + first_rows[rank], whole.begin() + first_rows[rank + 1]};
  }

  Recipe joined(Recipe recipe, const Matrix& a, int rank) {
    recipe.product = [=, this](const Vector& own) {
      std::ranges::copy(own, x.begin() + first_rows[rank]);
      barrier.arrive_and_wait();
      Vector y = share(product(a, x), rank);
      barrier.arrive_and_wait();
      return y;
    };
    recipe.all_reduce = [=, this](std::vector<double>& own) {
      sums[rank] = own;
      barrier.arrive_and_wait();
      for (std::size_t k = 0; k < own.size(); ++k)
        own[k] = sums[0].at(k) + sums[1].at(k) + sums[2].at(k);
      if (rank == 0) ++reductions;
      barrier.arrive_and_wait();
    };
    recipe.first_row = first_rows[rank];
    recipe.total_rows = a.rows;
    return recipe;
  }

  std::barrier<> barrier{size};
  Vector x = Vector(first_rows.back());
  std::array<std::vector<double>, size> sums{};
  int reductions = 0;
};

TEST_P(Solve, ProcessesShareASolveThroughFewReductions) {
  for_each_method([&](const Method& method) {
    const Problem p(rig, method);
    const Vector entries = scaled_jacobi(p.a, 1)(Vector(p.b.size(), 1));
    for (const bool fuses_dot : {false, true}) {
      Team team;
      std::array<Outcome, Team::size> outcomes;
      std::vector<std::jthread> threads(Team::size);
      for (int rank = 0; rank < Team::size; ++rank) {
        threads[rank] = std::jthread([&, rank] {
          Vector own = Team::share(entries, rank);
          for (Number& entry : own) entry = 1.0 / entry;
          const Recipe recipe = team.joined({.method = method, .fuses_dot = fuses_dot}, p.a, rank);
          outcomes[rank] = solve(rig, diagonal(own), Team::share(p.b, rank), recipe);
        });
      }
      threads.clear();

      Outcome whole = outcomes[0];
      whole.x.insert(whole.x.end(), outcomes[2].x.begin(), outcomes[2].x.end());
      expect_solved(rig, p.a, p.b, whole);
      EXPECT_NEAR(whole.iterations, solve(rig, p.a, p.b, {method}).iterations, 2);
      for (const Outcome& outcome : outcomes) EXPECT_EQ(outcome.residual, whole.residual);
      const int each = std::array{2, 3, 2, 3}[method.index()];
      const auto cycles = std::holds_alternative<Gmres>(method) ? whole.iterations / 11 + 1 : 1;
      EXPECT_LE(team.reductions, each * (whole.iterations + 3) + 2 * cycles + 4);
    }
  });
}

}  // namespace
}  // namespace tamis::test::solvers
