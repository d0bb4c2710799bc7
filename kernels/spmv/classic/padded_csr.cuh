// padded-csr: rows padded to a multiple of four slots, so that a lane fetches four at a time in
// aligned 16-byte loads. 1 to 32 lanes share a row, by the mean row length.
//
// Moves a value and a column a slot, and an offset a row. The padding, 1.5 slots a row on average,
// weighs on short rows, and a row far longer than the mean holds up the whole launch.
#pragma once

#include "kernels/spmv/classic/classic.hpp"
#include "kernels/spmv/classic/row_groups.cuh"
#include "kernels/spmv/classic/slots.cuh"

namespace tamis::detail::classic {

template <class Element>
struct alignas(16) Batch {
  Element slots[slot_batch];
};

template <class V, class I>
__global__ void multiply_padded_rows(RowGroups groups, const I* __restrict__ row_offsets,
                                     const Batch<I>* __restrict__ columns,
                                     const Batch<V>* __restrict__ values, const V* __restrict__ x,
                                     Output<V> output) {
  V sum{};
  if (groups.has_row()) {
    const I begin = row_offsets[groups.row()] / slot_batch;
    const I end = row_offsets[groups.row() + 1] / slot_batch;
    for (I batch = begin + groups.lane(); batch < end; batch += groups.lanes()) {
      const Batch<I> batch_columns = columns[batch];
      const Batch<V> batch_values = values[batch];
      sum += sum_products(batch_columns.slots, batch_values.slots, x);
    }
  }
  groups.store(sum, output);
}

template <Scalar T, Index I>
Enqueue<T> padded_csr(const GpuKernelInput<T, I>& input, Holdings& held) {
  using V = DeviceScalar<T>;
  const auto padded = upload_padded_rows(input.host, held);
  const RowGroups groups(input.host.rows, padded.slots.count / slot_batch);
  return [=](auto x, auto output, Stream stream) {
    launch_threads(multiply_padded_rows<V, I>, groups.threads(), stream, groups, padded.offsets,
                   reinterpret_cast<const Batch<I>*>(padded.slots.columns),
                   reinterpret_cast<const Batch<V>*>(padded.slots.values), x, output);
  };
}

}  // namespace tamis::detail::classic
