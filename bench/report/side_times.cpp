#include "bench/report/side_times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

namespace tamis::bench::report {
namespace {

std::vector<Column> times_on(bool on_gpu, const Run& run) {
  std::vector<Column> columns;
  for (std::size_t i = 0; i < run.results.size(); ++i) {
    for (const Measurement& m : run.results[i].measurements) {
      if (m.on_gpu != on_gpu || m.status == Status::skipped || !run.results[i].matrix.loaded())
        continue;
      auto column = std::ranges::find(columns, m.kernel, &Column::name);
      if (column == columns.end()) {
        column = columns.insert(column, {m.kernel, std::vector(run.results.size(), unmeasured)});
      }
      if (m.status == Status::ok) column->values[i] = trusted_us(m, run.results[i]);
    }
  }
  return columns;
}

SideTimes side_times_on(bool on_gpu, const Run& run) {
  SideTimes timed{.on_gpu = on_gpu, .baseline = {"", std::vector(run.results.size(), unmeasured)}};
  auto& [side, kernels, paths, baseline] = timed;
  for (const Column& column : times_on(on_gpu, run)) {
    if (is_cusparse(column.name)) {
      paths.push_back(column);
    } else if (column.name == "eigen") {
      baseline = column;
    } else {
      const bool is_plan = column.name == "auto" || column.name == "cpu";
      kernels.insert(is_plan ? kernels.begin() : kernels.end(), column);
    }
  }
  if (paths.size() == 1) {
    baseline = paths.front();
    paths.clear();
  } else if (!paths.empty()) {
    baseline = {"best cuSPARSE"};
    for (const Result& r : run.results)
      baseline.values.push_back(trusted_us(fastest_cusparse(r), r));
  } else if (!timed.has_baseline() && kernels.size() > 1) {
    baseline = kernels.back();
    kernels.pop_back();
  }
  return timed;
}

}  // namespace

Ratios ratios_of(const Column& column) {
  Ratios ratios;
  for (const double value : column.values) ratios.add(value);
  return ratios;
}

Column quotient(const Column& dividend, Column divisor) {
  std::ranges::transform(dividend.values, divisor.values, divisor.values.begin(), std::divides{});
  return divisor;
}

Column SideTimes::speed_up(const Column& kernel) const { return quotient(baseline, kernel); }

std::vector<Column> SideTimes::all() const {
  std::vector<Column> columns = kernels;
  if (has_baseline()) columns.push_back(baseline);
  columns.insert(columns.end(), paths.begin(), paths.end());
  return columns;
}

std::vector<Column> SideTimes::lead_and_baseline() const {
  std::vector<Column> columns;
  if (!kernels.empty()) columns.push_back(kernels.front());
  if (has_baseline()) columns.push_back(baseline);
  return columns;
}

RunView::RunView(const Run& viewed) : run(viewed), labels(matrix_labels(run.results)) {
  for (const bool on_gpu : {true, false}) {
    SideTimes timed = side_times_on(on_gpu, run);
    if (!timed.lead_and_baseline().empty()) sides.push_back(std::move(timed));
  }
}

std::vector<SharedMatrix> line_up(std::span<const RunView> views) {
  std::vector<SharedMatrix> all;
  std::multimap<std::string, std::size_t> by_identity;
  for (std::size_t run = 0; run < views.size(); ++run) {
    for (std::size_t i = 0; i < views[run].labels.size(); ++i) {
      const Matrix& matrix = views[run].run.results[i].matrix;
      if (!matrix.loaded() && !views[run].run.results[i].passed()) continue;
      const auto identity =
          fmt::format("{} {} {} {}", matrix.rows, matrix.cols, matrix.nnz, matrix.name);
      auto [known, end] = by_identity.equal_range(identity);
      while (known != end && all[known->second].places[run]) ++known;
      if (known == end) {
        known = by_identity.emplace(identity, all.size());
        all.push_back(
            {views[run].labels[i], &matrix, std::vector<std::optional<std::size_t>>(views.size())});
      }
      SharedMatrix& shared = all[known->second];
      shared.places[run] = i;
      if (shared.matrix->structure.empty()) shared.matrix = &matrix;
    }
  }
  return all;
}

}  // namespace tamis::bench::report
