// The page's tables of machines, kernels and times.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/report/sections.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench::report {
namespace {

Cell count_or_blank(std::int64_t count) { return count > 0 ? count_cell(count) : Cell{}; }

Cell run_cell(const RunView& view, std::span<const RunView> views) {
  return text_cell(views.size() > 1 ? view.run.name : "");
}

const Measurement* find_kernel(const Result& result, const std::string& kernel) {
  const auto m = std::ranges::find(result.measurements, kernel, &Measurement::kernel);
  return m == result.measurements.end() ? nullptr : &*m;
}

std::vector<Cell> kernel_row(const RunView& view, const SideTimes& timed, const Column& kernel) {
  std::int64_t fastest = 0;
  std::int64_t skipped = 0;
  std::int64_t failed = 0;
  Ratios gflops;
  Ratios bytes;
  Ratios setup;
  for (const Result& result : view.run.results) {
    const Measurement* m = find_kernel(result, kernel.name);
    if (m == nullptr || !doubt(*m, result).empty()) continue;
    fastest += m == &(timed.on_gpu ? fastest_on_gpu(result) : fastest_on_cpu(result));
    skipped += m->status == Status::skipped;
    failed += m->failed();
    const Figures figures = figures_of(*m, result);
    gflops.add(figures.gflops);
    bytes.add(figures.bytes_per_entry);
    setup.add(m->setup_us / m->median_us);
  }
  const Ratios speed_up = ratios_of(timed.speed_up(kernel));
  return {text_cell(kernel.name),
          text_cell(timed.side()),
          count_cell(ratios_of(kernel).count()),
          count_or_blank(skipped),
          count_or_blank(failed),
          count_cell(fastest),
          ratio_cell(speed_up.geometric_mean()),
          number_cell(speed_up.minimum()),
          number_cell(speed_up.maximum()),
          number_cell(gflops.geometric_mean()),
          number_cell(bytes.geometric_mean()),
          number_cell(setup.geometric_mean())};
}

/// The kernels that were skipped on every matrix, with their first reasons.
std::string never_run(const Run& run) {
  std::set<std::string> tried;
  for (const Result& result : run.results) {
    for (const Measurement& m : result.measurements) {
      if (m.status != Status::skipped && result.matrix.loaded()) tried.insert(m.kernel);
    }
  }
  Result firsts;
  for (const Result& result : run.results) {
    for (const Measurement& m : result.measurements) {
      if (m.status == Status::skipped && tried.insert(m.kernel).second)
        firsts.measurements.push_back(m);
    }
  }
  std::string html;
  for (const auto& [status, kernels, reason] : missing_times(firsts)) {
    html += element("p", fmt::format("Always skipped: {} ({}).", kernels, reason));
  }
  return html;
}

Cell speed_up_cell(const Result& result, const std::string& kernel, double baseline_us) {
  const Measurement* m = find_kernel(result, kernel);
  if (m == nullptr) return {};
  if (const std::string why = doubt(*m, result); !why.empty()) {
    return {"?", unmeasured, fmt::format(R"( class="skipped" title="In doubt: {}")", escape(why))};
  }
  if (m->status == Status::ok)
    return ratio_cell(baseline_us / m->median_us, text::rounded(m->median_us) + " µs");
  return {m->failed() ? to_string(m->status) : "–", unmeasured,
          fmt::format(R"( class="{}" title="{}")", m->failed() ? "failed" : "skipped",
                      escape(m->reason))};
}

}  // namespace

std::string headline_table(Captions& captions, std::span<const RunView> views) {
  Table table{"",
              {"<Run", "<Kernel", "<Baseline", "<Device", "Matrices", "Faster on", "Speed-up",
               "Least", "Most"}};
  for (const RunView& view : views) {
    for (const SideTimes& timed : view.sides) {
      if (timed.lead_and_baseline().size() < 2) continue;
      const Ratios speed_up = ratios_of(timed.speed_up(timed.kernels.front()));
      const Machine& machine = view.run.machine;
      table.rows.push_back({run_cell(view, views), text_cell(timed.kernels.front().name),
                            text_cell(timed.baseline.name),
                            text_cell(timed.on_gpu ? machine.gpu : machine.cpu)});
      add_ratio_cells(table.rows.back(), speed_up);
    }
  }
  const bool has_paths = std::ranges::any_of(views, [](const RunView& view) {
    return !view.sides.empty() && !view.sides.front().paths.empty();
  });
  return captions.table(
      table, fmt::format(
                 "Speed-up over the baseline: the geometric mean over the matrices on which both "
                 "were timed.{}",
                 has_paths ? " “Best cuSPARSE” is the fastest of its paths for each matrix." : ""));
}

