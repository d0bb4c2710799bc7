// What a plan chose, and why.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tamis/require_cpp20.hpp"

namespace tamis {

/// One run of rows with a layout of its own. Two regions share a run where bands take some of its
/// rows and slices the rest. The texts are for people, and may change.
struct PlanRegion {
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  std::size_t bytes = 0;
  std::string layout{};   ///< how work is split
  std::string indices{};  ///< how columns are coded
  std::string values{};   ///< how values are coded
  std::string reason{};   ///< the statistics that decided the layout
};

struct PlanReport {
  std::size_t bytes = 0;  ///< all that the plan holds, its own workspace included
  std::vector<PlanRegion> regions{};
  std::int64_t entries = 0;
  /// With `changing_values`, a hash of where the given matrix has its entries; otherwise 0.
  std::uint64_t pattern_hash = 0;
};

}  // namespace tamis
