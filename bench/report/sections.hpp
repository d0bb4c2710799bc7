// The page's charts and tables, with their captions. Each is empty if the runs lack what it shows.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/report/markup.hpp"
#include "bench/report/side_times.hpp"

namespace tamis::bench::report {

/// Speed-ups for each matrix: a row each if they are few, else ranked by the first column. The
/// `faint` ones share an entry of the legend. `note` goes under the chart.
std::string ratio_figure(Captions& captions, const std::vector<std::string>& labels,
                         const std::vector<Column>& columns, const std::vector<Column>& faint,
                         const std::string& baseline, const std::string& note, std::string caption);

std::string speed_up_figure(Captions& captions, const RunView& view, const SideTimes& timed);
std::string throughput_figures(Captions& captions, const RunView& view);
std::string crossover_figures(Captions& captions, const RunView& view);
std::string profile_figure(Captions& captions, const RunView& view, const SideTimes& timed);

struct Crossover {
  double entries;           ///< Of the smallest matrix on the GPU's side; infinite if there is none
  std::int64_t exceptions;  ///< Matrices that are faster on the other side than their size says
};

/// The split by size that the fewest matrices contradict, from (entries, CPU time / GPU time).
Crossover find_crossover(std::vector<std::pair<double, double>> gains);

std::string headline_table(Captions& captions, std::span<const RunView> views);
std::string machine_table(Captions& captions, std::span<const RunView> views);
std::string kernel_table(Captions& captions, const RunView& view);
std::string speed_up_table(Captions& captions, const RunView& view, const SideTimes& timed);
std::string failure_table(Captions& captions, const RunView& view);
std::string matrix_table(Captions& captions, std::span<const RunView> views);

/// Charts and tables of each later run's speed against the first's, kernel by kernel.
std::string comparison(Captions& captions, std::span<const RunView> views);

}  // namespace tamis::bench::report
