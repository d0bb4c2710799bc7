// gather-reduce: the unfused pipeline over padded CSR, on the public utilities. It gathers x for
// each slot, multiplies by the values, and sums by row. Padding's column is out of range, so it
// gathers 0.
//
// Moves a column and five values a slot, where a fused kernel moves a column and one value. It is
// here to show what fusing is worth.

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/spmv/classic/device_copy.hpp"
#include "kernels/spmv/classic/maker.hpp"
#include "kernels/spmv/classic/slots.cuh"
#include "src/runtime/stream_mutex.hpp"
#include "tamis/primitives.hpp"

namespace tamis::detail {
namespace {

template <class V>
__global__ void multiply_elements(std::int64_t size, const V* __restrict__ values,
                                  V* __restrict__ products) {
  const std::int64_t slot = global_thread();
  if (slot < size) products[slot] = load_once(values + slot) * products[slot];
}

template <class V>
__global__ void store_rows(std::int64_t rows, const V* __restrict__ row_sums, Output<V> output) {
  const std::int64_t row = global_thread();
  if (row < rows) output.store(row, row_sums[row]);
}

template <Scalar T, Index I>
class GatherReduce final : public SpmvKernel<T, Gpu> {
 public:
  explicit GatherReduce(const GpuKernelInput<T, I>& input)
      : GatherReduce(input, to_padded_csr(input.host, slot_batch)) {}

  std::size_t bytes() const override {
    return total_bytes(row_offsets_, slots_, products_, row_sums_) + workspace_.bytes();
  }

 private:
  GatherReduce(const GpuKernelInput<T, I>& input, const PaddedCsr<T, I>& padded)
      : SpmvKernel<T, Gpu>(input.host, input.gpu),
        row_offsets_(to_device(padded.row_offsets, input.gpu)),
        slots_(padded, input.gpu),
        products_(padded.values.size(), input.gpu),
        row_sums_(padded.rows, input.gpu),
        workspace_(input.gpu) {}

  void multiply(T alpha, const T* x, T beta, T* y) const override {
    const Stream stream = this->where().stream;
    const bool sums_are_y = alpha == T{1} && beta == T{};
    const std::scoped_lock lock(enqueuing_);

    gather({x, static_cast<std::size_t>(this->cols())}, slots_.columns, products_.span(), stream);
    launch_threads(multiply_elements<DeviceScalar<T>>, slots_.size(), stream, slots_.size(),
                   slots_.view().values, device_pointer(products_.data()));
    segmented_reduce(products_, row_offsets_,
                     DeviceSpan<T>(sums_are_y ? y : row_sums_.data(), row_sums_.size()),
                     workspace_);
    if (sums_are_y) return;
    launch_threads(store_rows<DeviceScalar<T>>, this->rows(), stream, this->rows(),
                   device_pointer(row_sums_.data()), device_output(alpha, beta, y));
  }

  DeviceBuffer<I> row_offsets_;
  DeviceSlots<T, I> slots_;
  mutable DeviceBuffer<T> products_;
  mutable DeviceBuffer<T> row_sums_;
  ReduceWorkspace workspace_;
  mutable StreamMutex enqueuing_{this->where().stream};
};

}  // namespace

TAMIS_DEFINE_MAKER(make_gather_reduce, GatherReduce)

}  // namespace tamis::detail
