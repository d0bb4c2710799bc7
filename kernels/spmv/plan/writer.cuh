// Where a kernel's row sums go: to y, and if asked into a dot product with y.
#pragma once

#include "kernels/backend/gpu/warp.cuh"
#include "kernels/spmv/plan/pattern.hpp"
#include "kernels/spmv/plan/strided.hpp"

namespace tamis::detail {

/// Each warp and each split row has a part of the dot to itself, so their order doesn't matter.
template <class V>
struct RowWriter {
  Output<V> output;
  const V* weights = nullptr;  ///< the dot's other vector, if there is one
  V* warp_parts = nullptr;
  V* piece_parts = nullptr;
  u32 y_stride = 1;
  const V* diagonal = nullptr;  ///< if the sums lack its terms
  Strided<V> own_x{};           ///< what it multiplies

  TAMIS_HOST_DEVICE bool is_plain() const { return diagonal == nullptr && y_stride == 1; }

  /// No load can pass a store to y, so a thread with several rows gets all their weights first.
  __device__ V weight(u32 row) const { return weights != nullptr ? weights[row] : V{}; }

  /// Returns the row's term of the dot. A kernel with little else to do can test `is_plain` once.
  template <bool Plain = false>
  __device__ V store(u32 row, V sum, V its_weight) const {
    return conjugate(its_weight) * store_alone<Plain>(row, sum);
  }
  template <bool Plain = false>
  __device__ V store(u32 row, V sum) const {
    const V stored = store_alone<Plain>(row, sum);
    return weights != nullptr ? conjugate(weights[row]) * stored : V{};
  }

  /// A whole warp hands in the terms of the rows that it stored.
  __device__ void finish_warp(u32 warp, V terms) const {
    if (weights == nullptr) return;
    terms = warp_sum(terms);
    if (lane_id() == 0) warp_parts[warp] = terms;
  }

  /// One lane hands in the term of a split row.
  __device__ void finish_split(u32 first_piece, V term) const {
    if (weights != nullptr) piece_parts[first_piece] = term;
  }

  template <bool Plain>
  __device__ V store_alone(u32 row, V sum) const {
    if (!Plain && diagonal != nullptr) sum += load_once(diagonal + row) * own_x[row];
    return output.store(u64{row} * (Plain ? 1 : y_stride), sum);
  }
};

}  // namespace tamis::detail
