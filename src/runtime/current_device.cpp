#include "src/runtime/current_device.hpp"

#include <cuda.h>

#include <map>
#include <mutex>

#include "src/runtime/cuda.hpp"

namespace tamis::detail {
namespace {

/// The driver's library is missing on a machine with no GPU, so it is never linked.
template <class Function>
Function* from_driver(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
  return reinterpret_cast<Function*>(function);
}

// The runtime can only go back to a device by cudaSetDevice, which creates a context there.
struct Contexts {
  decltype(cuCtxGetCurrent)* get = from_driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxPushCurrent)* push = from_driver<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent");
  decltype(cuCtxPopCurrent)* pop = from_driver<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent");
  std::mutex mutex{};
  std::map<int, CUcontext> primary{};

  CUcontext of(int device) {
    const std::scoped_lock lock(mutex);
    CUcontext& context = primary[device];
    if (context == nullptr) {
      from_driver<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain")(&context, device);
    }
    return context;
  }
};

Contexts& contexts() {
  // Never destroyed: buffers with static lifetime may be freed after it would be.
  static auto* const all = new Contexts;
  return *all;
}

int exchange_capture_mode(int mode) {
  auto exchanged = static_cast<cudaStreamCaptureMode>(mode);
  cudaThreadExchangeStreamCaptureMode(&exchanged);
  return exchanged;
}

}  // namespace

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

IgnoreOtherCaptures::IgnoreOtherCaptures() noexcept
    : restore_(exchange_capture_mode(cudaStreamCaptureModeRelaxed)) {}
IgnoreOtherCaptures::~IgnoreOtherCaptures() { exchange_capture_mode(restore_); }

DeviceScope::DeviceScope(int device) noexcept {
  int current = 0;
  CUcontext context = nullptr;
  if (cudaGetDevice(&current) != cudaSuccess || contexts().get(&context) != CUDA_SUCCESS) return;
  if (context != nullptr && current == device) return;
  restore_ = contexts().push(contexts().of(device)) == CUDA_SUCCESS ? 1 : 0;
}

DeviceScope::~DeviceScope() {
  CUcontext popped = nullptr;
  if (restore_ != 0) contexts().pop(&popped);
}

}  // namespace tamis::detail
