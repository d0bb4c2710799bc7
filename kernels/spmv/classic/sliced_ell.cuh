// sliced-ell: a thread a row, with each warp's 32 rows padded to their longest and stored
// column-major. Where it saves bytes, each block's rows are sorted by length first.
//
// Moves a value and a column a slot, padding included, fully coalesced, and a row number a row if
// sorted. A long row pads its slice and holds up its warp, and few rows leave most of the GPU idle.
#pragma once

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/spmv/classic/classic.hpp"
#include "kernels/spmv/classic/slots.cuh"

namespace tamis::detail::classic {

template <class V, class I>
__global__ void multiply_slices(std::int64_t rows, const I* __restrict__ slice_offsets,
                                const I* __restrict__ row_order, Slots<V, I> slots,
                                const V* __restrict__ x, Output<V> output) {
  const std::int64_t position = global_thread();
  if (position >= rows) return;
  const std::int64_t row = row_order == nullptr ? position : row_order[position];
  const std::int64_t begin = slice_offsets[position / warp_size];
  const std::int64_t end = slice_offsets[position / warp_size + 1];
  output.store(row, slots.sum_strided(begin + lane_id(), warp_size, end, x));
}

template <Scalar T, Index I>
Enqueue<T> sliced_ell(const GpuKernelInput<T, I>& input, Holdings& held) {
  constexpr SliceOptions plain{warp_size};
  constexpr SliceOptions sorted{warp_size, block_threads};
  const bool sorting_pays = sliced_ell_footprint(input.host, sorted).bytes <
                            sliced_ell_footprint(input.host, plain).bytes;
  const SlicedEll<T, I> slices = to_sliced_ell(input.host, sorting_pays ? sorted : plain);
  const std::int64_t rows = slices.rows;
  const I* offsets = held.upload(slices.slice_offsets);
  const I* row_order = held.upload(slices.row_order);
  const auto slots = upload_slots<T, I>(slices, held);
  return [=](auto x, auto output, Stream stream) {
    launch_threads(multiply_slices<DeviceScalar<T>, I>, rows, stream, rows, offsets, row_order,
                   slots, x, output);
  };
}

}  // namespace tamis::detail::classic
