// Whether a team of threads is paying its way.
//
// A team ends when its last thread does. Where other programs hold the cores, that takes a time
// slice of the scheduler's: milliseconds, for work of microseconds. The count of threads never
// changes a result, so this one choice may follow the clock.
#pragma once

#include <algorithm>
#include <chrono>

namespace tamis::detail {

class TeamLedger {
 public:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  /// Work that takes one thread less than this is better done alone.
  Seconds worth_a_team(Clock::time_point now) const {
    return now - paused_at_ < pause_ ? 2 * stall_ : Seconds{};
  }

  /// A team, whose threads were `busy` for so long in all, has taken from `start` to `end`.
  void record(Seconds busy, Clock::time_point start, Clock::time_point end) {
    const Seconds loss = end - start - busy;
    savings_ = std::min(savings_ - loss, most_savings);
    if (savings_ == most_savings) pause_ = {};
    if (savings_ >= Seconds{}) return;
    // Trying again costs another stall, so the pause is many stalls long, and grows.
    stall_ = loss;
    pause_ = std::min(std::max(2 * pause_, 16 * stall_), Seconds{1});
    paused_at_ = end;
    savings_ = first_savings;
  }

 private:
  static constexpr Seconds first_savings{1e-3};  ///< covers starting and waking the threads
  static constexpr Seconds most_savings{1e-2};   ///< covers an idle machine's hiccups

  Seconds savings_ = first_savings;  ///< over working alone
  Seconds stall_{};
  Seconds pause_{};
  Clock::time_point paused_at_{};
};

}  // namespace tamis::detail
