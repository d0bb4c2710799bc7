// ell: a thread a row, with every row padded to the longest and stored column-major.
//
// Moves a value and a column a slot, padding included, fully coalesced and with no offsets. One
// long row pads all the others, and few rows leave most of the GPU idle.
#pragma once

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/spmv/classic/classic.hpp"
#include "kernels/spmv/classic/slots.cuh"

namespace tamis::detail::classic {

template <class V, class I>
__global__ void multiply_ell(std::int64_t rows, Slots<V, I> slots, const V* __restrict__ x,
                             Output<V> output) {
  const std::int64_t row = global_thread();
  if (row < rows) output.store(row, slots.sum_strided(row, rows, slots.count, x));
}

template <Scalar T, Index I>
Enqueue<T> ell(const GpuKernelInput<T, I>& input, Holdings& held) {
  const std::int64_t rows = input.host.rows;
  const auto slots = upload_slots<T, I>(to_ell(input.host), held);
  return [=](auto x, auto output, Stream stream) {
    launch_threads(multiply_ell<DeviceScalar<T>, I>, rows, stream, rows, slots, x, output);
  };
}

}  // namespace tamis::detail::classic
