// sliced-ell: a thread a row, with each warp's 32 rows padded to their longest and stored
// column-major. Where it saves bytes, each block's rows are sorted by length first.
//
// Moves a value and a column a slot, padding included, fully coalesced, and a row number a row if
// sorted. A long row pads its slice and holds up its warp, and few rows leave most of the GPU idle.
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/spmv/classic/device_copy.hpp"
#include "kernels/spmv/classic/maker.hpp"
#include "kernels/spmv/classic/slots.cuh"

namespace tamis::detail {
namespace {

template <class V, class I>
__global__ void multiply_slices(std::int64_t rows, const I* __restrict__ slice_offsets,
                                const I* __restrict__ row_order, SlotsView<V, I> slots,
                                const V* __restrict__ x, Output<V> output) {
  const std::int64_t position = global_thread();
  if (position >= rows) return;
  const std::int64_t row = row_order == nullptr ? position : row_order[position];
  const std::int64_t begin = slice_offsets[position / warp_size];
  const std::int64_t end = slice_offsets[position / warp_size + 1];
  output.store(row, slots.sum_strided(begin + lane_id(), warp_size, end, x));
}

template <Scalar T, Index I>
SlicedEll<T, I> smallest_slices(CsrView<T, I> matrix) {
  constexpr SliceOptions plain{.height = warp_size};
  constexpr SliceOptions sorted{.height = warp_size, .sort_window = block_threads};
  const bool sorting_pays =
      sliced_ell_footprint(matrix, sorted).bytes < sliced_ell_footprint(matrix, plain).bytes;
  return to_sliced_ell(matrix, sorting_pays ? sorted : plain);
}

template <Scalar T, Index I>
class SlicedEllKernel final : public SpmvKernel<T, Gpu> {
 public:
  explicit SlicedEllKernel(const GpuKernelInput<T, I>& input)
      : SlicedEllKernel(input, smallest_slices(input.host)) {}

  std::size_t bytes() const override { return total_bytes(slice_offsets_, row_order_, slots_); }

 private:
  SlicedEllKernel(const GpuKernelInput<T, I>& input, const SlicedEll<T, I>& slices)
      : SpmvKernel<T, Gpu>(input.host, input.gpu),
        slice_offsets_(to_device(slices.slice_offsets, input.gpu)),
        row_order_(to_device(slices.row_order, input.gpu)),
        slots_(slices, input.gpu) {}

  void multiply(T alpha, const T* x, T beta, T* y) const override {
    launch_threads(multiply_slices<DeviceScalar<T>, I>, this->rows(), this->where().stream,
                   this->rows(), slice_offsets_.data(), row_order_.data(), slots_.view(),
                   device_pointer(x), device_output(alpha, beta, y));
  }

  DeviceBuffer<I> slice_offsets_;
  DeviceBuffer<I> row_order_;
  DeviceSlots<T, I> slots_;
};

}  // namespace

TAMIS_DEFINE_MAKER(make_sliced_ell, SlicedEllKernel)

}  // namespace tamis::detail
