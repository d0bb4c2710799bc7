// When a solve ends, given how its cycles went.
#include "src/solvers/stopping_test.hpp"

#include <gtest/gtest.h>

namespace tamis::detail {
namespace {

Accuracy at(double residual) { return {{residual, residual}}; }

StoppingTest started(StoppingRule rule) {
  StoppingTest test({.rule = rule}, 0x1p-52, 1000);
  EXPECT_EQ(test.judge_guess(at(1)), std::nullopt);
  return test;
}

Cycle claim(double highest_residual) { return {Halt::reached_aim, 10, highest_residual}; }

TEST(StoppingTest, LetsASolveRecoverFromALeap) {
  StoppingTest test = started(StoppingRule::true_residual);
  for (const double residual : {2e18, 4e12, 2e5, 17.0, 1e-3}) {
    EXPECT_EQ(test.judge_cycle(claim(1e20), at(residual)), std::nullopt) << residual;
  }
  EXPECT_EQ(test.judge_cycle(claim(1), at(1e-9)), SolveStatus::converged);
}

TEST(StoppingTest, EndsASolveThatLeapsAndRecoversInCircles) {
  StoppingTest test = started(StoppingRule::true_residual);
  for (const double residual : {1e9, 2.0, 1e9, 2.0}) {
    EXPECT_EQ(test.judge_cycle(claim(1e20), at(residual)), std::nullopt) << residual;
  }
  EXPECT_EQ(test.judge_cycle(claim(1e20), at(1e9)), SolveStatus::stagnated);
  EXPECT_EQ(test.best().residual.plain, 1);
}

TEST(StoppingTest, TrustsAnEstimateOnlyIfTheResidualStayedLowAndIsPlausible) {
  StoppingTest test = started(StoppingRule::estimate);
  EXPECT_EQ(test.judge_cycle(claim(1), at(1e-3)), std::nullopt);
  EXPECT_EQ(test.judge_cycle(claim(1e12), at(1e-5)), std::nullopt);
  EXPECT_EQ(test.judge_cycle(claim(1e4), at(1e-7)), SolveStatus::converged);
}

TEST(StoppingTest, EndsAtOnceWhereRoundingIsFarAboveTheTolerance) {
  StoppingTest test = started(StoppingRule::true_residual);
  EXPECT_EQ(test.judge_cycle(claim(1), {{3e-6, 3e-6}, {5e-6, 5e-6}}), SolveStatus::stagnated);
  EXPECT_EQ(test.obstacle(), Obstacle::rounding);
}

}  // namespace
}  // namespace tamis::detail
