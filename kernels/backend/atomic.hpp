// Updates of integers that a loop's iterations share, on either side. Their order never matters.
#pragma once

#include <atomic>

#include "kernels/backend/side.hpp"

namespace tamis::detail {

/// The value may be out of date.
TAMIS_LAMBDA inline u32 relaxed_load(u32* at) {
#ifdef __CUDACC__
  return *at;
#else
  return std::atomic_ref(*at).load(std::memory_order_relaxed);
#endif
}

TAMIS_LAMBDA inline void relaxed_store(u32* at, u32 value) {
#ifdef __CUDACC__
  *at = value;
#else
  std::atomic_ref(*at).store(value, std::memory_order_relaxed);
#endif
}

TAMIS_LAMBDA inline void atomic_min(u32* at, u32 value) {
#ifdef __CUDACC__
  atomicMin(at, value);
#else
  u32 seen = relaxed_load(at);
  while (value < seen &&
         !std::atomic_ref(*at).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

}  // namespace tamis::detail
