// csr-scalar: a thread a row, straight from CSR.
//
// Moves a value and a column an entry, and an offset a row. Neighbouring threads read a row's
// length apart, so only the cache coalesces their loads: it slows as rows grow, and one long row
// holds up the whole launch.
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/scalar.hpp"
#include "kernels/spmv/classic/device_copy.hpp"
#include "kernels/spmv/classic/maker.hpp"

namespace tamis::detail {
namespace {

template <class V, class I>
__global__ void multiply_row_per_thread(std::int64_t rows, const I* __restrict__ row_offsets,
                                        const I* __restrict__ columns, const V* __restrict__ values,
                                        const V* __restrict__ x, Output<V> output) {
  const std::int64_t row = global_thread();
  if (row >= rows) return;
  V sum{};
  const I end = row_offsets[row + 1];
  for (I entry = row_offsets[row]; entry < end; ++entry) sum += values[entry] * x[columns[entry]];
  output.store(row, sum);
}

template <Scalar T, Index I>
class CsrScalar final : public SpmvKernel<T, Gpu> {
 public:
  explicit CsrScalar(const GpuKernelInput<T, I>& input)
      : SpmvKernel<T, Gpu>(input.host, input.gpu), matrix_(device_copy(input.device, input.gpu)) {}

  std::size_t bytes() const override { return total_bytes(matrix_); }

 private:
  void multiply(T alpha, const T* x, T beta, T* y) const override {
    launch_threads(multiply_row_per_thread<DeviceScalar<T>, I>, matrix_.rows, this->where().stream,
                   matrix_.rows, matrix_.row_offsets.data(), matrix_.columns.data(),
                   device_pointer(matrix_.values.data()), device_pointer(x),
                   device_output(alpha, beta, y));
  }

  DeviceCsr<T, I> matrix_;
};

}  // namespace

TAMIS_DEFINE_MAKER(make_csr_scalar, CsrScalar)

}  // namespace tamis::detail
