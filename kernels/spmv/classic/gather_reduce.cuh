// gather-reduce: the unfused pipeline over padded CSR, on the public utilities. It gathers x for
// each slot, multiplies by the values, and sums by row. Padding's column is out of range, so it
// gathers 0.
//
// Moves a column and five values a slot, where a fused kernel moves a column and one value. It is
// here to show what fusing is worth.
#pragma once

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/spmv/classic/classic.hpp"
#include "kernels/spmv/classic/slots.cuh"
#include "src/runtime/stream_mutex.hpp"
#include "tamis/primitives.hpp"

namespace tamis::detail::classic {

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
Enqueue<T> gather_reduce(const GpuKernelInput<T, I>& input, Holdings& held) {
  using V = DeviceScalar<T>;
  const auto padded = upload_padded_rows(input.host, held);
  const Slots<V, I> slots = padded.slots;
  const std::size_t rows = input.host.rows, cols = input.host.cols, count = slots.count;
  V* products = held.allocate<T>(count);
  V* row_sums = held.allocate<T>(rows);
  const auto* workspace = held.make<ReduceWorkspace>(input.gpu);
  held.bytes += workspace->bytes();
  auto* enqueuing = held.make<StreamMutex>(input.gpu.stream);
  return [=](const V* x, Output<V> output, Stream stream) {
    const bool sums_are_y = output.alpha == one<V> && output.beta == V{};
    const DeviceSpan<T> terms(reinterpret_cast<T*>(products), count);
    const DeviceSpan<T> sums(reinterpret_cast<T*>(sums_are_y ? output.y : row_sums), rows);
    const std::scoped_lock lock(*enqueuing);
    gather({reinterpret_cast<const T*>(x), cols}, DeviceSpan(slots.columns, count), terms, stream);
    launch_threads(multiply_elements<V>, count, stream, count, slots.values, products);
    segmented_reduce(terms, DeviceSpan(padded.offsets, rows + 1), sums, *workspace);
    if (!sums_are_y) launch_threads(store_rows<V>, rows, stream, rows, row_sums, output);
  };
}

}  // namespace tamis::detail::classic
