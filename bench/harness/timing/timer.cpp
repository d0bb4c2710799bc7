#include "bench/harness/timing/timer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "src/runtime/no_cuda.hpp"
#include "src/runtime/stopwatch.hpp"

namespace tamis::bench {
namespace {

constexpr double sample_us = 1e3;  // Long enough to hide the clock and a graph's launch.
constexpr double warm_budget_us = 250e3;
constexpr double cold_budget_us = 50e3;
constexpr double repeat_budget_us = 1e6;

int how_many_fit(double each_us, double budget_us, int least, int most) {
  return static_cast<int>(
      std::clamp<double>(std::ceil(budget_us / std::max(each_us, 1e-3)), least, most));
}

double quantile(const std::vector<double>& sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const double below = std::floor(position);
  return std::lerp(sorted[static_cast<std::size_t>(below)],
                   sorted[static_cast<std::size_t>(std::ceil(position))], position - below);
}

struct Rounds {
  Timing timing;  ///< Of the round that was steady, or else of the first
  double fastest_us;
};

/// Takes rounds of samples until one is steady, or the budget is spent.
Rounds sample_until_steady(Timer& timer, const Work& work, int calls, int samples) {
  Rounds rounds{{}, std::numeric_limits<double>::infinity()};
  double lower_quartile = rounds.fastest_us;
  double spent_us = 0;
  for (int round = 0; round < 2 || (round < 20 && spent_us < repeat_budget_us); ++round) {
    std::vector<double> times = timer.sample(work, calls, samples, {});
    std::ranges::sort(times);
    spent_us += calls * std::reduce(times.begin(), times.end());
    rounds.fastest_us = std::min(rounds.fastest_us, times.front());
    // A round can be slow from end to end, so it is also held to the quick samples before it.
    lower_quartile = std::min(lower_quartile, quantile(times, 0.25));
    const Timing timing = summarize(times);
    const bool steady = quantile(times, 0.75) - lower_quartile <= max_spread * timing.median_us;
    if (steady || round == 0) rounds.timing = timing;
    if (steady) break;
  }
  return rounds;
}

}  // namespace

Timing summarize(std::vector<double> samples_us) {
  std::ranges::sort(samples_us);
  const double median = quantile(samples_us, 0.5);
  const double range = quantile(samples_us, 0.75) - quantile(samples_us, 0.25);
  return {median, median > 0 ? range / median : 0};
}

double median_us(Timer& timer, const Work& work, int calls, int samples) {
  work();
  return summarize(timer.sample(work, calls, samples, {})).median_us;
}

Timing time_warm(Timer& timer, const Work& work, double estimate_us) {
  // A first call can be far slower than the rest, so quick work gets a warm-up and a new estimate.
  if (estimate_us < warm_budget_us / 10) {
    const int calls = how_many_fit(estimate_us, sample_us, 1, 100);
    estimate_us = std::ranges::min(timer.sample(work, calls, 3, {}));
  }
  const int calls = how_many_fit(estimate_us, sample_us, 1, 100);
  const int samples = how_many_fit(calls * estimate_us, warm_budget_us, 3, 15);
  return sample_until_steady(timer, work, calls, samples).timing;
}

Timing time_cold(Timer& timer, const Work& work, double estimate_us) {
  const int samples = how_many_fit(estimate_us, cold_budget_us, 1, 5);
  return summarize(timer.sample(work, 1, samples, [&] { timer.evict(); }));
}

double fastest_us(Timer& timer, const Work& work, int calls, int samples) {
  return sample_until_steady(timer, work, calls, samples).fastest_us;
}

double wall_us(const Work& work) {
  const detail::Stopwatch watch;
  work();
  return 1e6 * watch.seconds();
}

double wall_us(const Work& work, Stream stream) {
  stream.synchronize();
  return wall_us([&] {
    work();
    stream.synchronize();
  });
}

#if !TAMIS_HAS_CUDA
std::unique_ptr<Timer> make_timer(Gpu /*gpu*/) { detail::throw_no_cuda(); }
#endif

}  // namespace tamis::bench
