// Loads and warp-wide steps, for real and complex values alike.
#pragma once

#include "kernels/backend/scalar.hpp"

namespace tamis::detail {

__device__ inline int lane_id() { return static_cast<int>(threadIdx.x % warp_size); }

/// For data that is read once, such as the matrix: it leaves the caches first, so x stays there.
template <class V>
__device__ V load_once(const V* address) {
  return __ldcs(address);
}
template <class Real>
__device__ Complex<Real> load_once(const Complex<Real>* address) {
  return {__ldcs(&address->re), __ldcs(&address->im)};
}

/// Reads past L1, which knows nothing of what other multiprocessors wrote.
template <class V>
__device__ V load_coherent(const V* address) {
  return __ldcg(address);
}
template <class Real>
__device__ Complex<Real> load_coherent(const Complex<Real>* address) {
  return {__ldcg(&address->re), __ldcg(&address->im)};
}

template <class V>
__device__ V from_lane(V value, int lane) {
  return __shfl_sync(all_lanes, value, lane);
}
template <class Real>
__device__ Complex<Real> from_lane(Complex<Real> value, int lane) {
  return {from_lane(value.re, lane), from_lane(value.im, lane)};
}

/// The value of the lane `distance` above; a lane with none there gets its own.
template <class V>
__device__ V from_lane_above(V value, int distance) {
  return __shfl_down_sync(all_lanes, value, distance);
}
template <class Real>
__device__ Complex<Real> from_lane_above(Complex<Real> value, int distance) {
  return {from_lane_above(value.re, distance), from_lane_above(value.im, distance)};
}

/// Sums each aligned group of `Lanes` lanes into its first lane, in a fixed order.
template <int Lanes = warp_size, class V>
__device__ V warp_sum(V value) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    value += from_lane_above(value, distance);
  }
  return value;
}

}  // namespace tamis::detail
