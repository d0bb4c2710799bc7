#include "tamis/kernel.hpp"

#include <optional>
#include <type_traits>

#include "kernels/vector/scale.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis {

template <Scalar T, class Where>
SpmvKernel<T, Where>::SpmvKernel(std::int64_t rows, std::int64_t cols, std::int64_t nnz,
                                 Where where)
    : rows_(rows), cols_(cols), nnz_(nnz), where_(where) {
  if constexpr (std::is_same_v<Where, Gpu>) device_ = detail::current_device();
}

template <Scalar T, class Where>
void SpmvKernel<T, Where>::apply(T alpha, SpanOn<const T, Where> x, T beta,
                                 SpanOn<T, Where> y) const {
  detail::require_product_operands(rows_, cols_, x, y);
  std::optional<detail::DeviceScope> scope;
  if (std::is_same_v<Where, Gpu>) scope.emplace(device_);
  if (nnz_ == 0 || alpha == T{}) return detail::scale(beta, y, where_);
  multiply(alpha, x.data(), beta, y.data());
}

template <Scalar T, Index I>
std::unique_ptr<SpmvKernel<T, Gpu>> KernelEntry<T, I>::make(CsrView<T, I> matrix, Gpu gpu) const {
  if (!runs_on_gpu()) throw ArgumentError(name + " runs on the CPU, not on a GPU");
  validate(matrix);
  const DeviceCsr<T, I> uploaded = to_device(matrix, gpu);
  auto kernel = std::get<MakeGpu>(maker)({matrix, uploaded.view(), gpu});
  gpu.stream.synchronize();
  return kernel;
}

template <Scalar T, Index I>
std::unique_ptr<SpmvKernel<T, Cpu>> KernelEntry<T, I>::make(CsrView<T, I> matrix, Cpu cpu) const {
  if (runs_on_gpu()) throw ArgumentError(name + " runs on a GPU, not on the CPU");
  validate(matrix);
  return std::get<MakeCpu>(maker)(matrix, cpu);
}

#define TAMIS_INSTANTIATE(T)         \
  template class SpmvKernel<T, Cpu>; \
  template class SpmvKernel<T, Gpu>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

#define TAMIS_INSTANTIATE(T, I) template struct KernelEntry<T, I>;
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
