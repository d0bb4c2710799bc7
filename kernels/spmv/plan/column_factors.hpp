// A matrix with one value in each column, such as a random walk's, is ones times a diagonal matrix.
// The plan then multiplies x by that first, and its layouts store no values.
#pragma once

#include "kernels/spmv/plan/pattern.hpp"
#include "kernels/spmv/plan/strided.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {

template <class V>
struct ColumnFactors {
  DeviceBuffer<V> factors{};  ///< empty if the matrix has none
  bool starts_early = false;

  static ColumnFactors find(Pattern pattern, const V* values, Gpu gpu);

  /// Enqueues the scaled copy of x, and returns it.
  Strided<V> apply(Strided<V> x, V* scaled, Stream stream) const;
};

}  // namespace tamis::detail
