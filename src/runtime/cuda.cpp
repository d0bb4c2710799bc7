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
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      throw NoDeviceError(fmt::format("could not {}: {}", action, why_no_gpu().value_or(cause)));
    default:
      throw CudaError(message);
  }
}

}  // namespace tamis::detail
