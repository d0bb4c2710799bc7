// The slots of a padded format, and one thread's walk over a column-major row of them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/backend/gpu/warp.cuh"
#include "tamis/buffer.hpp"
#include "tamis/formats.hpp"

namespace tamis::detail {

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
struct SlotsView {
  const I* columns;
  const V* values;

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

template <Scalar T, Index I>
struct DeviceSlots {
  template <class HostFormat>
  DeviceSlots(const HostFormat& host, Gpu gpu)
      : columns(to_device(host.columns, gpu)), values(to_device(host.values, gpu)) {}

  std::int64_t size() const { return static_cast<std::int64_t>(columns.size()); }
  std::size_t size_bytes() const { return columns.size_bytes() + values.size_bytes(); }
  SlotsView<DeviceScalar<T>, I> view() const {
    return {columns.data(), device_pointer(values.data())};
  }

  DeviceBuffer<I> columns;
  DeviceBuffer<T> values;
};

}  // namespace tamis::detail
