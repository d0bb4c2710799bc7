// When a solve ends, given how its cycles went.
#include "src/solvers/judge.hpp"

#include <gtest/gtest.h>

namespace tamis::detail {
namespace {

using passes::Halt;

Judge started(StoppingRule rule) {
  Judge judge({.rule = rule}, 0x1p-52, 1000);
  EXPECT_EQ(judge.judge_guess(1), std::nullopt);
  return judge;
}

Cycle claim(double highest_residual) { return {Halt::reached_aim, 10, highest_residual}; }

TEST(Judge, LetsASolveRecoverFromALeap) {
  Judge judge = started(StoppingRule::true_residual);
  for (const double residual : {2e18, 4e12, 2e5, 17.0, 1e-3}) {
    EXPECT_EQ(judge.judge_cycle(claim(1e20), residual), std::nullopt) << residual;
  }
  EXPECT_EQ(judge.judge_cycle(claim(1), 1e-9), SolveStatus::converged);
}

TEST(Judge, EndsASolveThatLeapsAndRecoversInCircles) {
  Judge judge = started(StoppingRule::true_residual);
  for (const double residual : {1e9, 2.0, 1e9, 2.0}) {
    EXPECT_EQ(judge.judge_cycle(claim(1e20), residual), std::nullopt) << residual;
  }
  EXPECT_EQ(judge.judge_cycle(claim(1e20), 1e9), SolveStatus::stagnated);
}

TEST(Judge, TrustsAnEstimateOnlyIfTheResidualStayedLow) {
  Judge judge = started(StoppingRule::estimate);
  EXPECT_TRUE(judge.voids_estimate(claim(1e12)));
  EXPECT_EQ(judge.judge_cycle(claim(1e12), 1e-4), std::nullopt);
  EXPECT_FALSE(judge.voids_estimate(claim(100)));
  EXPECT_EQ(judge.judge_cycle(claim(100), 1e-7), SolveStatus::converged);
}

}  // namespace
}  // namespace tamis::detail
