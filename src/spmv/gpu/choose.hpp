// The plan's choices: which regions a matrix has, and the layout of each. They follow from the
// matrix's statistics and the device's size, never from a timing.
#pragma once

#include <vector>

#include "kernels/spmv/plan/arranger.hpp"
#include "kernels/spmv/plan/inspect.hpp"
#include "src/spmv/gpu/partition.hpp"

namespace tamis::detail {

struct RegionBounds {
  RowStart begin;
  RowStart end;
  Stretch stretch;
};

/// Covers the rows of a checked matrix with regions whose entries 32 bits can count.
template <class I>
std::vector<RegionBounds> choose_regions(const CallerPattern<I>& matrix, int vectors,
                                         Machine machine);

/// One layout, or two over the same rows where bands take some and slices the rest.
std::vector<Arranged> arrange(Pattern pattern, ValueBits values, RegionBounds bounds, int vectors,
                              Machine machine, Gpu gpu);

}  // namespace tamis::detail
