// Values that one warp of a launch computes and others wait for. A value is its own flag: until it
// is published, its place holds all ones, which no published value has. So no side needs a fence.
#pragma once

#include <cmath>
#include <cuda/atomic>

#include "kernels/backend/arithmetic.hpp"

namespace tamis::detail {

/// The warps that share a value. Those of one block meet in L1, and others in L2.
enum class Among { block, grid };

/// Among the grid, a warp may wait only for those that come before it in this order. Blocks start
/// in the order of their indices, as CUB's scan also assumes, so those are running or done.
__device__ inline u32 warp_in_starting_order() {
#ifdef __CUDACC__
  return blockIdx.x * (blockDim.x / warp_size) + threadIdx.x / warp_size;
#else
  return emulator::warp_in_starting_order();
#endif
}

/// For each turn of a loop that waits. Among a block, the whole warp calls it.
template <Among Warps = Among::grid>
__device__ void keep_waiting([[maybe_unused]] u32 turns = 0) {
#ifdef __CUDACC__
  // L1 answers so soon that warps which never pause can starve the one that they wait for.
  constexpr u32 turns_a_pause = 32;
  if (Warps == Among::block && turns % turns_a_pause == 0) __nanosleep(32);
#else
  if (Warps == Among::grid) emulator::fail("a warp waits for one that starts after it");
  emulator::let_others_run();
#endif
}

template <class V>
using WordOf = std::conditional_t<sizeof(V) == sizeof(u32), u32, u64>;

template <class V>
TAMIS_HOST_DEVICE V pending() {
  if constexpr (std::is_arithmetic_v<V>) {
    return __builtin_bit_cast(V, ~WordOf<V>{0});
  } else {
    return {pending<RealPart<V>>(), pending<RealPart<V>>()};
  }
}

template <class V>
__device__ bool is_pending(V value) {
  if constexpr (std::is_arithmetic_v<V>) {
    // Half of a double's bits tell, and take half the instructions.
    return __builtin_bit_cast(WordOf<V>, value) >> (8 * sizeof(V) - 32) == ~0U;
  } else {
    return is_pending(value.re) || is_pending(value.im);
  }
}

template <Among Warps, class Number>
using SharedNumber = cuda::atomic_ref<Number, Warps == Among::block ? cuda::thread_scope_block
                                                                    : cuda::thread_scope_device>;

/// What the place holds now.
template <Among Warps = Among::grid, class V>
__device__ V look_up(V* place) {
  if constexpr (std::is_arithmetic_v<V>) {
    return SharedNumber<Warps, V>(*place).load(cuda::memory_order_relaxed);
  } else {
    return {look_up<Warps>(&place->re), look_up<Warps>(&place->im)};
  }
}

/// A NaN of the caller's may look like `pending`, and then becomes another.
template <Among Warps = Among::grid, class V>
__device__ void publish(V* place, V value) {
  if constexpr (std::is_arithmetic_v<V>) {
    if constexpr (is_real<V>) value = is_pending(value) ? static_cast<V>(NAN) : value;
    SharedNumber<Warps, V>(*place).store(value, cuda::memory_order_relaxed);
  } else {
    publish<Warps>(&place->re, value.re);
    publish<Warps>(&place->im, value.im);
  }
}

}  // namespace tamis::detail
