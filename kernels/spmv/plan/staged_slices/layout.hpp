// Staged slices: the layout for long rows, or few columns, whose entries are scattered.
//
// The columns are cut into strips, and each strip is laid out as slices. A block copies its strip
// of x to shared memory, so that every gather comes from there.
#pragma once

#include "kernels/spmv/plan/slices/layout.hpp"

namespace tamis::detail {

struct StagedSliceLayout : SliceLayout {
  DeviceBuffer<u32> block_slices;  ///< where each block's slices begin, and the last one's end

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the variant knows the type
  std::size_t bytes() const { return SliceLayout::bytes() + block_slices.size_bytes(); }
};

/// Takes all the rows if they can afford `margin` times the strips that they need, or returns
/// false.
bool try_staged_slices(Arranger& rows, u32 margin = 1);

Description describe(const StagedSliceLayout& layout);

}  // namespace tamis::detail
