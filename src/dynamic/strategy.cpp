#include "src/dynamic/strategy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/runtime/stopwatch.hpp"

namespace tamis::dynamic {
namespace {

/// How many iterations an attempt may go without progress. A method needs about the square root of
/// the rows to cross a mesh. It may need more than all of them, which only a small matrix is given.
std::int64_t patience_for(const SystemFacts& facts) {
  const auto rows = static_cast<double>(facts.rows);
  const double affordable = 2e9 / static_cast<double>(facts.entries + 1);
  return std::llround(std::max({1000.0, 20 * std::sqrt(rows), std::min(2 * rows, affordable)}));
}

/// Whether no other attempt could do better, or is wanted.
bool is_final(const SolveResult& result) {
  return result.converged() || result.status == SolveStatus::cancelled ||
         result.obstacle == Obstacle::rounding;
}

}  // namespace

Strategy::Strategy(const SystemFacts& facts, const SolveChoices& choices)
    : attempts_(attempts_for(facts, choices)),
      restart_(choices.restart),
      patience_(patience_for(facts)) {}

Method Strategy::method_of(const Attempt& attempt) const {
  return method_named(attempt.method, attempt.preconditioner, restart_);
}

bool Strategy::is_worth_trying(const Attempt& attempt, const std::vector<Setback>& setbacks) const {
  using enum Attempt::When;
  if (attempt.when == (is_indefinite_ ? unless_indefinite : if_indefinite)) return false;
  // A patient attempt repeats a quick one only if that was cut short.
  return attempt.pace > 0 || std::ranges::none_of(setbacks, [&](const Setback& earlier) {
           return !earlier.may_be_retried && earlier.attempt.method == attempt.method &&
                  earlier.attempt.preconditioner == attempt.preconditioner;
         });
}

std::optional<std::string> Strategy::prepare(const System& system, std::size_t index) {
  const Attempt& attempt = attempts_.list[index];
  try {
    if (std::exchange(prepared_, -1) != index) system.prepare(attempt);
  } catch (const Error& error) {
    const bool may_pass = dynamic_cast<const ArgumentError*>(&error) != nullptr ||
                          dynamic_cast<const OutOfMemoryError*>(&error) != nullptr;
    if (!may_pass || attempts_.preconditioner_is_fixed || !attempt.needs_entries()) throw;
    return error.what();
  }
  prepared_ = index;
  return std::nullopt;
}

/// One attempt, which follows `earlier` iterations.
Strategy::Outcome Strategy::watch(const System& system, SolveOptions options, std::int64_t earlier,
                                  std::size_t index) const {
  std::stop_source stop;
  const std::stop_token callers = std::exchange(options.stop, stop.get_token());
  const std::stop_callback pass_on(callers, [&] { stop.request_stop(); });
  if (options.max_iterations) *options.max_iterations -= earlier;

  // A caller's own limit buys more patience, and the last attempt may use it all.
  const bool is_last = index + 1 == attempts_.list.size();
  const std::int64_t patience =
      std::max(patience_, options.max_iterations.value_or(0) / (is_last ? 1 : 2));
  const auto pace = static_cast<double>(attempts_.list[index].pace);
  bool stalled = false;
  bool slow = false;
  double first = 0;
  double mark = INFINITY;
  std::int64_t marked_at = 0;
  options.on_progress = [&, tell = options.on_progress](std::int64_t iterations, double residual) {
    if (tell) tell(earlier + iterations, residual);
    if (first == 0) first = residual;
    if (residual < 0.9 * mark) {
      mark = residual;
      marked_at = iterations;
    }
    if (stalled || slow) return;
    stalled = iterations - marked_at > patience;
    slow = !stalled && pace > 0 &&
           static_cast<double>(iterations) > pace * (1 + std::log10(first / mark));
    if (stalled || slow) stop.request_stop();
  };
  Outcome outcome{system.solve(options)};
  if ((stalled || slow) && outcome.status == SolveStatus::cancelled &&
      !system.on_any(callers.stop_requested())) {
    outcome.status = SolveStatus::stagnated;
    outcome.was_too_slow = slow;
  }
  return outcome;
}

/// A setback explains the choice of method if its preconditioner is the result's.
void Strategy::explain(AutomaticResult& result, const std::vector<Setback>& setbacks) const {
  result.method_reason =
      result.preconditioner == "ilut" ? attempts_.method_reason_with_ilut : attempts_.method_reason;
  result.preconditioner_reason =
      result.preconditioner == first_preconditioner_ ? attempts_.preconditioner_reason : "";
  if (attempts_.list.size() == 1) return;
  for (const auto& [attempt, cause, may_be_retried] : setbacks) {
    const std::string& other = attempt.preconditioner;
    const bool is_same = other == result.preconditioner;
    std::string& reason = is_same ? result.method_reason : result.preconditioner_reason;
    reason += fmt::format("{}{}{} {}", reason.empty() ? "" : "; ", attempt.method,
                          is_same           ? ""
                          : other == "none" ? " alone"
                                            : " with " + other,
                          cause);
  }
}

AutomaticResult Strategy::run(const System& system, const SolveOptions& options) {
  std::vector<Attempt>& list = attempts_.list;
  AutomaticResult total;
  bool has_verdict = false;
  std::int64_t iterations = 0;
  std::vector<double> history;
  std::vector<Setback> setbacks;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const Attempt attempt = list[i];
    if (i > 0 && !is_worth_trying(attempt, setbacks)) continue;
    const detail::Stopwatch setup;
    const std::optional<std::string> refusal = prepare(system, i);
    total.setup_seconds += setup.seconds();
    if (refusal) {
      setbacks.push_back({attempt, "couldn't be set up, as " + *refusal, false});
      continue;
    }
    const detail::Stopwatch solving;
    const Outcome result = watch(system, options, iterations, i);
    total.seconds += solving.seconds();
    iterations += result.iterations;
    // An attempt's history opens with the residual that it was handed.
    history.insert(history.end(), result.history.begin() + (history.empty() ? 0 : 1),
                   result.history.end());

    if (!has_verdict || is_final(result) || result.residual < total.residual / 2) {
      static_cast<SolveResult&>(total) = result;
      total.method = attempt.method;
      total.preconditioner = attempt.preconditioner;
      has_verdict = !result.was_too_slow;
    }
    total.residual = result.residual;
    total.scaled_residual = result.scaled_residual;
    total.normal_residual = result.normal_residual;
    if (result.converged()) {
      std::rotate(list.begin(), list.begin() + i, list.end());
      prepared_ = 0;
    }
    if (is_final(result)) break;
    if (iterations == options.max_iterations && result.status != SolveStatus::non_finite) {
      total.status = result.status;
      total.obstacle = result.obstacle;
      break;
    }
    if (result.status == SolveStatus::indefinite && !attempt.needs_entries()) is_indefinite_ = true;
    setbacks.push_back({attempt,
                        result.was_too_slow
                            ? "was too slow"
                            : fmt::format("stopped as {}", to_string(result.status)),
                        result.was_too_slow});
  }
  setbacks.insert(setbacks.begin(), setbacks_.begin(), setbacks_.end());
  if (total.converged()) setbacks_ = setbacks;
  total.iterations = iterations;
  total.history = std::move(history);
  explain(total, setbacks);
  return total;
}

}  // namespace tamis::dynamic
