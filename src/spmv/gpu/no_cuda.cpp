// The GPU plan of a build without CUDA. None can be made, so only the constructor is ever reached.
#include "src/runtime/no_cuda.hpp"

#include "tamis/spmv_gpu.hpp"

namespace tamis {

using detail::throw_no_cuda;

template <Scalar T>
struct SpmvPlan<T, Gpu>::State {};

template <Scalar T>
template <Index I>
SpmvPlan<T, Gpu>::SpmvPlan(DeviceCsrView<T, I>, Gpu, PlanOptions) {
  throw_no_cuda();
}
template <Scalar T>
SpmvWorkspace SpmvPlan<T, Gpu>::make_workspace(Stream) const {
  throw_no_cuda();
}
template <Scalar T>
void SpmvPlan<T, Gpu>::apply(T, DeviceSpan<const T>, T, DeviceSpan<T>, SpmvWorkspace&) const {
  throw_no_cuda();
}
template <Scalar T>
SpmvWorkspace& SpmvPlan<T, Gpu>::own_workspace() const {
  throw_no_cuda();
}
template <Scalar T>
void SpmvPlan<T, Gpu>::apply(T, MultiVectorView<const T, Gpu>, T, MultiVectorView<T, Gpu>,
                             SpmvWorkspace&) const {
  throw_no_cuda();
}
template <Scalar T>
void SpmvPlan<T, Gpu>::apply_dot(DeviceSpan<const T>, DeviceSpan<T>, DeviceSpan<const T>,
                                 DeviceSpan<T>, SpmvWorkspace&) const {
  throw_no_cuda();
}
template <Scalar T>
void SpmvPlan<T, Gpu>::update_values(DeviceSpan<const T>) {
  throw_no_cuda();
}
template <Scalar T>
void SpmvPlan<T, Gpu>::values(DeviceSpan<T>) const {
  throw_no_cuda();
}
template <Scalar T>
void SpmvPlan<T, Gpu>::diagonal(DeviceSpan<T>) const {
  throw_no_cuda();
}
template <Scalar T>
Gpu SpmvPlan<T, Gpu>::where() const {
  throw_no_cuda();
}
template <Scalar T>
std::int64_t SpmvPlan<T, Gpu>::rows() const {
  throw_no_cuda();
}
template <Scalar T>
std::int64_t SpmvPlan<T, Gpu>::cols() const {
  throw_no_cuda();
}
template <Scalar T>
const PlanReport& SpmvPlan<T, Gpu>::report() const {
  throw_no_cuda();
}

template <Scalar T>
SpmvPlan<T, Gpu>::SpmvPlan(SpmvPlan&&) noexcept = default;
template <Scalar T>
SpmvPlan<T, Gpu>& SpmvPlan<T, Gpu>::operator=(SpmvPlan&&) noexcept = default;
template <Scalar T>
SpmvPlan<T, Gpu>::~SpmvPlan() = default;

}  // namespace tamis

#include "src/spmv/gpu/instantiate_plan.hpp"
