// The diagonal of a plan that didn't spend the time to keep a copy.
#pragma once

#include "kernels/spmv/plan/region.hpp"

namespace tamis::detail {

/// Enqueues it for a region of plain slices. `diagonal` begins at the region's first row.
template <class V>
void read_diagonal(const Region<V>& region, DeviceSpan<V> diagonal, Scratch<V> scratch,
                   Stream stream);

}  // namespace tamis::detail
