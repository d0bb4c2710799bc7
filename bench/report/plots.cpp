// The page's charts.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "bench/report/chart.hpp"
#include "bench/report/sections.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench::report {
namespace {

constexpr std::size_t most_rows = 40;
constexpr double plot_height = 290;
constexpr double infinity = std::numeric_limits<double>::infinity();

bool plottable(double value) { return std::isfinite(value) && value > 0; }

/// So that a chart still says where it was measured once it has left the page.
std::string setting(const Run& run, bool on_gpu) {
  const Machine& machine = run.machine;
  std::string text = on_gpu ? machine.gpu : machine.cpu;
  const auto add = [&](const std::string& fact) { text += text.empty() ? fact : ", " + fact; };
  if (on_gpu && !machine.cusparse_version.empty()) add("cuSPARSE " + machine.cusparse_version);
  if (!on_gpu && machine.threads > 0) add(text::counted(machine.threads, "thread", "threads"));
  add(run.precision);
  return text;
}

/// The matrices that have any figure: as they came if they are few, else best first.
std::vector<std::size_t> order_of(const std::vector<Column>& columns,
                                  const std::vector<Column>& faint, std::size_t matrices) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < matrices; ++i) {
    const auto has_it = [&](const Column& column) { return plottable(column.values[i]); };
    if (std::ranges::any_of(columns, has_it) || std::ranges::any_of(faint, has_it))
      order.push_back(i);
  }
  if (order.size() <= most_rows) return order;
  const std::vector<double>& first = (columns.empty() ? faint : columns).front().values;
  std::ranges::sort(order, {}, [&](auto i) { return std::pair(-std::fmax(first[i], 0), i); });
  return order;
}

Series against_entries(const RunView& view, std::string name, const Style& look,
                       const std::function<double(std::size_t matrix)>& figure) {
  Series series{std::move(name), look};
  for (std::size_t i = 0; i < view.labels.size(); ++i) {
    const auto entries = static_cast<double>(view.run.results[i].matrix.nnz);
    if (const double y = figure(i); plottable(entries) && plottable(y)) {
      series.points.push_back(
          {entries, y, fmt::format("{}: {}", view.labels[i], text::rounded(y))});
    }
  }
  return series;
}

/// Both axes are logarithmic, and take in the rules.
std::string scatter_figure(Captions& captions, const char* y_title, std::vector<Series> series,
                           std::vector<Rule> rules, const std::string& caption) {
  std::erase_if(series, [](const Series& s) { return s.points.empty(); });
  std::erase_if(rules, [](const Rule& rule) { return !plottable(rule.value); });
  if (series.empty()) return "";
  Ratios xs;
  Ratios ys;
  for (const Rule& rule : rules) (rule.upright ? xs : ys).add(rule.value);
  for (const Series& s : series) {
    for (const Point& point : s.points) {
      xs.add(point.x);
      ys.add(point.y);
    }
  }
  return captions.figure(draw({Chart::half_width, plot_height, log_axis("Entries", xs),
                               log_axis(y_title, ys), std::move(series), std::move(rules)}),
                         caption);
}

std::string crossover_text(const Series& gains) {
  std::vector<std::pair<double, double>> pairs;
  pairs.reserve(gains.points.size());
  for (const Point& point : gains.points) pairs.emplace_back(point.x, point.y);
  const auto [entries, exceptions] = find_crossover(pairs);
  const std::string save =
      exceptions == 0 ? "" : ", with " + text::counted(exceptions, "exception", "exceptions");
  const std::string always = pairs.size() > 1 ? " at every size here" + save : "";
  if (entries == infinity) return "the CPU wins" + always;
  if (entries == std::ranges::min(pairs).first) return "the GPU wins" + always;
  return fmt::format("the GPU wins from {} entries{}", text::grouped(std::llround(entries)), save);
}

}  // namespace

