// Keeping the diagonal apart, where the other values are few without it.
#pragma once

#include <optional>

#include "kernels/spmv/plan/values.hpp"

namespace tamis::detail {

template <class V>
struct OffDiagonal : HeldPattern {
  DeviceBuffer<V> values;
  PackedValues<V> coding;
};

/// The entries off the diagonal, if their coding saves more than the diagonal then costs.
/// `diagonal` lists the entries on it, of which each row must have exactly one.
template <class V>
std::optional<OffDiagonal<V>> split_off_diagonal(Pattern pattern, const V* values,
                                                 DeviceSpan<const u32> diagonal, u32 code_bytes,
                                                 Gpu gpu);

}  // namespace tamis::detail
