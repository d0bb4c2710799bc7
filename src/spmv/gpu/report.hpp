// Putting the plan's choices into words.
#pragma once

#include "kernels/spmv/plan/region.hpp"
#include "src/spmv/gpu/choose.hpp"
#include "tamis/plan_report.hpp"

namespace tamis::detail {

/// `vectors` is the number that the plan was made for.
template <class V>
PlanRegion describe_region(const Region<V>& region, RegionBounds bounds, int vectors);

}  // namespace tamis::detail
