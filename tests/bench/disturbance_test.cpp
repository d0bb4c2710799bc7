// Measuring beside other work. Every sample here is made up, so no test depends on a clock.
#include <gmock/gmock.h>

#include <deque>

#include "bench/harness/measure.hpp"
#include "bench/harness/timing/doubt.hpp"

namespace tamis::bench {
namespace {

using Samples = std::vector<double>;
using testing::HasSubstr;

Samples steady(double us) { return {us, us, us, us, us}; }
Samples disturbed() { return {9, 10, 11, 285, 400}; }

/// A machine on which a kernel of 1 MB is always right, and takes the times that it is told to.
class Script final : public Stage, public Timer {
 public:
  std::deque<Samples> rounds;  ///< The last is repeated.
  double cold_us = 20;
  double roofline_gb_s = 100;
  int rounds_taken = 0;

  std::vector<double> sample(const Work&, int, int samples, const Work& prepare) override {
    if (prepare) return Samples(samples, cold_us);
    const bool is_warm_up = samples == 3 && rounds.front().front() < 1e3;
    if (is_warm_up) return rounds.front();
    ++rounds_taken;
    const Samples round = rounds.front();
    if (rounds.size() > 1) rounds.pop_front();
    return round;
  }
  double copy_gb_s() override {
    if (roofline_gb_s == 0) throw OutOfMemoryError("no room for a copy");
    return roofline_gb_s;
  }
  std::size_t bytes() const override { return 1'000'000; }
  std::size_t idle_bytes() const override { return 0; }
  Check check() override { return {}; }
  Timer& timer() override { return *this; }
  void evict() override {}
  void make(std::size_t) override {}
  void drop() override {}
  void poison() override {}
  void multiply() override {}
};

Script script_of(std::deque<Samples> rounds) {
  Script script;
  script.rounds = std::move(rounds);
  return script;
}

/// The run starts with this roofline.
Result measure_on(const Script& script, double roofline_gb_s = 100) {
  Result result{{.cpu_copy_gb_s = roofline_gb_s}, {.csr_bytes = 1'000'000}};
  measure_each(
      result, {{"k", false}}, [&](bool) { return std::make_unique<Script>(script); },
      [](const Result&) {});
  return result;
}

std::string doubt_of(const Result& result) { return doubt(result.measurements.at(0), result); }

TEST(Disturbance, CostsAnIdleMachineNothing) {
  Script script = script_of({{9, 10, 10, 11, 500}});
  EXPECT_EQ(time_warm(script, {}, 10).median_us, 10);
  EXPECT_EQ(script.rounds_taken, 1);
}

TEST(Disturbance, IsWaitedOut) {
  const Result result = measure_on(script_of({disturbed(), disturbed(), steady(10)}));
  EXPECT_EQ(result.measurements.at(0).median_us, 10);
  EXPECT_THAT(format_result(result), HasSubstr("Verdict: k wins, at 10.0 us"));
}

TEST(Disturbance, IsNotTakenForOverWhenItSlowsAWholeRound) {
  Script script = script_of({disturbed(), steady(300), steady(10)});
  EXPECT_EQ(time_warm(script, {}, 10).median_us, 10);
  script = script_of({disturbed(), steady(300)});
  EXPECT_GT(time_warm(script, {}, 10).spread, max_spread);
}

TEST(Disturbance, ThatLastsLeavesNoVerdict) {
  const Result result = measure_on(script_of({disturbed()}));
  EXPECT_TRUE(result.passed());
  EXPECT_THAT(format_result(result), HasSubstr("Verdict: can't tell"));
}

TEST(Disturbance, IsWaitedOutForOnlySoLong) {
  Script quick = script_of({disturbed()});
  time_warm(quick, {}, 10);
  EXPECT_THAT(quick.rounds_taken, testing::AllOf(testing::Gt(2), testing::Le(20)));
  Script slow = script_of({{1e6, 2e6, 9e6}});
  time_warm(slow, {}, 1e6);
  EXPECT_EQ(slow.rounds_taken, 2);
}

TEST(Disturbance, OfEverySampleShowsBesideTheColdTime) {
  EXPECT_EQ(measure_on(script_of({steady(300), steady(10)})).measurements.at(0).median_us, 10);
  EXPECT_EQ(doubt_of(measure_on(script_of({steady(300)}))), "its time is 15.0x its cold time");
}

TEST(Roofline, IsTheFastestCopyOfAnyRound) {
  Script script = script_of({{50, 90, 200, 400, 900}, {41, 40, 42, 41, 43}, steady(1)});
  EXPECT_EQ(fastest_us(script, {}, 1, 5), 40);
}

TEST(Roofline, IsMeasuredAgainIfAColdProductOutrunsIt) {
  Script script = script_of({steady(10)});  // 50 GB/s when cold
  const Result mended = measure_on(script, 3);
  EXPECT_EQ(mended.machine.cpu_copy_gb_s, 100);
  EXPECT_EQ(doubt_of(mended), "");

  for (const double again_gb_s : {2, 0}) {  // Still slowed, or out of memory
    script.roofline_gb_s = again_gb_s;
    EXPECT_EQ(doubt_of(measure_on(script, 3)), "its speed with empty caches is 16.7x the roofline");
  }
}

TEST(Roofline, MayBePassedFromTheCache) {
  Script script = script_of({steady(0.5)});  // 20 times the roofline
  script.roofline_gb_s = 1000;
  const Result result = measure_on(script);
  EXPECT_EQ(doubt_of(result), "");
  EXPECT_EQ(result.machine.cpu_copy_gb_s, 100);
}

TEST(Roofline, MayBePassedBySkippingPadding) {
  Result result = measure_on(script_of({steady(10)}));
  result.measurements.at(0).bytes *= 50;
  EXPECT_EQ(doubt_of(result), "");
}

}  // namespace
}  // namespace tamis::bench
