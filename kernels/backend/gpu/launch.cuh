// Kernel launches, with errors as exceptions.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#include "src/runtime/cuda.hpp"
#include "src/runtime/graph.hpp"

namespace tamis::detail {

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Launch shape, Stream stream, Arguments... arguments) {
  if (shape.blocks == 0) return;
  if (Graph::wants_nodes()) {
    return [&](Parameters... converted) {
      void* addresses[] = {static_cast<void*>(&converted)...};
      Graph::add_node(reinterpret_cast<const void*>(kernel), shape, addresses);
    }(arguments...);
  }
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      dim3(shape.blocks),   dim3(shape.threads), shape.shared_bytes, stream, &early,
      shape.early ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

/// A launch whose blocks all run at once, and so may wait for one another. It fails where the
/// stream can't have that much of the device.
template <class... Parameters, class... Arguments>
cudaError_t launch_together(void (*kernel)(Parameters...), Launch shape, Stream stream,
                            Arguments... arguments) {
  cudaLaunchAttribute together{};
  together.id = cudaLaunchAttributeCooperative;
  together.val.cooperative = 1;
  const cudaLaunchConfig_t config{
      dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, stream, &together, 1};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

/// Loads a kernel now, because loading it at its first launch may synchronise, and lets it use
/// `shared_bytes`. Returns whether it can start early, which depends on what it was compiled for
/// and not on the device.
template <class... Parameters>
bool prepare_kernel(void (*kernel)(Parameters...), std::size_t shared_bytes = 0) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "load a kernel");
  if (shared_bytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shared_bytes)),
          "reserve shared memory");
  }
  return attributes.ptxVersion >= 90;
}

/// In a kernel that starts early, nothing but constant data may be touched before this returns.
/// It also lets the next kernel start early.
__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// The block's `Launch::shared_bytes`.
template <class T>
__device__ T* dynamic_shared() {
#ifdef __CUDACC__
  extern __shared__ uint4 memory[];
  return reinterpret_cast<T*>(memory);
#else
  return static_cast<T*>(emulator::dynamic_shared());
#endif
}

}  // namespace tamis::detail
