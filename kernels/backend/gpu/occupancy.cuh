// What a launch needs to know of its kernel on the current device.
#pragma once

#include <cstddef>

#include "kernels/backend/gpu/launch.cuh"
#include "tamis/device.hpp"

namespace tamis::detail {

/// The most blocks of this shape that the current device runs at once.
template <class... Parameters>
std::size_t blocks_in_a_wave(void (*kernel)(Parameters...), unsigned threads,
                             std::size_t shared_bytes = 0) {
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, static_cast<int>(threads),
                                                      shared_bytes),
        "size a launch");
  return static_cast<std::size_t>(resident) * device_info().multiprocessors;
}

/// `prepare_kernel` for a call that has no object to keep the answer in. It asks CUDA once, since
/// that takes about as long as a small launch.
template <auto Kernel>
bool prepare_once(std::size_t shared_bytes = 0) {
  thread_local int prepared_device = -1;
  thread_local bool starts_early = false;
  if (const int device = current_device(); device != prepared_device) {
    starts_early = prepare_kernel(Kernel, shared_bytes);
    prepared_device = device;
  }
  return starts_early;
}

}  // namespace tamis::detail
