// Finishing a grid's sum within its own launch.
#pragma once

#include <cuda_runtime.h>

namespace tamis::detail {

/// A whole block hands in the `part` that its thread 0 holds. The block that does so last gets
/// true, and may then read all of `parts`. `finished_blocks` starts at 0, and wraps back to it.
template <class Part>
__device__ bool hands_in_last(const Part& part, Part* parts, unsigned* finished_blocks) {
  bool is_last = false;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = part;
    __threadfence();
    is_last = atomicInc(finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    if (is_last) __threadfence();
  }
  return __syncthreads_or(is_last) != 0;
}

}  // namespace tamis::detail
