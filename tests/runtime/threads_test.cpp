#include "src/runtime/threads.hpp"

#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <vector>

#include "src/runtime/architectures.hpp"
#include "src/runtime/team_ledger.hpp"

namespace tamis::detail {
namespace {

using namespace std::chrono_literals;

TEST(ShareOut, RunsEachTaskOnceAndRethrowsTheLowestFailure) {
  for (const int threads : {0, 1, 3, 70}) {
    std::vector<std::atomic<int>> runs(1000);
    share_out(Cpu{threads}, runs.size(), [&](std::size_t i, int) { ++runs[i]; });
    EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), 1000);
    const auto fails = [](std::size_t i, int) {
      if (i % 100 == 37) throw ArgumentError(std::to_string(i));
    };
    EXPECT_THAT([&] { share_out(Cpu{threads}, 1000, fails); },
                testing::ThrowsMessage<ArgumentError>(testing::StrEq("37")));
  }
}

struct Timeline {
  TeamLedger ledger;
  TeamLedger::Clock::time_point now{1h};

  /// Work of 20 us, which a team does in `by_team`.
  void work(std::chrono::microseconds by_team) {
    const auto start = now;
    const bool alone = ledger.worth_a_team(now) > 20us;
    now += alone ? 20us : by_team;
    if (!alone) ledger.record(20us, start, now);
  }
};

TEST(TeamLedger, StallsCostLittleMoreThanWorkingAlone) {
  Timeline line;
  const auto start = line.now;
  for (int i = 0; i < 100'000; ++i) line.work(4ms);
  EXPECT_LT(line.now - start, 1.05 * 100'000 * 20us);
  line.now += 1s;
  EXPECT_EQ(line.ledger.worth_a_team(line.now), 0s);
}

TEST(TeamLedger, AnIdleMachinesHiccupsChangeNothing) {
  Timeline line;
  for (int i = 1; i < 100'000; ++i) {
    line.work(i % 1000 == 0 ? 5ms : 5us);
    ASSERT_EQ(line.ledger.worth_a_team(line.now), 0s) << i;
  }
}

TEST(Architectures, SettleWhatTheNumbersCan) {
  constexpr std::array built{80, 90};
  EXPECT_EQ(runs_on(86, built), true);
  EXPECT_EQ(runs_on(75, built), false);
  EXPECT_EQ(runs_on(120, built), std::nullopt);
}

}  // namespace
}  // namespace tamis::detail
