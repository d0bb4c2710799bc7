// The GPU's primitives for each value type. It follows their definitions or, in a build without
// CUDA, stands in for them.
#pragma once

#include "src/runtime/instantiate.hpp"
#include "src/runtime/no_cuda.hpp"
#include "tamis/primitives.hpp"

#if TAMIS_HAS_CUDA
#define TAMIS_NEEDS_CUDA(...) template __VA_ARGS__;
#else
#define TAMIS_NEEDS_CUDA(...) \
  template <>                 \
  __VA_ARGS__ {               \
    detail::throw_no_cuda();  \
  }
#endif

namespace tamis {

#define TAMIS_INSTANTIATE(T)                                                                   \
  TAMIS_NEEDS_CUDA(void gather<T>(DeviceSpan<const T>, DeviceIndices, DeviceSpan<T>, Stream))  \
  TAMIS_NEEDS_CUDA(void scatter<T>(DeviceSpan<const T>, DeviceIndices, DeviceSpan<T>, Gpu))    \
  TAMIS_NEEDS_CUDA(                                                                            \
      void scatter_unique<T>(DeviceSpan<const T>, DeviceIndices, DeviceSpan<T>, Stream))       \
  TAMIS_NEEDS_CUDA(void reduce<T>(DeviceSpan<const T>, DeviceSpan<T>, const ReduceWorkspace&)) \
  TAMIS_NEEDS_CUDA(void segmented_reduce<T>(DeviceSpan<const T>, DeviceIndices, DeviceSpan<T>, \
                                            const ReduceWorkspace&))
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis
