#include "src/cli/solve_report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/text.hpp"
#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"

namespace tamis::cli {
namespace {

std::string as_text(const Attempt& attempt, const std::string& rhs, const std::string& place) {
  return fmt::format(
      "Runs on         {}\n"
      "Method          {} ({})\n"
      "Preconditioner  {} ({})\n"
      "b               {}\n"
      "Status          {}\n"
      "Iterations      {}, in {}\n"
      "Residual        {:.3e}\n",
      place, attempt.method, attempt.method_reason, attempt.preconditioner,
      attempt.preconditioner_reason, bench::printable(rhs), to_string(attempt.result.status),
      bench::grouped(attempt.result.iterations), bench::duration(1e6 * attempt.seconds),
      attempt.result.residual);
}

nlohmann::ordered_json as_json(const Attempt& attempt, const std::string& rhs, bool on_gpu) {
  return {{"status", to_string(attempt.result.status)},
          {"iterations", attempt.result.iterations},
          {"residual", attempt.result.residual},
          {"method", attempt.method},
          {"method_reason", attempt.method_reason},
          {"preconditioner", attempt.preconditioner},
          {"rhs", bench::printable(rhs)},
          {"runs_on", on_gpu ? "gpu" : "cpu"},
          {"seconds", attempt.seconds}};
}

}  // namespace

void SolveReport::print(bool json) const {
  if (json) {
    auto object = as_json(attempt, rhs, !why_cpu);
    for (const Figure& figure : figures) {
      object[figure.key] = figure.value;
      if (const auto whole = std::llround(figure.value); object[figure.key] == whole)
        object[figure.key] = whole;
    }
    return cli::print(object.dump(2) + '\n');
  }
  std::string text = as_text(attempt, rhs, place_of_work(why_cpu));
  for (const Figure& figure : figures) text += fmt::format("{:16}{}\n", figure.label, figure.text);
  cli::print(text);
}

void SolveReport::require_convergence() const {
  if (attempt.result.converged()) return;
  throw Error("the solve didn't converge: " + attempt.result.message());
}

}  // namespace tamis::cli
