#include "src/cli/solve_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/runtime/text.hpp"

namespace tamis::cli {
namespace {

std::string as_text(const AutomaticResult& result, const std::string& rhs,
                    const std::string& place) {
  return fmt::format(
      "Runs on         {}\n"
      "Method          {} ({})\n"
      "Preconditioner  {} ({})\n"
      "b               {}\n"
      "Status          {}\n"
      "Iterations      {}, in {} after {} of set-up\n"
      "Residual        {:.3e}{}\n",
      place, result.method, result.method_reason, result.preconditioner,
      result.preconditioner_reason, text::printable(rhs), to_string(result.status),
      text::grouped(result.iterations), text::duration(1e6 * result.seconds),
      text::duration(1e6 * result.setup_seconds), result.residual,
      result.normal_residual
          ? fmt::format(", and {:.3e} in the normal equations", *result.normal_residual)
          : "");
}

nlohmann::ordered_json as_json(const AutomaticResult& result) {
  nlohmann::ordered_json object{{"status", to_string(result.status)},
                                {"iterations", result.iterations},
                                {"residual", result.residual},
                                {"method", result.method},
                                {"method_reason", result.method_reason},
                                {"preconditioner", result.preconditioner},
                                {"preconditioner_reason", result.preconditioner_reason},
                                {"message", result.message()},
                                {"seconds", result.seconds},
                                {"setup_seconds", result.setup_seconds}};
  if (result.normal_residual) object["normal_residual"] = *result.normal_residual;
  return object;
}

auto worst_of(const std::vector<AutomaticResult>& columns) {
  return std::ranges::max_element(columns, {}, [](const AutomaticResult& result) {
    return std::tuple(result.status == SolveStatus::cancelled, !result.converged(),
                      std::isnan(result.residual) ? INFINITY : result.residual);
  });
}

}  // namespace

AutomaticResult SolveReport::summary() const {
  AutomaticResult all = *worst_of(columns);
  const auto total = [&](auto figure) {
    all.*figure = 0;
    for (const AutomaticResult& column : columns) all.*figure += column.*figure;
  };
  total(&AutomaticResult::iterations);
  total(&AutomaticResult::seconds);
  total(&AutomaticResult::setup_seconds);
  return all;
}

void SolveReport::print(bool json) const {
  if (json) {
    auto object = as_json(summary());
    object["rhs"] = text::printable(rhs);
    object["runs_on"] = why_cpu ? "cpu" : "gpu";
    if (columns.size() > 1) {
      for (const AutomaticResult& column : columns) object["columns"].push_back(as_json(column));
    }
    for (const Figure& figure : figures) {
      object[figure.key] = figure.value;
      if (const auto whole = std::llround(figure.value); object[figure.key] == whole)
        object[figure.key] = whole;
    }
    return cli::print(object.dump(2) + '\n');
  }
  std::string text = as_text(summary(), rhs, place_of_work(why_cpu));
  if (columns.size() > 1) {
    text +=
        fmt::format("Columns         {}, of which {} converged; the residual is the worst\n",
                    columns.size(), std::ranges::count_if(columns, &AutomaticResult::converged));
  }
  for (const Figure& figure : figures) text += fmt::format("{:16}{}\n", figure.label, figure.text);
  cli::print(text);
}

void SolveReport::require_convergence() const {
  const auto worst = worst_of(columns);
  if (worst->converged()) return;
  const std::string which =
      columns.size() > 1 ? fmt::format(" for column {}", worst - columns.begin() + 1) : "";
  throw Error(fmt::format("the solve didn't converge{}: {}", which, worst->message()));
}

}  // namespace tamis::cli
