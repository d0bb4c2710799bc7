// The automatic solve's decisions, against a system that plays a script.
#include "src/dynamic/strategy.hpp"

#include <gmock/gmock.h>

namespace tamis::dynamic {
namespace {

using testing::ElementsAre;

constexpr SystemFacts positive{{0, 0, detail::MatrixTraits::no_row}, false, 100, 500};

struct Script {
  std::vector<SolveResult> results;
  std::vector<std::string> prepared{};
  std::vector<std::optional<std::int64_t>> limits{};

  Strategy::System system() {
    const auto prepare = [this](Method method, const std::string& preconditioner) {
      prepared.push_back(std::array{"cg ", "bicgstab ", "gmres "}.at(method.index()) +
                         preconditioner);
    };
    return {prepare, [this](const SolveOptions& options) {
              limits.push_back(options.max_iterations);
              return results.at(limits.size() - 1);
            }};
  }
};

TEST(Strategy, TriesEachMethodThenDropsThePreconditionerAndRemembersWhatWorked) {
  const SolveResult failed{SolveStatus::breakdown, 3, 1};
  Script script{{failed, failed, failed, {SolveStatus::converged, 4}, {SolveStatus::converged, 5}}};
  Strategy strategy(positive, {});
  const AutomaticResult first = strategy.run(script.system(), {});
  EXPECT_EQ(first.iterations, 13);
  EXPECT_EQ(first.preconditioner, "none");
  const AutomaticResult second = strategy.run(script.system(), {});
  EXPECT_EQ(second.iterations, 5);
  EXPECT_EQ(second.method_reason, first.method_reason);
  EXPECT_THAT(script.prepared,
              ElementsAre("cg jacobi", "bicgstab jacobi", "gmres jacobi", "cg none"));
}

TEST(Strategy, SharesTheIterationLimitAmongAttempts) {
  Script script{{{SolveStatus::indefinite, 3, 1}, {SolveStatus::iteration_limit, 7, 0.9}}};
  const AutomaticResult result =
      Strategy(positive, {}).run(script.system(), {.max_iterations = 10});
  EXPECT_THAT(script.limits, ElementsAre(10, 7));
  EXPECT_EQ(result.status, SolveStatus::iteration_limit);
  EXPECT_EQ(result.residual, 0.9);
}

TEST(Strategy, TriesNothingElseAtTheLimitOfPrecision) {
  Script script{{{.status = SolveStatus::stagnated, .obstacle = Obstacle::rounding}}};
  EXPECT_EQ(Strategy(positive, {}).run(script.system(), {}).obstacle, Obstacle::rounding);
  EXPECT_THAT(script.prepared, ElementsAre("cg jacobi"));
}

TEST(Strategy, StopsAnAttemptThatGetsNowhereUnlessALimitWasGiven) {
  const auto creep = [](const SolveOptions& options) {
    SolveResult result{SolveStatus::iteration_limit, 0, 0.5};
    for (; result.iterations < 5000 && !options.stop.stop_requested(); ++result.iterations) {
      options.on_progress(result.iterations,
                          0.5 + 1e-3 / static_cast<double>(1 + result.iterations));
    }
    if (options.stop.stop_requested()) result.status = SolveStatus::cancelled;
    return result;
  };
  const Strategy::System system{[](Method, const std::string&) {}, creep};
  Strategy strategy(positive, {"gmres", "none"});
  const AutomaticResult stalled = strategy.run(system, {});
  EXPECT_EQ(stalled.status, SolveStatus::stagnated);
  EXPECT_LT(stalled.iterations, 1100);
  EXPECT_EQ(strategy.run(system, {.max_iterations = 5000}).iterations, 5000);
}

}  // namespace
}  // namespace tamis::dynamic
