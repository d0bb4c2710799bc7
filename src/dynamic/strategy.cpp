#include "src/dynamic/strategy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tamis::dynamic {
namespace {

using Names = std::vector<std::string>;

void require_among(const char* what, const std::string& name, const Names& names) {
  if (name.empty() || std::ranges::find(names, name) != names.end()) return;
  throw ArgumentError(
      fmt::format("there is no {} '{}'; choose from {}", what, name, fmt::join(names, ", ")));
}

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

void check(const SolveChoices& choices) {
  require_among("method", choices.method, {"cg", "bicgstab", "gmres"});
  require_among("preconditioner", choices.preconditioner,
                {"jacobi", "block-jacobi", "chebyshev", "none"});
  if (choices.restart && !choices.method.empty() && choices.method != "gmres") {
    throw ArgumentError("a restart length applies only to gmres, not to " + choices.method);
  }
  if (choices.block_rows && choices.preconditioner != "block-jacobi") {
    throw ArgumentError("a block size applies only to the preconditioner block-jacobi");
  }
  if (choices.restart && *choices.restart < 1) {
    throw ArgumentError(fmt::format("GMRES can't restart every {} iterations", *choices.restart));
  }
}

Strategy::Strategy(const SystemFacts& facts, const SolveChoices& choices)
    : gmres_{choices.restart.value_or(Gmres{}.restart)}, patience_(patience_for(facts)) {
  const std::string symmetric = facts.complex ? "Hermitian" : "symmetric";
  Names methods{"bicgstab", "gmres"};
  if (!choices.method.empty()) {
    methods = {choices.method};
  } else if (!facts.traits.is_hermitian()) {
    method_reason_ = "the matrix isn't " + symmetric;
  } else if (facts.traits.nonpositive_diagonals > 0) {
    method_reason_ = "the diagonal isn't all positive";
  } else {
    methods.insert(methods.begin(), "cg");
    method_reason_ = "the matrix is " + symmetric + ", with a positive diagonal";
  }

  Names preconditioners{"jacobi", "none"};
  if (!choices.preconditioner.empty()) {
    preconditioners = {choices.preconditioner};
  } else if (facts.traits.has_zero_on_diagonal()) {
    preconditioners = {"none"};
    preconditioner_reason_ = fmt::format("the diagonal is zero in row {}, counting from 0",
                                         facts.traits.first_zero_on_diagonal);
  } else {
    preconditioner_reason_ = "the default";
  }
  first_preconditioner_ = preconditioners.front();
  for (const std::string& preconditioner : preconditioners) {
    for (const std::string& method : methods) attempts_.push_back({method, preconditioner});
  }
}

Method Strategy::method_named(const std::string& name) const {
  if (name == "cg") return Cg{};
  if (name == "gmres") return gmres_;
  return Bicgstab{};
}

/// One attempt, which follows `earlier` iterations.
SolveResult Strategy::watch(const System& system, SolveOptions options, std::int64_t earlier,
                            bool is_last) const {
  std::stop_source stop;
  const std::stop_callback pass_on(std::exchange(options.stop, stop.get_token()),
                                   [&] { stop.request_stop(); });
  if (options.max_iterations) *options.max_iterations -= earlier;

  // A caller's own limit buys more patience, and the last attempt may use it all.
  const std::int64_t patience =
      std::max(patience_, options.max_iterations.value_or(0) / (is_last ? 1 : 2));
  bool stalled = false;
  double mark = INFINITY;
  std::int64_t marked_at = 0;
  options.on_progress = [&, tell = options.on_progress](std::int64_t iterations, double residual) {
    if (tell) tell(earlier + iterations, residual);
    if (residual < 0.9 * mark) {
      mark = residual;
      marked_at = iterations;
    }
    if (iterations - marked_at > patience && stop.request_stop()) stalled = true;
  };
  SolveResult result = system.solve(options);
  if (stalled && result.status == SolveStatus::cancelled) result.status = SolveStatus::stagnated;
  return result;
}

AutomaticResult Strategy::run(const System& system, const SolveOptions& options) {
  AutomaticResult total;
  std::string setbacks = setbacks_;
  std::int64_t iterations = 0;
  std::vector<double> history;
  for (std::size_t i = 0; i < attempts_.size(); ++i) {
    const Attempt attempt = attempts_[i];
    if (std::exchange(prepared_, -1) != i) {
      const Stopwatch setup;
      system.prepare(method_named(attempt.method), attempt.preconditioner);
      total.setup_seconds += setup.seconds();
    }
    prepared_ = i;
    const Stopwatch solving;
    const SolveResult result = watch(system, options, iterations, i + 1 == attempts_.size());
    total.seconds += solving.seconds();
    iterations += result.iterations;
    // An attempt's history opens with the residual that it was handed.
    history.insert(history.end(), result.history.begin() + (history.empty() ? 0 : 1),
                   result.history.end());

    if (i == 0 || is_final(result) || result.residual < total.residual / 2) {
      static_cast<SolveResult&>(total) = result;
      total.method = attempt.method;
      total.preconditioner = attempt.preconditioner;
    }
    total.residual = result.residual;
    total.scaled_residual = result.scaled_residual;
    if (result.converged()) {
      std::rotate(attempts_.begin(), attempts_.begin() + i, attempts_.end());
      prepared_ = 0;
      setbacks_ = setbacks;
    }
    if (is_final(result)) break;
    if (iterations == options.max_iterations && result.status != SolveStatus::non_finite) {
      total.status = result.status;
      total.obstacle = result.obstacle;
      break;
    }
    if (attempts_.size() > 1) {
      setbacks += fmt::format("; {}{} stopped as {}", attempt.method,
                              attempt.preconditioner == first_preconditioner_ ? "" : " alone",
                              to_string(result.status));
    }
  }
  total.iterations = iterations;
  total.history = std::move(history);
  total.method_reason = method_reason_ + setbacks;
  total.preconditioner_reason = total.preconditioner == first_preconditioner_
                                    ? preconditioner_reason_
                                    : "the solve failed with " + first_preconditioner_;
  return total;
}

}  // namespace tamis::dynamic
