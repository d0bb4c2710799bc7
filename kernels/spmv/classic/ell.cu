// ell: a thread a row, with every row padded to the longest and stored column-major.
//
// Moves a value and a column a slot, padding included, fully coalesced and with no offsets. One
// long row pads all the others, and few rows leave most of the GPU idle.
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/spmv/classic/maker.hpp"
#include "kernels/spmv/classic/slots.cuh"

namespace tamis::detail {
namespace {

template <class V, class I>
__global__ void multiply_ell(std::int64_t rows, std::int64_t slot_count, SlotsView<V, I> slots,
                             const V* __restrict__ x, Output<V> output) {
  const std::int64_t row = global_thread();
  if (row < rows) output.store(row, slots.sum_strided(row, rows, slot_count, x));
}

template <Scalar T, Index I>
class EllKernel final : public SpmvKernel<T, Gpu> {
 public:
  explicit EllKernel(const GpuKernelInput<T, I>& input)
      : SpmvKernel<T, Gpu>(input.host, input.gpu), slots_(to_ell(input.host), input.gpu) {}

  std::size_t bytes() const override { return slots_.size_bytes(); }

 private:
  void multiply(T alpha, const T* x, T beta, T* y) const override {
    launch_threads(multiply_ell<DeviceScalar<T>, I>, this->rows(), this->where().stream,
                   this->rows(), slots_.size(), slots_.view(), device_pointer(x),
                   device_output(alpha, beta, y));
  }

  DeviceSlots<T, I> slots_;
};

}  // namespace

TAMIS_DEFINE_MAKER(make_ell, EllKernel)

}  // namespace tamis::detail
