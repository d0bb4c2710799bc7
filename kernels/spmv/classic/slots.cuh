// The slots of a padded format, and one thread's walk over a column-major row of them.
#pragma once

#include <cstdint>

#include "kernels/backend/gpu/warp.cuh"
#include "kernels/spmv/classic/classic.hpp"
#include "tamis/formats.hpp"

namespace tamis::detail::classic {

/// How many slots a thread loads before it gathers, so that their latencies overlap.
inline constexpr int slot_batch = 4;

/// Padding never meets x, which may hold Inf or NaN.
template <class V, class I>
__device__ V sum_products(const I (&columns)[slot_batch], const V (&values)[slot_batch],
                          const V* __restrict__ x) {
  V factors[slot_batch];
#pragma unroll
  for (int i = 0; i < slot_batch; ++i) {
    factors[i] = columns[i] == padding_column ? V{} : x[columns[i]];
  }
  V sum{};
#pragma unroll
  for (int i = 0; i < slot_batch; ++i) sum += values[i] * factors[i];
  return sum;
}

template <class V, class I>
struct Slots {
  const I* columns;
  const V* values;
  std::int64_t count;

  /// The sum over slots `first`, `first + stride`, ... that lie before `end`.
  __device__ V sum_strided(std::int64_t first, std::int64_t stride, std::int64_t end,
                           const V* __restrict__ x) const {
    V sum{};
    for (; first < end; first += slot_batch * stride) {
      I batch_columns[slot_batch];
      V batch_values[slot_batch];
#pragma unroll
      for (int i = 0; i < slot_batch; ++i) {
        const std::int64_t slot = first + i * stride;
        batch_columns[i] = slot < end ? load_once(columns + slot) : padding_column;
        batch_values[i] = slot < end ? load_once(values + slot) : V{};
      }
      sum += sum_products(batch_columns, batch_values, x);
    }
    return sum;
  }
};

template <Scalar T, Index I, class Format>
Slots<DeviceScalar<T>, I> upload_slots(const Format& host, Holdings& held) {
  return {held.upload(host.columns), held.upload(host.values), std::ssize(host.columns)};
}

/// CSR whose rows are whole batches of slots.
template <class V, class I>
struct PaddedRows {
  const I* offsets;
  Slots<V, I> slots;
};

template <Scalar T, Index I>
PaddedRows<DeviceScalar<T>, I> upload_padded_rows(CsrView<T, I> host, Holdings& held) {
  const PaddedCsr<T, I> padded = to_padded_csr(host, slot_batch);
  return {held.upload(padded.row_offsets), upload_slots<T, I>(padded, held)};
}

}  // namespace tamis::detail::classic
