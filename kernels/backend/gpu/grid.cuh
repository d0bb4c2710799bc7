// One-dimensional launches, with sizes in 64 bits.
#pragma once

#include <cstdint>
#include <limits>

#include "kernels/backend/gpu/block_size.hpp"
#include "kernels/backend/gpu/launch.cuh"
#include "tamis/error.hpp"
#include "tamis/stream.hpp"

namespace tamis::detail {

__device__ inline std::int64_t global_thread() {
  return std::int64_t{blockIdx.x} * block_threads + threadIdx.x;
}

/// Runs `kernel` on `blocks` blocks of `block_threads`; none is fine.
template <class... Parameters, class... Arguments>
void launch_blocks(void (*kernel)(Parameters...), std::int64_t blocks, Stream stream,
                   Arguments... arguments) {
  if (blocks > std::numeric_limits<int>::max()) throw ArgumentError("too much work for one launch");
  launch(kernel, {static_cast<unsigned>(blocks), block_threads}, stream, arguments...);
}

/// The same, on enough blocks for `threads` threads.
template <class... Parameters, class... Arguments>
void launch_threads(void (*kernel)(Parameters...), std::int64_t threads, Stream stream,
                    Arguments... arguments) {
  launch_blocks(kernel, ceil_div(threads, block_threads), stream, arguments...);
}

}  // namespace tamis::detail
