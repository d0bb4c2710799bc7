#include "src/runtime/cuda.hpp"

#include <fmt/format.h>

#include "tamis/device.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Reported now, so it must not be blamed on the next launch too.
  const char* cause = cudaGetErrorString(status);
  const auto message = fmt::format("could not {}: {}", action, cause);
  switch (status) {
    case cudaErrorMemoryAllocation:
      throw OutOfMemoryError(message);
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      throw NoDeviceError(fmt::format("could not {}: {}", action, why_no_gpu().value_or(cause)));
    default:
      throw CudaError(message);
  }
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "find a GPU");
  return device;
}

int select_device(int turn) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  check(cudaSetDevice(turn % count), "select a GPU");
  return turn % count;
}

DeviceScope::DeviceScope(int device) noexcept {
  int current = 0;
  if (cudaGetDevice(&current) == cudaSuccess && current != device) {
    restore_ = current;
    cudaSetDevice(device);
  }
}

DeviceScope::~DeviceScope() {
  if (restore_ >= 0) cudaSetDevice(restore_);
}

}  // namespace tamis::detail
