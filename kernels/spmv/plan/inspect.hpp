// Reading the caller's CSR arrays on the device. Whatever gives the host an answer synchronises.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/spmv/plan/pattern.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {

/// Scatter is sampled over `scatter_window` entries out of every `scatter_stride`.
inline constexpr u32 scatter_window = 1024;
inline constexpr u32 scatter_stride = 8192;

struct RowStart {
  std::int64_t row;
  std::int64_t entry;
};

template <class I>
struct CallerPattern {
  std::int64_t cols;
  DeviceSpan<const I> offsets;
  DeviceSpan<const I> columns;
  Gpu gpu;

  /// For each sample, the share of its entries that touch a part of x which no other does: near 0.1
  /// for a stencil, near 1 for random columns.
  std::vector<float> sample_scatter() const;

  /// The first row that starts at or after `entry`.
  RowStart row_from(std::int64_t entry) const;
  RowStart start_of(std::int64_t row) const;
  RowStart end() const {
    return {static_cast<std::int64_t>(offsets.size()) - 1,
            static_cast<std::int64_t>(columns.size())};
  }

  /// The rows between two starts, with 32-bit indices counted from the first.
  HeldPattern extract(RowStart begin, RowStart end) const;
};

}  // namespace tamis::detail
