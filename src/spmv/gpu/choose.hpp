// The plan's choices: which regions a matrix has, and the layout of each. They follow from the
// matrix's statistics and the device's size, never from a timing.
#pragma once

#include <vector>

#include "kernels/spmv/plan/arranger.hpp"
#include "kernels/spmv/plan/inspect.hpp"
#include "src/spmv/gpu/partition.hpp"
#include "tamis/plan_options.hpp"

namespace tamis::detail {

struct RegionBounds {
  RowStart begin;
  RowStart end;
  Stretch stretch;
};

/// Covers the rows of a checked matrix with regions whose entries 32 bits can count.
template <class I>
std::vector<RegionBounds> choose_regions(const CallerPattern<I>& matrix, const PlanOptions& options,
                                         Machine machine);

/// Unless the caller says otherwise, a small matrix gets the plan that is quickest to make, since
/// no other would multiply it faster.
PlanOptions with_default_effort(PlanOptions options, RowStart end, Machine machine);

Effort effort_for(const PlanOptions& options);

/// Whether to look for the structure that only the whole matrix shows: tiles, and column factors.
bool repays_whole_matrix_survey(std::int64_t entries, const PlanOptions& options, Machine machine);

/// Gives the rows one layout, or two where bands take some and slices the rest.
void arrange(Arranger& rows, Stretch stretch, const PlanOptions& options);

}  // namespace tamis::detail
