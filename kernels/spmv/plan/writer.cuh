// Where a kernel's row sums go: to y, and if asked into a dot product with y.
#pragma once

#include "kernels/backend/gpu/warp.cuh"
#include "kernels/spmv/plan/pattern.hpp"

namespace tamis::detail {

/// Each warp and each split row has a part of the dot to itself, so their order doesn't matter.
template <class V>
struct RowWriter {
  Output<V> output;
  const V* weights = nullptr;  ///< the dot's other vector, if there is one
  V* warp_parts = nullptr;
  V* piece_parts = nullptr;

  /// Returns the row's term of the dot.
  __device__ V store(u32 row, V sum) const {
    const V stored = output.store(row, sum);
    return weights != nullptr ? conjugate(weights[row]) * stored : V{};
  }

  /// A whole warp hands in the terms of the rows that it stored.
  __device__ void finish_warp(u32 warp, V terms) const {
    if (weights == nullptr) return;
    terms = warp_sum(terms);
    if (lane_id() == 0) warp_parts[warp] = terms;
  }

  /// One lane stores a split row.
  __device__ void store_split(u32 row, u32 first_piece, V sum) const {
    const V term = store(row, sum);
    if (weights != nullptr) piece_parts[first_piece] = term;
  }
};

}  // namespace tamis::detail
