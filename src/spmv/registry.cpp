// The list of the library's kernels, which the benchmark and the conformance tests both read.
#include "kernels/spmv/classic/classic.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/spmv.hpp"

namespace tamis {
namespace {

/// The plan behind the interface that it shares with the kernels it is compared with.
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

}  // namespace

template <Scalar T, Index I>
std::vector<KernelEntry<T, I>> builtin_kernels() {
  std::vector<KernelEntry<T, I>> kernels;
  if constexpr (TAMIS_HAS_CUDA != 0) {
    kernels = detail::classic::kernels<T, I>();
    const auto on_gpu = [](const GpuKernelInput<T, I>& input) {
      return std::make_unique<PlanKernel<T, Gpu>>(input.host, input.device, input.gpu);
    };
    kernels.insert(kernels.begin(), {"auto", on_gpu});
  }
  const auto on_cpu = [](CsrView<T, I> matrix, Cpu cpu) {
    return std::make_unique<PlanKernel<T, Cpu>>(matrix, matrix, cpu);
  };
  kernels.push_back({"cpu", on_cpu});
  return kernels;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): I is a type.
#define TAMIS_INSTANTIATE(T, I) template std::vector<KernelEntry<T, I>> builtin_kernels();
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
