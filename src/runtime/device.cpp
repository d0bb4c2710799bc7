#include "tamis/device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <mutex>

#include "src/runtime/architectures.hpp"
#include "src/runtime/cuda.hpp"

namespace tamis {
namespace {

DeviceInfo query(int device) {
  cudaDeviceProp properties{};
  detail::check(cudaGetDeviceProperties(&properties, device), "describe the GPU");
  DeviceInfo info{.name = properties.name,
                  .compute_capability = properties.major * 10 + properties.minor,
                  .multiprocessors = properties.multiProcessorCount,
                  .memory_bytes = properties.totalGlobalMem,
                  .l2_bytes = static_cast<std::size_t>(properties.l2CacheSize),
                  .shared_bytes_per_block = properties.sharedMemPerBlockOptin,
                  .has_memory_pools = properties.memoryPoolsSupported != 0};
  detail::check(cudaDriverGetVersion(&info.driver_version), "read the driver's version");
  detail::check(cudaRuntimeGetVersion(&info.runtime_version), "read the runtime's version");
  return info;
}

std::optional<std::string> why_no_code() {
  const DeviceInfo& card = device_info();
  const auto built = detail::built_architectures();
  const std::optional<bool> known = detail::runs_on(card.compute_capability, built);
  if (known ? *known : detail::kernels_load()) return std::nullopt;
  return fmt::format(
      "this build's code, for sm_{0}, doesn't run on the {1}; build with "
      "-DCMAKE_CUDA_ARCHITECTURES={2}",
      fmt::join(built, ", sm_"), card.name, card.compute_capability);
}

}  // namespace

std::optional<std::string> why_no_gpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return why_no_code();
  cudaGetLastError();
  // CUDA calls a missing driver "insufficient", which would send people looking for an upgrade.
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status);
}

const DeviceInfo& device_info() {
  static std::mutex mutex;
  static std::map<int, DeviceInfo> known;
  const int device = detail::current_device();
  const std::scoped_lock lock(mutex);
  if (!known.contains(device)) known.emplace(device, query(device));
  return known.at(device);
}

}  // namespace tamis
