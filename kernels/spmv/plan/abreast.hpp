// Several vectors in one launch of a kernel that is written for one.
#pragma once

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

/// Each worker of the kernel, a thread or a block, becomes one for each of 2^`bits` row-major
/// vectors. Those run at the same time, so they share the matrix and the sectors of x and y.
struct Abreast {
  u32 bits = 0;
  u64 y_step = 0;  ///< from one vector of y to the next

  TAMIS_HOST_DEVICE u32 count() const { return 1U << bits; }
  /// What a worker's index would be in a launch for its vector alone.
  TAMIS_HOST_DEVICE u32 place_of(u32 worker) const { return worker >> bits; }
  TAMIS_HOST_DEVICE u32 vector_of(u32 worker) const { return worker & (count() - 1); }
};

}  // namespace tamis::detail
