// The ranges and ticks of a chart's axes.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/summary/figures.hpp"

namespace tamis::bench::report {

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  std::string title;
  double low;
  double high;
  bool logarithmic;
  std::vector<Tick> ticks{};

  /// From 0 at `low` to 1 at `high`. A value beyond them lands on the end.
  double place(double value) const;
};

/// Logarithmic around the values, of which there must be at least one, with ticks such as 0.1, 20
/// and 10M.
Axis log_axis(std::string title, const Ratios& values);

/// Logarithmic from `low` to `high`, with ticks such as 0.5×, 1× and 4×.
Axis ratio_axis(std::string title, double low, double high);

/// Linear, for the places 1 to `count` in an order.
Axis rank_axis(std::string title, std::size_t count);

/// Linear, from 0% to 100%.
Axis share_axis(std::string title);

/// A row for each name, numbered from 1 at the top.
Axis row_axis(const std::vector<std::string>& names);

}  // namespace tamis::bench::report
