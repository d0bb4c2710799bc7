// When a solve ends, given how its cycles went.
#include "src/solvers/stopping_criterion.hpp"

#include <gtest/gtest.h>

namespace tamis::detail {
namespace {

Accuracy at(double residual) { return {{residual, residual}}; }

StoppingCriterion started(StoppingRule rule) {
  StoppingCriterion criterion({.rule = rule}, 0x1p-52, 1000);
  EXPECT_EQ(criterion.judge_guess(at(1)), std::nullopt);
  return criterion;
}

Cycle claim(double highest_residual) { return {Halt::reached_aim, 10, highest_residual}; }

TEST(StoppingCriterion, LetsASolveRecoverFromALeap) {
  StoppingCriterion criterion = started(StoppingRule::true_residual);
  for (const double residual : {2e18, 4e12, 2e5, 17.0, 1e-3}) {
    EXPECT_EQ(criterion.judge_cycle(claim(1e20), at(residual)), std::nullopt) << residual;
  }
  EXPECT_EQ(criterion.judge_cycle(claim(1), at(1e-9)), SolveStatus::converged);
}

TEST(StoppingCriterion, EndsASolveThatLeapsAndRecoversInCircles) {
  StoppingCriterion criterion = started(StoppingRule::true_residual);
  for (const double residual : {1e9, 2.0, 1e9, 2.0}) {
    EXPECT_EQ(criterion.judge_cycle(claim(1e20), at(residual)), std::nullopt) << residual;
  }
  EXPECT_EQ(criterion.judge_cycle(claim(1e20), at(1e9)), SolveStatus::stagnated);
  EXPECT_EQ(criterion.best().residual.plain, 1);
}

TEST(StoppingCriterion, TrustsAnEstimateOnlyIfTheResidualStayedLowAndIsPlausible) {
  StoppingCriterion criterion = started(StoppingRule::estimate);
  EXPECT_EQ(criterion.judge_cycle(claim(1), at(1e-3)), std::nullopt);
  EXPECT_EQ(criterion.judge_cycle(claim(1e12), at(1e-5)), std::nullopt);
  EXPECT_EQ(criterion.judge_cycle(claim(1e4), at(1e-7)), SolveStatus::converged);
}

TEST(StoppingCriterion, EndsAtOnceWhereRoundingIsFarAboveTheTolerance) {
  StoppingCriterion criterion = started(StoppingRule::true_residual);
  EXPECT_EQ(criterion.judge_cycle(claim(1), {{3e-6, 3e-6}, {5e-6, 5e-6}}), SolveStatus::stagnated);
  EXPECT_EQ(criterion.obstacle(), Obstacle::rounding);
}

}  // namespace
}  // namespace tamis::detail
