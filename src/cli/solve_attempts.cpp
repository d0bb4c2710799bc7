#include "src/cli/solve_attempts.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "bench/text.hpp"
#include "src/cli/console.hpp"

namespace tamis::cli {
namespace {

using Clock = std::chrono::steady_clock;

Method method_named(const std::string& name, const SolveArguments& arguments) {
  if (name == "cg") return Cg{};
  if (name == "gmres") return Gmres{arguments.restart};
  return Bicgstab{};
}

SolveOptions options_for(const std::string& method, const SolveArguments& arguments) {
  SolveOptions options{.tolerance = arguments.tolerance};
  if (arguments.max_iterations >= 0) options.max_iterations = arguments.max_iterations;
  options.on_progress = [method, shown = Clock::time_point{}](std::int64_t iterations,
                                                              double residual) mutable {
    if (Clock::now() - shown < std::chrono::milliseconds(100)) return;
    shown = Clock::now();
    show_progress(fmt::format("{}: iteration {}, residual {:.2e}", method,
                              bench::grouped(iterations), residual));
  };
  return options;
}

/// Whether another method may do better. The iteration limit is the user's, and CG stagnates only
/// where rounding stops every method.
bool blames_method(const std::string& method, SolveStatus status) {
  if (status == SolveStatus::stagnated) return method != "cg";
  return status != SolveStatus::converged && status != SolveStatus::iteration_limit;
}

}  // namespace

Attempt try_methods(const System& system, const MatrixTraits& traits,
                    const SolveArguments& arguments) {
  Attempt attempt{.preconditioner = arguments.preconditioner, .preconditioner_reason = "as asked"};
  MethodChoice choice{{arguments.method}, "as asked"};
  if (arguments.method.empty()) choice = choose_methods(traits);
  if (attempt.preconditioner.empty()) {
    attempt.preconditioner = traits.has_zero_on_diagonal() ? "none" : "jacobi";
    attempt.preconditioner_reason =
        traits.has_zero_on_diagonal()
            ? fmt::format("the diagonal is zero in row {}, counting from 0",
                          traits.first_zero_on_diagonal)
            : "the default";
  }

  for (const std::string& method : choice.methods) {
    const auto start = Clock::now();
    const SolveResult result = system.solve(method_named(method, arguments), attempt.preconditioner,
                                            options_for(method, arguments));
    if (attempt.method.empty() || result.residual < attempt.result.residual ||
        (std::isnan(attempt.result.residual) && !std::isnan(result.residual))) {
      attempt.method = method;
      attempt.result = result;
      attempt.seconds = std::chrono::duration<double>(Clock::now() - start).count();
      system.keep();
    }
    if (!result.converged() && choice.methods.size() > 1) {
      choice.reason += fmt::format("; {} stopped as {}", method, to_string(result.status));
    }
    if (!blames_method(method, result.status)) break;
  }
  attempt.method_reason = choice.reason;
  return attempt;
}

}  // namespace tamis::cli
