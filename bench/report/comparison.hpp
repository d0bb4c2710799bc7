// Several runs, side by side.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/report/markup.hpp"
#include "bench/report/side_times.hpp"

namespace tamis::bench::report {

struct SharedMatrix {
  std::string label;
  const Matrix* matrix;
  std::vector<std::optional<std::size_t>> places;  ///< In each run's results
};

/// Every matrix of any run. Two are the same if their names and sizes are, wherever they lay.
std::vector<SharedMatrix> line_up(std::span<const Study> studies);

/// Charts and tables of each later run's speed against the first's, kernel by kernel.
std::string comparison(Captions& captions, std::span<const Study> studies);

}  // namespace tamis::bench::report
