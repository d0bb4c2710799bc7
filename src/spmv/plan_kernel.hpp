// The plan behind the interface that it shares with the kernels it is compared with.
#pragma once

#include <cstddef>
#include <memory>

#include "tamis/kernel.hpp"
#include "tamis/spmv.hpp"

namespace tamis::detail {

template <Scalar T, class Where>
class PlanKernel final : public SpmvKernel<T, Where> {
 public:
  template <Index I>
  PlanKernel(CsrView<T, I> host, CsrView<T, I, Where> source, Where where)
      : SpmvKernel<T, Where>(host, where), plan_(source, where) {}

  std::size_t bytes() const override { return plan_.report().bytes; }

  /// All but the regions: the diagonal, which is kept for preconditioners, and a little scratch.
  std::size_t idle_bytes() const override {
    std::size_t idle = bytes();
    for (const PlanRegion& region : plan_.report().regions) idle -= region.bytes;
    return idle;
  }

 private:
  void multiply(T alpha, const T* x, T beta, T* y) const override {
    plan_.apply(alpha, {x, static_cast<std::size_t>(this->cols())}, beta,
                {y, static_cast<std::size_t>(this->rows())});
  }

  SpmvPlan<T, Where> plan_;
};

template <Scalar T, Index I>
std::unique_ptr<SpmvKernel<T, Gpu>> make_gpu_plan(const GpuKernelInput<T, I>& input) {
  return std::make_unique<PlanKernel<T, Gpu>>(input.host, input.device, input.gpu);
}

template <Scalar T, Index I>
std::unique_ptr<SpmvKernel<T, Cpu>> make_cpu_plan(CsrView<T, I> matrix, Cpu cpu) {
  return std::make_unique<PlanKernel<T, Cpu>>(matrix, matrix, cpu);
}

}  // namespace tamis::detail