std::string ratio_figure(Captions& captions, const std::vector<std::string>& labels,
                         const std::vector<Column>& columns, const std::vector<Column>& faint,
                         const std::string& baseline, const std::string& note,
                         std::string caption) {
  const std::vector<std::size_t> order = order_of(columns, faint, labels.size());
  if (order.empty()) return "";
  const bool in_rows = order.size() <= most_rows;

  Ratios all;
  const auto add_points = [&](Series& series, const Column& column, double shift) {
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
      const double ratio = all.add(column.values[order[rank]]);
      if (!plottable(ratio)) continue;
      const auto place = static_cast<double>(rank + 1);
      const auto tooltip =
          fmt::format("{}, {}: {}", labels[order[rank]], column.name, factor(ratio));
      series.points.push_back(in_rows ? Point{ratio, place + shift, tooltip}
                                      : Point{place, ratio, tooltip});
    }
  };
  std::vector<Series> series;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    using enum Series::Form;
    const auto form = k == 0 ? (in_rows ? bars_from_one : dots) : (in_rows ? dots : faint_dots);
    series.push_back({columns[k].name, style(k == 0 ? 0 : k + 1), form});
    // Near ties would hide each other on one line.
    add_points(series.back(), columns[k], k == 0 ? 0 : 0.25 * (static_cast<double>(k % 3) - 1));
  }
  if (!faint.empty() && (in_rows || columns.empty())) {
    series.push_back({"each cuSPARSE path", faint_style()});
    for (const Column& column : faint) add_points(series.back(), column, 0);
  }

  // One hopeless kernel must not squeeze the others into a corner.
  const double floor = std::fmin(1.0 / 8, columns.empty() ? 1 : ratios_of(columns[0]).minimum());
  Axis ratios =
      ratio_axis("Speed-up over " + baseline,
                 std::clamp(all.minimum(), floor, 0.8) / (all.minimum() < floor ? 1.2 : 1.1),
                 std::max(all.maximum(), 1.5) * 1.1);
  if (all.minimum() < ratios.low) caption += " Hollow marks lie beyond the scale.";
  if (!in_rows) {
    const Axis ranks =
        rank_axis(fmt::format("Matrices, ranked by {} ({})", series[0].name, note), order.size());
    return captions.figure(draw({Chart::full_width, 380, ranks, ratios, series, {{false, 1}}}),
                           caption);
  }

  ratios.title += fmt::format(" ({})", note);
  std::vector<std::string> names;
  std::vector<Tick> firsts;
  for (const std::size_t i : order) {
    names.push_back(labels[i]);
    if (columns.empty()) continue;
    firsts.push_back({static_cast<double>(names.size()), factor(columns[0].values[i])});
  }
  const double height = static_cast<double>(names.size()) * (names.size() <= 12 ? 32 : 23);
  return captions.figure(
      draw({Chart::full_width, height, ratios, row_axis(names), series, {{true, 1}}, firsts}),
      caption);
}

std::string speed_up_figure(Captions& captions, const RunView& view, const SideTimes& timed) {
  const std::string& baseline = timed.baseline.name;
  const std::string note = setting(view.run, timed.on_gpu);
  std::string caption = fmt::format("Speed-up of each {} kernel over {}", timed.side(), baseline);
  if (view.labels.size() == 1) {  // Then each kernel can have a row.
    std::vector<std::string> names;
    Column ratios{view.labels[0]};
    for (const Column& kernel : timed.all()) {
      names.push_back(kernel.name);
      ratios.values.push_back(timed.speed_up(kernel).values[0]);
    }
    return ratio_figure(captions, names, {ratios}, {}, baseline, note, caption + '.');
  }

  const auto speed_ups = [&](std::vector<Column> columns) {
    for (Column& column : columns) column = timed.speed_up(column);
    return columns;
  };
  const std::vector<Column> kernels = speed_ups(timed.kernels);
  caption += ", for each matrix.";
  if (const Ratios lead = kernels.empty() ? Ratios{} : ratios_of(kernels[0]); !lead.empty()) {
    caption += fmt::format(" The geometric mean of {} is {}.", kernels[0].name,
                           factor(lead.geometric_mean()));
  }
  return ratio_figure(captions, view.labels, kernels, speed_ups(timed.paths), baseline, note,
                      caption);
}

std::string throughput_figures(Captions& captions, const RunView& view) {
  const Run& run = view.run;
  const int value_bytes = real_bytes(run.precision);
  std::vector<Series> flops;
  std::vector<Series> bytes;
  std::vector<Rule> flop_limits;
  std::vector<Rule> byte_limits;
  for (const SideTimes& timed : view.sides) {
    const double copy = run.machine.copy_gb_s(timed.on_gpu);
    const double limit = 2 * copy / (value_bytes + 4);
    const char* colour = style(flops.size()).colour;
    flop_limits.push_back(
        {false, limit, fmt::format("{} roofline, {}", timed.side(), text::rounded(limit)), colour});
    byte_limits.push_back(
        {false, copy, fmt::format("{} roofline, {}", timed.side(), text::rounded(copy)), colour});
    for (const Column& kernel : timed.lead_and_baseline()) {
      const Style& look = style(flops.size());
      flops.push_back(against_entries(view, kernel.name, look, [&](std::size_t i) {
        return operations(run.results[i].matrix) / kernel.values[i] / 1e3;
      }));
      bytes.push_back(against_entries(view, kernel.name, look, [&](std::size_t i) {
        const Matrix& matrix = run.results[i].matrix;
        const double csr =
            matrix.csr_bytes > 0 ? static_cast<double>(matrix.csr_bytes) : unmeasured;
        return (csr + vector_bytes(matrix)) / kernel.values[i] / 1e3;
      }));
    }
  }
  const std::string first = scatter_figure(
      captions, "GFLOP/s", flops, flop_limits,
      fmt::format("Throughput against size. A roofline is 2 operations for the {} bytes of a real "
                  "CSR entry, at the speed of a copy.",
                  value_bytes + 4));
  return first +
         scatter_figure(
             captions, "Effective GB/s", bytes, byte_limits,
             "The bytes of CSR, x and y over the time, against the speed of a copy. A kernel "
             "passes it if the matrix fits the cache, or is packed smaller than CSR.");
}

