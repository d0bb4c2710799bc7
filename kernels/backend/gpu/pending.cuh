// Values that one warp of a launch computes and others wait for. A value is its own flag: until it
// is published, its place holds a NaN that no published value has. So neither side needs a fence.
#pragma once

#include <cmath>

#include "kernels/backend/arithmetic.hpp"

namespace tamis::detail {

/// A warp may wait only for those that come before it in this order. Blocks start in the order of
/// their indices, as CUB's scan also assumes, so those are running or done.
__device__ inline u32 warp_in_starting_order() {
#ifdef __CUDACC__
  return blockIdx.x * (blockDim.x / warp_size) + threadIdx.x / warp_size;
#else
  return emulator::warp_in_starting_order();
#endif
}

/// For each turn of a loop that waits. The emulator runs warps in turn, so none may.
__device__ inline void keep_waiting() {
#ifndef __CUDACC__
  emulator::fail("a warp waits for one that starts after it");
#endif
}

template <class Real>
using BitsOfReal = std::conditional_t<sizeof(Real) == sizeof(u32), u32, u64>;

template <class V>
__device__ V pending() {
  if constexpr (is_real<V>) {
    return __builtin_bit_cast(V, ~BitsOfReal<V>{0});
  } else {
    return {pending<RealPart<V>>(), pending<RealPart<V>>()};
  }
}

template <class V>
__device__ bool is_pending(V value) {
  if constexpr (is_real<V>) {
    return ~__builtin_bit_cast(BitsOfReal<V>, value) == 0;
  } else {
    return is_pending(value.re) || is_pending(value.im);
  }
}

/// What the place holds now.
template <class V>
__device__ V look_up(const V* place) {
  if constexpr (is_real<V>) {
    return *static_cast<const volatile V*>(place);
  } else {
    return {look_up(&place->re), look_up(&place->im)};
  }
}

/// A NaN of the caller's may have the bits of `pending`, and then becomes another.
template <class V>
__device__ void publish(V* place, V value) {
  if constexpr (is_real<V>) {
    *static_cast<volatile V*>(place) = is_pending(value) ? V{NAN} : value;
  } else {
    publish(&place->re, value.re);
    publish(&place->im, value.im);
  }
}

}  // namespace tamis::detail
