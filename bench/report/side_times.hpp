// A run as the report sees it: for each side, every kernel's time on every matrix.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/harness/records/runs.hpp"
#include "bench/harness/summary/figures.hpp"

namespace tamis::bench::report {

/// A figure for each matrix of a run, `unmeasured` where there is none or it is in doubt.
struct Column {
  std::string name{};
  std::vector<double> values{};
};

Ratios ratios_of(const Column& column);

/// Takes the name of `divisor`.
Column quotient(const Column& dividend, Column divisor);

/// The kernels of one side that were tried at least once, even if they always failed. Columns are
/// in microseconds.
struct SideTimes {
  bool on_gpu;
  std::vector<Column> kernels{};  ///< The plan first, if it ran. Not those that make the baseline
  std::vector<Column> paths{};    ///< cuSPARSE's
  /// The best of the paths, or `eigen`, or failing those the last kernel. Nameless if there is
  /// nothing to compare with.
  Column baseline{};

  const char* side() const { return on_gpu ? "GPU" : "CPU"; }
  bool has_baseline() const { return !baseline.name.empty(); }
  Column speed_up(const Column& kernel) const;

  /// The first kernel and the baseline, or whichever of them there is.
  std::vector<Column> lead_and_baseline() const;
  /// The kernels, the baseline, then the paths.
  std::vector<Column> all() const;
};

struct RunView {
  explicit RunView(const Run& viewed);

  const Run& run;
  std::vector<std::string> labels;  ///< Of the matrices
  std::vector<SideTimes> sides;     ///< The GPU's first
};

struct SharedMatrix {
  std::string label;
  const Matrix* matrix;
  std::vector<std::optional<std::size_t>> places;  ///< In each run's results
};

/// Every matrix of any run. Two are the same if their names and sizes are, wherever they lay.
std::vector<SharedMatrix> line_up(std::span<const RunView> views);

}  // namespace tamis::bench::report
