// The automatic solve's decisions, against a system that plays a script.
#include "src/dynamic/strategy.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tamis/generators.hpp"

namespace tamis::dynamic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr auto no_row = detail::MatrixTraits::no_row;
constexpr SystemFacts positive{{0, 0, no_row}, false, 100, 100, 500};

std::string name_of(const Attempt& attempt) {
  return attempt.method + ' ' + attempt.preconditioner;
}

struct Script {
  std::vector<SolveResult> results;
  std::string refused{};  ///< a preconditioner
  std::vector<std::string> prepared{};
  std::vector<std::optional<std::int64_t>> limits{};

  Strategy::System system() {
    const auto prepare = [this](const Attempt& attempt) {
      if (attempt.preconditioner == refused) throw OutOfMemoryError("it is full");
      prepared.push_back(name_of(attempt));
    };
    return {prepare, [this](const SolveOptions& options) {
              limits.push_back(options.max_iterations);
              return results.at(limits.size() - 1);
            }};
  }
};

TEST(Attempts, StartWithMultigridOnMeshesButNotOnRandomGraphs) {
  const auto first_for = [](const char* spec) {
    const auto a = generate<double>(spec);
    SystemFacts facts{detail::traits_of(a.view(), 0, Cpu{}), false, a.rows, a.cols, a.nnz()};
    return attempts_for(facts, {}).list.front().preconditioner;
  };
  EXPECT_EQ(first_for("gen:stencil7:47"), "multigrid");
  EXPECT_EQ(first_for("gen:mesh:47:spd:shuffled"), "multigrid");
  EXPECT_EQ(first_for("gen:uniform:100000:spd"), "jacobi");
}

TEST(Attempts, FollowTheMatrixAndTheChoices) {
  const auto order = [](detail::MatrixTraits traits, std::int64_t rows,
                        const SolveChoices& choices = {}) {
    std::string names;
    for (const Attempt& attempt : attempts_for({traits, false, rows, rows, 7 * rows}, choices).list)
      names += name_of(attempt) + ", ";
    return names;
  };
  constexpr std::int64_t large = 10'000'000;
  EXPECT_THAT(order({0, 0, no_row, 100}, 100), StartsWith("cg jacobi, cg multigrid, "));
  EXPECT_THAT(order({0, 0, no_row, 0}, large), StartsWith("cg jacobi, cg multigrid, "));
  EXPECT_THAT(order({0, 0, no_row, large}, large), StartsWith("cg multigrid, "));
  EXPECT_THAT(order({0, 0, no_row, large, 1}, large), StartsWith("cg jacobi, cg multigrid, "));
  EXPECT_THAT(order({0, large, no_row, large}, large), StartsWith("minres multigrid, "));
  EXPECT_THAT(order({1, 0, no_row, large}, large),
              StartsWith("bicgstab multigrid, bicgstab jacobi, bicgstab ilu, bicgstab jacobi, "));
  EXPECT_EQ(order({1, 5, 0}, 100),
            "bicgstab none, gmres ilut, gmres ilut, bicgstab none, gmres none, ");
  EXPECT_EQ(order({0, 5, no_row}, 100, {"minres"}), "minres jacobi, minres none, ");
  EXPECT_EQ(order({0, 0, no_row}, 100, {"", "ilut"}), "gmres ilut, bicgstab ilut, ");
  EXPECT_EQ(order({0, 0, no_row}, 100, {"lsmr"}), "lsmr none, lsmr jacobi, ");
}

