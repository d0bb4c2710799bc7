// What GPU there is, if any.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tamis/require_cpp20.hpp"

namespace tamis {

struct DeviceInfo {
  std::string name;
  int compute_capability = 0;  ///< 90 for sm_90
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
  std::size_t l2_bytes = 0;
  std::size_t shared_bytes_per_block = 0;  ///< the most that a kernel can ask for
  bool has_memory_pools = true;            ///< false on some virtual GPUs
  int driver_version = 0;                  ///< 13000 for CUDA 13.0
  int runtime_version = 0;
};

/// Why no GPU can be used (no driver, a build without CUDA or with no code for the current
/// device, ...), or nothing if one can.
std::optional<std::string> why_no_gpu();

inline bool gpu_available() { return !why_no_gpu(); }

/// Describes the current device. Throws NoDeviceError.
const DeviceInfo& device_info();

}  // namespace tamis
