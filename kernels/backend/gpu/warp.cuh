// Loads and warp-wide steps, for real and complex values alike.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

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

/// Consecutive values that are loaded together.
template <class V, int Count>
struct alignas(std::min<std::size_t>(Count * sizeof(V), packet_bytes)) Adjacent {
  V of[Count];
};
template <class V>
using Two = Adjacent<V, 2>;

template <class V>
__device__ Two<V> load_once(const Two<V>* address) {
  if constexpr (std::is_arithmetic_v<V>) {
    using Pair = std::conditional_t<std::is_same_v<V, double>, double2,
                                    std::conditional_t<std::is_same_v<V, float>, float2, uint2>>;
    const Pair pair = __ldcs(reinterpret_cast<const Pair*>(address));
    return {{pair.x, pair.y}};
  } else {
    const auto* parts = reinterpret_cast<const Two<decltype(V::re)>*>(address);
    const auto first = load_once(parts);
    const auto second = load_once(parts + 1);
    return {{{first.of[0], first.of[1]}, {second.of[0], second.of[1]}}};
  }
}

/// Only a hint, so the address needn't be valid.
__device__ inline void prefetch_to_l2([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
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

template <class T>
__device__ const T* from_lane(const T* pointer, int lane) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a shuffle moves only numbers
  return reinterpret_cast<const T*>(from_lane(reinterpret_cast<std::uintptr_t>(pointer), lane));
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

/// The sum of `value` over this lane and those below it.
template <class T>
__device__ T sum_through_lane(T value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const T below = __shfl_up_sync(all_lanes, value, distance);
    if (lane_id() >= distance) value += below;
  }
  return value;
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

/// Sums any struct over each aligned group of `lanes`, into all of them.
template <class Total>
__device__ Total sum_over_lanes(Total total, u32 lanes) {
  for (u32 distance = lanes / 2; distance > 0; distance /= 2) {
    u32 words[ceil_div(sizeof(Total), sizeof(u32))];
    std::memcpy(words, &total, sizeof total);
    for (u32& word : words) word = from_lane(word, lane_id() ^ static_cast<int>(distance));
    Total other;
    std::memcpy(&other, words, sizeof other);
    total = total + other;
  }
  return total;
}

/// The same for doubles in groups of 8 or more, and as soon as can be: two products with a matrix
/// of ones take less time than the rounds of shuffles.
__device__ inline double sum_for_all_lanes(double value, u32 lanes = warp_size) {
#if __CUDA_ARCH__ >= 800
  const auto multiply = [](double a, double b) {
    double2 product;
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%4, %4};"
                 : "=d"(product.x), "=d"(product.y)
                 : "d"(a), "d"(b), "d"(0.0));
    return product;
  };
  const double2 of_four_lanes = multiply(1, value);
  // This lane now has the sum of the eight from `first`.
  const u32 first = lane_id() % 4 * 8;
  const bool is_own = lanes == warp_size || (first ^ lane_id()) < lanes;
  return multiply(is_own ? of_four_lanes.x + of_four_lanes.y : 0, 1).x;
#else
  return sum_over_lanes(value, lanes);
#endif
}

}  // namespace tamis::detail
