// The utilities of a build without CUDA.
#include "src/runtime/no_cuda.hpp"

#include "kernels/vector/instantiate.hpp"
#include "kernels/vector/scale.hpp"
#include "tamis/primitives.hpp"

namespace tamis {

template <class T>
using Input = DeviceSpan<const std::type_identity_t<T>>;

template <Scalar T>
void gather(Input<T>, DeviceIndices, DeviceSpan<T>, Stream) {
  detail::throw_no_cuda();
}

template <Scalar T>
void scatter(Input<T>, DeviceIndices, DeviceSpan<T>, Gpu) {
  detail::throw_no_cuda();
}

template <Scalar T>
void scatter_unique(Input<T>, DeviceIndices, DeviceSpan<T>, Stream) {
  detail::throw_no_cuda();
}

template <Scalar T>
void reduce(Input<T>, DeviceSpan<T>, const ReduceWorkspace&) {
  detail::throw_no_cuda();
}

template <Scalar T>
void segmented_reduce(Input<T>, DeviceIndices, DeviceSpan<T>, const ReduceWorkspace&) {
  detail::throw_no_cuda();
}

template <Scalar T>
void detail::scale(T, DeviceSpan<T>, Stream) {
  throw_no_cuda();
}

#define TAMIS_INSTANTIATE(T) template void detail::scale(T, DeviceSpan<T>, Stream);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE_GATHER_SCATTER)
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE_REDUCE)
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE_SEGMENTED_REDUCE)

}  // namespace tamis
