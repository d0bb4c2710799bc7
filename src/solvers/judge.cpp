#include "src/solvers/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace tamis {

std::string_view to_string(SolveStatus status) {
  constexpr std::array names = {"converged", "iteration_limit", "stagnated",
                                "breakdown", "indefinite",      "non_finite"};
  return names.at(static_cast<std::size_t>(status));
}

namespace detail {

using passes::Halt;

Judge::Judge(const SolveOptions& options, double epsilon, std::int64_t rows)
    : epsilon_(epsilon),
      tolerance_(options.tolerance.value_or(
          epsilon > std::numeric_limits<double>::epsilon() ? 1e-5 : 1e-8)),
      iterations_left_(options.max_iterations.value_or(10 * rows)),
      rule_(options.rule) {
  if (!std::isfinite(tolerance_) || tolerance_ < 0) {
    throw ArgumentError(fmt::format("the tolerance can't be {}", tolerance_));
  }
  if (iterations_left_ < 0) {
    throw ArgumentError(fmt::format("max_iterations can't be {}", iterations_left_));
  }
}

std::optional<SolveStatus> Judge::judge_guess(double residual) {
  best_ = residual_ = residual;
  if (!std::isfinite(residual)) return SolveStatus::non_finite;
  if (residual <= tolerance_) return SolveStatus::converged;
  if (iterations_left_ == 0) return SolveStatus::iteration_limit;
  return std::nullopt;
}

std::optional<SolveStatus> Judge::judge_cycle(const Cycle& cycle, double residual) {
  const Halt halt = cycle.halt;
  const bool claimed = halt == Halt::reached_aim;
  const double at_start = std::exchange(residual_, residual);
  iterations_left_ -= cycle.iterations;
  if (!std::isfinite(residual)) return SolveStatus::non_finite;
  if (residual <= tolerance_) return SolveStatus::converged;
  if (claimed && rule_ == StoppingRule::estimate && !voids_estimate(cycle)) {
    return SolveStatus::converged;
  }
  if (halt == Halt::non_finite) return SolveStatus::non_finite;
  if (halt == Halt::indefinite) return SolveStatus::indefinite;
  if (halt == Halt::breakdown && cycle.iterations == 0) return SolveStatus::breakdown;
  if (iterations_left_ == 0) return SolveStatus::iteration_limit;

  // After a false claim, a small gain is the noise of rounding. A whole GMRES cycle may gain very
  // little and still get there.
  const double least_gain = claimed ? 0.1 : 1e-6;
  estimate_has_misled_ = estimate_has_misled_ || claimed;
  // BiCGSTAB may leap far above its best, and need several good cycles to get back.
  const bool recovering = residual < 0.1 * at_start;
  if (residual < (1 - least_gain) * best_) {
    futile_cycles_ = 0;
  } else if (!recovering) {
    ++futile_cycles_;
  }
  best_ = std::min(best_, residual);
  if (futile_cycles_ < 3) return std::nullopt;
  return halt == Halt::breakdown ? SolveStatus::breakdown : SolveStatus::stagnated;
}

bool Judge::voids_estimate(const Cycle& cycle) const {
  // x keeps rounding errors in proportion to the highest residual, and the estimate doesn't.
  constexpr double highest_trusted = 1e3;
  return cycle.halt == Halt::breakdown ||
         (rule_ == StoppingRule::estimate && cycle.highest_residual > highest_trusted);
}

double Judge::aim() const {
  if (rule_ == StoppingRule::estimate) return tolerance_;
  // An estimate falls on long after the true residual has stopped, so a cycle is only trusted so
  // far. Once it has been wrong, it is trusted less, and must leave a margin.
  return estimate_has_misled_ ? std::max(tolerance_ / 2, std::sqrt(epsilon_) * residual_)
                              : std::max(tolerance_, epsilon_ * residual_);
}

}  // namespace detail
}  // namespace tamis
