// csr-vector: 1 to 32 lanes a row, by the mean row length, straight from CSR.
//
// Moves a value and a column an entry, and an offset a row, in coalesced loads. Lanes idle on rows
// shorter than the mean, and a row far longer holds up the whole launch.
#pragma once

#include <type_traits>

#include "kernels/spmv/classic/classic.hpp"
#include "kernels/spmv/classic/row_groups.cuh"

namespace tamis::detail::classic {

template <class V, class I>
__global__ void multiply_row_per_group(RowGroups groups, const I* __restrict__ row_offsets,
                                       const I* __restrict__ columns, const V* __restrict__ values,
                                       const V* __restrict__ x, Output<V> output) {
  using Entry = std::make_unsigned_t<I>;  // A step past the last entry must not overflow.
  V sum{};
  if (groups.has_row()) {
    const Entry begin = row_offsets[groups.row()];
    const Entry end = row_offsets[groups.row() + 1];
    for (Entry entry = begin + groups.lane(); entry < end; entry += groups.lanes()) {
      sum += values[entry] * x[columns[entry]];
    }
  }
  groups.store(sum, output);
}

template <Scalar T, Index I>
Enqueue<T> csr_vector(const GpuKernelInput<T, I>& input, Holdings& held) {
  const RowGroups groups(input.device.rows, input.device.nnz());
  const I* offsets = held.copy(input.device.row_offsets);
  const I* columns = held.copy(input.device.columns);
  const auto* values = held.copy(input.device.values);
  return [=](auto x, auto output, Stream stream) {
    launch_threads(multiply_row_per_group<DeviceScalar<T>, I>, groups.threads(), stream, groups,
                   offsets, columns, values, x, output);
  };
}

}  // namespace tamis::detail::classic
