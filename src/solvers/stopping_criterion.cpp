#include "src/solvers/stopping_criterion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tamis::detail {
namespace {

/// Rounding is measured by the terms' size times epsilon, which is a few times what it really is.
constexpr double rounding_margin = 8;

void require_tolerance(const char* name, double value) {
  if (!std::isfinite(value) || value < 0)
    throw ArgumentError(fmt::format("the {} can't be {}", name, value));
}

}  // namespace

Norms relative(Norms of, Norms b, double factor) {
  if (!std::isfinite(b.plain)) return {NAN, NAN};
  // Where b has only rows that A lacks, or scaling it overflows, the plain norm must do.
  const bool scales = b.scaled > 0 && std::isfinite(b.scaled);
  return {factor * of.plain / b.plain, scales ? factor * of.scaled / b.scaled : 0};
}

StoppingCriterion::StoppingCriterion(const SolveOptions& options, double epsilon, std::int64_t rows)
    : epsilon_(epsilon),
      tolerance_(options.tolerance.value_or(
          epsilon > std::numeric_limits<double>::epsilon() ? 1e-5 : 1e-8)),
      absolute_(options.absolute_tolerance),
      // Ordinary matrices, with rows of many sizes, reach about 100.
      slack_(std::clamp(1 / std::sqrt(tolerance_), 1.0, 300.0)),
      iterations_left_(options.max_iterations.value_or(10 * rows)),
      rule_(options.rule) {
  require_tolerance("tolerance", tolerance_);
  require_tolerance("absolute tolerance", absolute_);
  if (iterations_left_ < 0) {
    throw ArgumentError(fmt::format("max_iterations can't be {}", iterations_left_));
  }
}

/// Where A x has no cancellation, a residual of 0 is as true as it can be.
double StoppingCriterion::hidden_by(double rounding) const {
  return rounding > 64 * epsilon_ ? rounding / rounding_margin : 0;
}

double StoppingCriterion::error(const Accuracy& x) const {
  if (!std::isfinite(x.residual.plain + x.rounding.plain)) return INFINITY;
  return std::max({x.residual.plain, hidden_by(x.rounding.plain),
                   std::max(x.residual.scaled, hidden_by(x.rounding.scaled)) / slack_});
}

bool StoppingCriterion::needs_rounding(Norms residual, Norms bound) const {
  const double seen = error({residual});
  if (seen <= tolerance_) return error({residual, bound}) > tolerance_;
  return std::isfinite(seen) && 2 * std::max(bound.plain, bound.scaled / slack_) >= seen;
}

bool StoppingCriterion::is_all_rounding(const Accuracy& x) const {
  const double floor = std::max(2 * x.rounding.plain, tolerance_);
  return x.rounding.plain > 0 && x.residual.plain <= floor &&
         x.residual.scaled <=
             std::max(2 * x.rounding.scaled, std::min(slack_ * floor, std::sqrt(floor)));
}

bool StoppingCriterion::accepts(const Cycle& cycle, const Accuracy& x) const {
  if (!std::isfinite(error(x))) return false;
  if (error(x) <= tolerance_) return true;
  if (absolute_ > 0 && std::max(x.residual.plain, hidden_by(x.rounding.plain)) <= absolute_)
    return true;
  // x keeps rounding errors in proportion to the highest residual, and the estimate doesn't.
  const double harmless = std::max(1e3, 1e-3 * tolerance_ / epsilon_);
  if (rule_ != StoppingRule::estimate || cycle.halt != Halt::reached_aim ||
      cycle.highest_residual > harmless)
    return false;
  const double plausible = std::max(100 * tolerance_, std::sqrt(std::sqrt(epsilon_)));
  const double scaled = has_sought_hidden_rows_
                            ? plausible
                            : slack_ * std::max({tolerance_, x.residual.plain, epsilon_});
  return error(x) <= plausible &&
         x.residual.scaled <= std::min(scaled, std::max(plausible, std::sqrt(tolerance_)));
}

bool StoppingCriterion::is_better(const Accuracy& x, const Accuracy& than) const {
  // A residual that rounding could have made is no evidence.
  const auto at_worst = [this](const Accuracy& of) { return error(of) + 4 * of.rounding.plain; };
  return at_worst(x) < at_worst(than);
}

bool StoppingCriterion::is_best(const Accuracy& x) const {
  return is_better(x, best_) && x.residual.plain <= std::max(guess_residual_, tolerance_);
}

