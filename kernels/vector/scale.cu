// A thread an element, read and written once. Weak: one load in flight for each thread.
#include "kernels/vector/scale.hpp"

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/scalar.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {
namespace {

template <class V>
__global__ void scale_elements(V factor, V* y, std::int64_t size) {
  const std::int64_t i = global_thread();
  if (i < size) y[i] = factor == V{} ? V{} : factor * y[i];
}

}  // namespace

template <Scalar T>
void scale(T factor, DeviceSpan<T> y, Stream stream) {
  if (factor == T{1}) return;
  const auto size = static_cast<std::int64_t>(y.size());
  launch_threads(scale_elements<DeviceScalar<T>>, size, stream, device_value(factor),
                 device_pointer(y.data()), size);
}

#define TAMIS_INSTANTIATE(T) template void scale(T, DeviceSpan<T>, Stream);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail
