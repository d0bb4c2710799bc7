// The shape of the launches that the utilities and the classic kernels make.
#pragma once

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

inline constexpr int block_threads = 256;
inline constexpr int block_warps = block_threads / warp_size;

/// A kernel that runs as one wave has this many blocks on each multiprocessor, which every
/// supported GPU has the threads and registers for.
inline constexpr int resident_blocks = 4;

}  // namespace tamis::detail
