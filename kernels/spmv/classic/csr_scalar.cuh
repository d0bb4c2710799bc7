// csr-scalar: a thread a row, straight from CSR.
//
// Moves a value and a column an entry, and an offset a row. Neighbouring threads read a row's
// length apart, so only the cache coalesces their loads: it slows as rows grow, and one long row
// holds up the whole launch.
#pragma once

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/spmv/classic/classic.hpp"

namespace tamis::detail::classic {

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
Enqueue<T> csr_scalar(const GpuKernelInput<T, I>& input, Holdings& held) {
  const std::int64_t rows = input.device.rows;
  const I* offsets = held.copy(input.device.row_offsets);
  const I* columns = held.copy(input.device.columns);
  const auto* values = held.copy(input.device.values);
  return [=](auto x, auto output, Stream stream) {
    launch_threads(multiply_row_per_thread<DeviceScalar<T>, I>, rows, stream, rows, offsets,
                   columns, values, x, output);
  };
}

}  // namespace tamis::detail::classic