std::optional<SolveStatus> StoppingCriterion::judge_guess(const Accuracy& guess) {
  best_ = last_ = guess;
  guess_residual_ = guess.residual.plain;
  if (!std::isfinite(error(guess))) return SolveStatus::non_finite;
  if (accepts({Halt::cycle_over, 0, 0}, guess)) return SolveStatus::converged;
  if (iterations_left_ == 0) return SolveStatus::iteration_limit;
  return std::nullopt;
}

std::optional<SolveStatus> StoppingCriterion::judge_cycle(const Cycle& cycle, const Accuracy& now) {
  const Halt halt = cycle.halt;
  const bool claimed = halt == Halt::reached_aim;
  const bool broke = halt == Halt::breakdown || halt == Halt::singular;
  const bool sought_rows = hides_rows();
  const double before = error(std::exchange(last_, now));
  const double least = error(best_);
  iterations_left_ -= cycle.iterations;
  has_sought_hidden_rows_ = has_sought_hidden_rows_ || sought_rows;
  has_met_null_vector_ = halt == Halt::singular;
  if (accepts(cycle, now)) {
    best_ = now;
    return SolveStatus::converged;
  }
  if (is_best(now)) best_ = now;

  if (!std::isfinite(error(now)) || halt == Halt::non_finite) return SolveStatus::non_finite;
  if (halt == Halt::running) return SolveStatus::cancelled;
  if (halt == Halt::indefinite) return SolveStatus::indefinite;
  if (broke && cycle.iterations == 0) return SolveStatus::breakdown;
  if (iterations_left_ == 0) return SolveStatus::iteration_limit;
  const bool out_of_reach = error(now) > 4 * goal();
  if (!broke && out_of_reach && is_all_rounding(now) && now.residual.plain <= now.rounding.plain) {
    return SolveStatus::stagnated;
  }

  // After a false claim, a small gain is the noise of rounding. A whole GMRES cycle may gain very
  // little and still get there.
  const double least_gain = claimed ? 0.1 : 1e-6;
  estimate_has_misled_ = estimate_has_misled_ || (claimed && !sought_rows && !hides_rows());
  // BiCGSTAB may leap far above its best, and need several good cycles to get back.
  const bool recovering = error(now) < 0.1 * before;
  if (error(best_) < (1 - least_gain) * least) {
    futile_cycles_ = 0;
  } else if (!recovering) {
    ++futile_cycles_;
  }
  if (futile_cycles_ < 3) return std::nullopt;
  return broke ? SolveStatus::breakdown : SolveStatus::stagnated;
}

Obstacle StoppingCriterion::obstacle() const {
  // Past this, x has hardly a digit that the residual vouches for.
  constexpr double usable = 0.1;
  if (is_all_rounding(best_) && error(best_) < usable) return Obstacle::rounding;
  if (best_.residual.plain <= tolerance_ && best_.residual.scaled > slack_ * tolerance_)
    return Obstacle::row_scales;
  // x has grown until rounding in A x is a match for the best residual.
  const bool x_has_blown_up =
      last_.rounding.plain > std::max(error(best_) / rounding_margin, last_.residual.plain / 100);
  return has_met_null_vector_ || x_has_blown_up ? Obstacle::singular : Obstacle::unknown;
}

bool StoppingCriterion::hides_rows() const {
  const double solved = std::max({tolerance_, last_.residual.plain, epsilon_});
  const bool plain_is_done =
      last_.residual.plain <= std::max({tolerance_, 2 * last_.rounding.plain, 4 * epsilon_});
  return plain_is_done &&
         last_.residual.scaled > std::max(slack_ * solved, 2 * last_.rounding.scaled);
}

double StoppingCriterion::negligible() const { return std::max(tolerance_, epsilon_) / 2; }

double StoppingCriterion::reduction() const {
  if (hides_rows()) return std::max(negligible() / last_.residual.scaled, epsilon_);
  const double residual = last_.residual.plain;
  if (!estimate_has_misled_ && residual > goal()) {
    return rule_ == StoppingRule::estimate ? goal() / residual
                                           : std::max(goal() / residual, epsilon_);
  }
  // An estimate falls on long after the true residual has stopped. Once it has been wrong, it is
  // trusted less far, and must leave a margin.
  const double aim = std::max(goal() / 2, last_.rounding.plain / rounding_margin);
  return std::clamp(aim / residual, std::sqrt(epsilon_), 0.5);
}

}  // namespace tamis::detail