TEST(Strategy, MovesOnAndRemembersWhatWorked) {
  const SolveResult failed{SolveStatus::breakdown, 3, 1};
  Script script{{failed, failed, failed, {SolveStatus::converged, 4}, {SolveStatus::converged, 5}},
                "multigrid"};
  Strategy strategy(positive, {});
  const AutomaticResult first = strategy.run(script.system(), {});
  EXPECT_EQ(first.iterations, 13);
  EXPECT_THAT(first.method_reason, HasSubstr("; cg stopped as breakdown"));
  EXPECT_THAT(first.preconditioner_reason,
              HasSubstr("cg with multigrid couldn't be set up, as it is full"));
  const AutomaticResult second = strategy.run(script.system(), {});
  EXPECT_EQ(second.iterations, 5);
  EXPECT_EQ(second.method_reason, first.method_reason);
  EXPECT_THAT(script.prepared,
              ElementsAre("cg jacobi", "gmres ilut", "gmres ilut", "minres jacobi"));
  EXPECT_THROW(Strategy(positive, {"", "multigrid"}).run(script.system(), {}), OutOfMemoryError);
}

TEST(Strategy, SaysWhyASymmetricMatrixGotGmres) {
  Script script{{{SolveStatus::breakdown, 3, 1}, {SolveStatus::converged, 4}}, "multigrid"};
  const AutomaticResult result = Strategy(positive, {}).run(script.system(), {});
  EXPECT_EQ(result.method, "gmres");
  EXPECT_EQ(result.method_reason, "ilut isn't symmetric");
}

TEST(Strategy, TurnsToMinresOnceTheMatrixProvesIndefinite) {
  Script script{{{SolveStatus::indefinite, 3, 1}, {SolveStatus::converged, 4}}};
  Strategy(positive, {}).run(script.system(), {});
  EXPECT_THAT(script.prepared, ElementsAre("cg jacobi", "minres jacobi"));
}

TEST(Strategy, ASlowAttemptGivesWayAndIsTakenUpAgainIfAllElseFails) {
  for (const double iterations_a_digit : {20, 200}) {
    bool has_jacobi = false;
    const auto prepare = [&](const Attempt& next) { has_jacobi = next.preconditioner == "jacobi"; };
    const auto steady = [&](const SolveOptions& options) {
      if (!has_jacobi) return SolveResult{SolveStatus::breakdown, 0, 1};
      SolveResult result{SolveStatus::converged, 0, 1};
      while (result.residual > 1e-8 && !options.stop.stop_requested()) {
        result.residual =
            std::pow(10, static_cast<double>(-++result.iterations) / iterations_a_digit);
        options.on_progress(result.iterations, result.residual);
      }
      if (options.stop.stop_requested()) result.status = SolveStatus::cancelled;
      return result;
    };
    const AutomaticResult result = Strategy(positive, {}).run({prepare, steady}, {});
    EXPECT_TRUE(result.converged());
    EXPECT_EQ(result.method_reason.ends_with("cg was too slow"), iterations_a_digit > 100);
    EXPECT_LT(result.iterations, 8.5 * iterations_a_digit);
  }
}

TEST(Strategy, TheCallersStopOnAnyProcessOutranksGivingWay) {
  for (const bool is_here : {true, false}) {
    std::stop_source callers;
    int attempts = 0;
    const auto crawl = [&](const SolveOptions& options) {
      SolveResult result{SolveStatus::cancelled, 0, 1};
      while (!options.stop.stop_requested()) options.on_progress(++result.iterations, 1);
      if (is_here) callers.request_stop();
      return result;
    };
    const Strategy::System system{[&](const Attempt&) { ++attempts; }, crawl,
                                  [&](bool holds) { return holds || !is_here; }};
    EXPECT_EQ(Strategy(positive, {}).run(system, {.stop = callers.get_token()}).status,
              SolveStatus::cancelled);
    EXPECT_EQ(attempts, 1);
  }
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
  const Strategy::System system{[](const Attempt&) {}, creep};
  Strategy strategy(positive, {"gmres", "none"});
  const AutomaticResult stalled = strategy.run(system, {});
  EXPECT_EQ(stalled.status, SolveStatus::stagnated);
  EXPECT_LT(stalled.iterations, 1100);
  EXPECT_EQ(strategy.run(system, {.max_iterations = 5000}).iterations, 5000);
}

}  // namespace
}  // namespace tamis::dynamic
