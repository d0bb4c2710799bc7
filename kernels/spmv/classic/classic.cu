#include "kernels/spmv/classic/classic.hpp"

#include "kernels/spmv/classic/csr_scalar.cuh"
#include "kernels/spmv/classic/csr_vector.cuh"
#include "kernels/spmv/classic/ell.cuh"
#include "kernels/spmv/classic/gather_reduce.cuh"
#include "kernels/spmv/classic/merge_path.cuh"
#include "kernels/spmv/classic/padded_csr.cuh"
#include "kernels/spmv/classic/sliced_ell.cuh"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail::classic {
namespace {

template <Scalar T, Index I, auto SetUp>
class Kernel final : public SpmvKernel<T, Gpu> {
 public:
  explicit Kernel(const GpuKernelInput<T, I>& input)
      : SpmvKernel<T, Gpu>(input.host, input.gpu),
        held_{input.gpu},
        enqueue_(SetUp(input, held_)) {}

  std::size_t bytes() const override { return held_.bytes; }

 private:
  void multiply(T alpha, const T* x, T beta, T* y) const override {
    enqueue_(device_pointer(x), device_output(alpha, beta, y), this->where().stream);
  }

  Holdings held_;
  Enqueue<T> enqueue_;
};

template <Scalar T, Index I, auto SetUp>
std::unique_ptr<SpmvKernel<T, Gpu>> make(const GpuKernelInput<T, I>& input) {
  return std::make_unique<Kernel<T, I, SetUp>>(input);
}

}  // namespace

template <Scalar T, Index I>
std::vector<KernelEntry<T, I>> kernels() {
  return {{"csr-scalar", make<T, I, csr_scalar<T, I>>},
          {"csr-vector", make<T, I, csr_vector<T, I>>},
          {"merge-path", make<T, I, merge_path<T, I>>},
          {"ell", make<T, I, ell<T, I>>},
          {"padded-csr", make<T, I, padded_csr<T, I>>},
          {"sliced-ell", make<T, I, sliced_ell<T, I>>},
          {"gather-reduce", make<T, I, gather_reduce<T, I>>}};
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): I is a type.
#define TAMIS_INSTANTIATE(T, I) template std::vector<KernelEntry<T, I>> kernels();
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::classic
