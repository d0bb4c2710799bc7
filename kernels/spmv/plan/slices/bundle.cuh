// A lane's share of a row of several vectors.
#pragma once

#include "kernels/backend/gpu/warp.cuh"
#include "kernels/spmv/plan/slices/several_vectors.hpp"

namespace tamis::detail {

/// The elements that a lane has of `Count` vectors.
template <class V, int Count>
struct alignas(Count > 1 ? Count * sizeof(V) : alignof(V)) Bundle {
  V of[Count];

  __device__ void operator+=(const Bundle& other) {
#pragma unroll
    for (int k = 0; k < Count; ++k) of[k] += other.of[k];
  }
  __device__ friend Bundle from_lane_above(Bundle bundle, int distance) {
#pragma unroll
    for (V& value : bundle.of) value = detail::from_lane_above(value, distance);
    return bundle;
  }
  __device__ friend Bundle load_coherent(const Bundle* address) {
    Bundle bundle;
#pragma unroll
    for (int k = 0; k < Count; ++k) bundle.of[k] = detail::load_coherent(address->of + k);
    return bundle;
  }
};

template <class V, int Count>
__device__ void store_bundle(const Bundle<V, Count>& sum, V alpha, V beta, Vectors<V> y, u32 row,
                             u32 vector) {
  V* first = y.vector(vector) + row * y.element_stride;
  if (Count > 1 && y.vector_stride == 1 && misalignment(first, sizeof(sum)) == 0) {
    auto* whole = reinterpret_cast<Bundle<V, Count>*>(first);
    Bundle<V, Count> result = beta == V{} ? sum : *whole;
#pragma unroll
    for (int k = 0; k < Count; ++k) Output<V>{alpha, beta, result.of}.store(k, sum.of[k]);
    *whole = result;
    return;
  }
#pragma unroll
  for (int k = 0; k < Count; ++k)
    Output<V>{alpha, beta, first}.store(k * y.vector_stride, sum.of[k]);
}

}  // namespace tamis::detail