Crossover find_crossover(std::vector<std::pair<double, double>> gains) {
  std::ranges::sort(gains);
  const auto gpu_wins = [](const auto& gain) { return gain.second > 1; };
  std::int64_t exceptions = std::ranges::count_if(gains, gpu_wins);
  Crossover best{infinity, exceptions};
  for (std::size_t i = gains.size(); i-- > 0;) {
    exceptions += gpu_wins(gains[i]) ? -1 : 1;
    const bool can_split = i == 0 || gains[i - 1].first < gains[i].first;
    if (can_split && exceptions < best.exceptions) best = {gains[i].first, exceptions};
  }
  return best;
}

std::string crossover_figures(Captions& captions, const RunView& view) {
  std::vector<Series> gains;
  std::vector<Series> repaid;
  for (const bool moving : {false, true}) {
    const char* name = moving ? "x and y cross the bus" : "x and y stay on the GPU";
    const Style& look = style(moving ? 2 : 0);
    gains.push_back(against_entries(view, name, look, [&](std::size_t i) {
      const Result& result = view.run.results[i];
      return trusted_us(fastest_on_cpu(result), result) /
             (trusted_us(fastest_on_gpu(result), result) + (moving ? result.matrix.vectors_us : 0));
    }));
    repaid.push_back(against_entries(view, name, look, [&](std::size_t i) {
      return products_to_repay_gpu(view.run.results[i], moving);
    }));
  }
  if (gains[0].points.empty()) return "";
  std::string caption =
      "The CPU/GPU crossover, between the fastest kernel of each. With x and y on the GPU, " +
      crossover_text(gains[0]) + '.';
  if (!gains[1].points.empty()) {
    caption += " If they cross the bus for every product, " + crossover_text(gains[1]) + '.';
  }
  const std::string first =
      scatter_figure(captions, "CPU time / GPU time", gains, {{false, 1}}, caption);
  return first +
         scatter_figure(captions, "Products to break even", repaid, {},
                        "The products after which the GPU has repaid the upload and its set-up. A "
                        "matrix for which it never does has no mark.");
}

std::string profile_figure(Captions& captions, const RunView& view, const SideTimes& timed) {
  std::vector<Column> compared = timed.kernels;
  if (compared.empty()) {
    compared = timed.paths;
  } else if (timed.has_baseline()) {
    compared.insert(compared.begin() + 1, timed.baseline);
  }
  Column best{"", std::vector(view.labels.size(), unmeasured)};
  for (const Column& kernel : compared) {
    std::ranges::transform(best.values, kernel.values, best.values.begin(),
                           [](double a, double b) { return std::fmin(a, b); });
  }
  // A time in doubt would count as a loss, and may have been the best.
  for (std::size_t i = 0; i < best.values.size(); ++i) {
    const Result& result = view.run.results[i];
    const auto is_doubtful_entrant = [&](const Measurement& m) {
      const bool entered = std::ranges::count(compared, m.kernel, &Column::name) > 0 ||
                           (timed.on_gpu && &m == &fastest_cusparse(result));
      return entered && !doubt(m, result).empty();
    };
    if (std::ranges::any_of(result.measurements, is_doubtful_entrant)) best.values[i] = unmeasured;
  }
  const std::int64_t matrices = ratios_of(best).count();
  if (compared.size() < 2 || matrices == 0) return "";

  std::vector<Series> series;
  double slowest = 2;
  for (const auto& [name, times] : compared) {
    std::vector<double> slowdowns;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (const double slowdown = times[i] / best.values[i]; plottable(slowdown))
        slowdowns.push_back(slowdown);
    }
    std::ranges::sort(slowdowns);
    series.push_back({name, style(series.size()), Series::Form::steps});
    for (std::size_t i = 0; i < slowdowns.size(); ++i) {
      series.back().points.push_back({slowdowns[i], static_cast<double>(i + 1) / matrices});
      slowest = std::max(slowest, slowdowns[i]);
    }
  }
  return captions.figure(
      draw({Chart::half_width, plot_height,
            ratio_axis("Time over the fastest kernel's", 1, std::min(1.05 * slowest, 8.0)),
            share_axis("Share of matrices"), series}),
      fmt::format("Performance profile on the {}, over {}: the share on which a kernel is within a "
                  "factor of the fastest. One that was skipped or failed is within none.",
                  timed.side(), text::counted(matrices, "matrix", "matrices")));
}

}  // namespace tamis::bench::report
