// Several runs, side by side.
#include <fmt/format.h>

#include <set>

#include "bench/report/sections.hpp"

namespace tamis::bench::report {
namespace {

struct Comparison {
  std::span<const RunView> views;
  std::vector<SharedMatrix> matrices = line_up(views);

  std::string name(std::size_t run) const { return "“" + views[run].run.name + "”"; }

  /// A kernel's times in one run, lined up with the others'.
  Column times(std::size_t run, const std::string& kernel) const {
    Column column{kernel, std::vector(matrices.size(), unmeasured)};
    for (const SideTimes& timed : views[run].sides) {
      for (const Column& found : timed.all()) {
        for (std::size_t i = 0; found.name == kernel && i < matrices.size(); ++i) {
          if (const auto place = matrices[i].places[run]) column.values[i] = found.values[*place];
        }
      }
    }
    return column;
  }

  /// The kernels that a name stands for in one run, if it is the best of several.
  std::set<std::string> paths_of(std::size_t run, const std::string& kernel) const {
    std::set<std::string> names;
    for (const SideTimes& timed : views[run].sides) {
      if (timed.baseline.name != kernel) continue;
      for (const Column& path : timed.paths) names.insert(path.name);
    }
    return names;
  }

  Column speed_up(std::size_t run, const std::string& kernel) const {
    if (paths_of(0, kernel) != paths_of(run, kernel))
      return {kernel, std::vector(matrices.size(), unmeasured)};
    return quotient(times(0, kernel), times(run, kernel));
  }
};

std::string chart_of(Captions& captions, const Comparison& compared, std::size_t run) {
  std::vector<std::string> labels;
  labels.reserve(compared.matrices.size());
  for (const SharedMatrix& matrix : compared.matrices) labels.push_back(matrix.label);
  std::vector<Column> columns;
  for (const SideTimes& timed : compared.views[run].sides) {
    for (const Column& kernel : timed.lead_and_baseline()) {
      const Column column = compared.speed_up(run, kernel.name);
      if (!ratios_of(column).empty()) columns.push_back(column);
    }
  }
  const std::string first = compared.name(0);
  const std::string later = compared.name(run);
  if (columns.empty()) {
    return element(
        "p", fmt::format("{} and {} timed no leading kernel on the same matrix.", later, first));
  }
  return ratio_figure(
      captions, labels, columns, {}, first, "run " + later,
      fmt::format("How much faster each kernel is in {} than the same kernel in {}.", later,
                  first));
}

std::string by_kernel(Captions& captions, const Comparison& compared) {
  Table table{"sortable",
              {"<Run", "<Kernel", "Matrices", "Faster on", "Speed-up", "Least", "Most"}};
  for (std::size_t run = 1; run < compared.views.size(); ++run) {
    for (const SideTimes& timed : compared.views[run].sides) {
      for (const Column& kernel : timed.all()) {
        const Ratios ratios = ratios_of(compared.speed_up(run, kernel.name));
        if (ratios.empty()) continue;
        table.rows.push_back({text_cell(compared.views[run].run.name), text_cell(kernel.name)});
        add_ratio_cells(table.rows.back(), ratios);
      }
    }
  }
  return captions.table(table,
                        fmt::format("Each kernel's speed-up over itself in {}: the geometric mean "
                                    "over the matrices on which both runs timed it.",
                                    compared.name(0)));
}

std::string by_matrix(Captions& captions, const Comparison& compared) {
  Table table{"sortable long", {"<Matrix"}};
  for (const SharedMatrix& matrix : compared.matrices)
    table.rows.push_back({text_cell(matrix.label)});
  const auto add = [&](std::string heading, const Column& column, bool is_ratio) {
    table.headings.push_back(std::move(heading));
    for (std::size_t i = 0; i < column.values.size(); ++i) {
      table.rows[i].push_back(is_ratio ? ratio_cell(column.values[i])
                                       : number_cell(column.values[i]));
    }
  };
  for (const SideTimes& timed : compared.views[0].sides) {
    const std::string kernel = timed.lead_and_baseline().front().name;
    for (std::size_t run = 0; run < compared.views.size(); ++run) {
      add(fmt::format("{} in {}, µs", kernel, compared.name(run)), compared.times(run, kernel),
          false);
      if (run > 0) add("Speed-up", compared.speed_up(run, kernel), true);
    }
  }
  return captions.table(
      table, "The median time of a product in each run, and the speed-up over the first.");
}

}  // namespace

std::string comparison(Captions& captions, std::span<const RunView> views) {
  const Comparison compared{views};
  std::string html;
  for (std::size_t run = 1; run < views.size(); ++run) html += chart_of(captions, compared, run);
  html += by_kernel(captions, compared);
  return html + by_matrix(captions, compared);
}

}  // namespace tamis::bench::report