std::string machine_table(Captions& captions, std::span<const RunView> views) {
  Table table{"tight",
              {"<Run", "<Precision", "<GPU", "GB/s", "<CPU", "Threads", "GB/s", "<Tamis", "<CUDA",
               "<Driver", "<cuSPARSE", "<Eigen", "<Compiler"}};
  for (const RunView& view : views) {
    const Machine& m = view.run.machine;
    table.rows.push_back({run_cell(view, views), text_cell(view.run.precision), text_cell(m.gpu),
                          number_cell(m.gpu_copy_gb_s), text_cell(m.cpu), count_or_blank(m.threads),
                          number_cell(m.cpu_copy_gb_s)});
    for (const std::string& version : {m.tamis_version, m.cuda_version, m.driver_version,
                                       m.cusparse_version, m.eigen_version, m.compiler_version}) {
      table.rows.back().push_back(text_cell(version));
    }
  }
  return captions.table(table,
                        "Hardware and versions. GB/s is the roofline: the measured speed of a "
                        "large copy, in bytes read and written.");
}

std::string kernel_table(Captions& captions, const RunView& view) {
  Table table{"sortable",
              {"<Kernel", "<On", "Timed", "Skipped", "Failed", "Fastest on", "Speed-up", "Least",
               "Most", "GFLOP/s", "Bytes an entry", "Set-up"}};
  for (const SideTimes& timed : view.sides) {
    for (const Column& kernel : timed.all()) {
      if (!timed.paths.empty() && kernel.name == timed.baseline.name) continue;
      table.rows.push_back(kernel_row(view, timed, kernel));
    }
  }
  return captions.table(
             table,
             "Each kernel, over the matrices on which it was timed. Speed-up is over the baseline "
             "on the same device. Set-up is the time to prepare the kernel, divided by the time of "
             "one product. Speed-up, GFLOP/s, bytes and set-up are geometric means.") +
         never_run(view.run);
}

std::string speed_up_table(Captions& captions, const RunView& view, const SideTimes& timed) {
  const std::vector<Column> lead_and_baseline = timed.lead_and_baseline();
  std::vector<Column> kernels = timed.kernels;
  kernels.insert(kernels.end(), timed.paths.begin(), timed.paths.end());
  if (!timed.has_baseline()) kernels.clear();

  const bool dense = kernels.size() > 6;
  Table table{dense ? "sortable long dense" : "sortable long", {"<Matrix", "Entries"}};
  for (const Column& kernel : lead_and_baseline) table.headings.push_back(kernel.name + ", µs");
  for (const Column& kernel : kernels)
    table.headings.push_back(kernel.name + (dense ? "" : ", speed-up"));
  for (std::size_t i = 0; i < view.labels.size(); ++i) {
    const Result& result = view.run.results[i];
    if (!result.matrix.loaded() && !result.passed()) continue;  // It is among the failures.
    std::vector<Cell> row = {text_cell(view.labels[i]),
                             result.matrix.loaded() ? count_cell(result.matrix.nnz) : Cell{}};
    for (const Column& kernel : lead_and_baseline) row.push_back(number_cell(kernel.values[i]));
    for (const Column& kernel : kernels) {
      row.push_back(speed_up_cell(result, kernel.name, timed.baseline.values[i]));
    }
    table.rows.push_back(std::move(row));
  }
  const std::string ratios =
      fmt::format(", then each kernel's speed-up over {}{}", timed.baseline.name,
                  kernels.size() > 1 ? ", or a dash if it was skipped" : "");
  return captions.table(table, fmt::format("The median time of a product on the {}{}.",
                                           timed.side(), kernels.empty() ? "" : ratios));
}

std::string failure_table(Captions& captions, const RunView& view) {
  Table table{"sortable long prose", {"<Matrix", "<Status", "<Kernels", "<Reason"}};
  for (std::size_t i = 0; i < view.labels.size(); ++i) {
    for (const MissingTimes& missing : missing_times(view.run.results[i])) {
      if (missing.status == Status::skipped) continue;
      table.rows.push_back({text_cell(view.labels[i]), text_cell(missing.label()),
                            text_cell(missing.kernels), text_cell(missing.reason)});
    }
  }
  return captions.table(table,
                        "What failed, and the times that are in doubt, most likely because other "
                        "work disturbed them. None of this counts in a plot or a mean.");
}

}  // namespace tamis::bench::report
