// Helpers for functions that both nvcc and the host compiler build, so that CI can run them.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define TAMIS_HOST_DEVICE __host__ __device__
/// Before such a template, if its arguments decide which side's functions it calls.
#define TAMIS_SIDE_FOLLOWS_ARGUMENTS _Pragma("nv_exec_check_disable")
#else
#define TAMIS_HOST_DEVICE
#define TAMIS_SIDE_FOLLOWS_ARGUMENTS
#endif

namespace tamis::detail {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;
/// The widest load or store.
inline constexpr unsigned packet_bytes = 16;

TAMIS_HOST_DEVICE inline unsigned misalignment(const void* address,
                                               unsigned alignment = packet_bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % alignment;
}

template <class A, class B>
TAMIS_HOST_DEVICE constexpr A ceil_div(A a, B b) {
  return a / static_cast<A>(b) + (a % static_cast<A>(b) != 0 ? 1 : 0);
}

/// The first index in [begin, end) for which `is_past` holds, or `end`. Once it holds, it must go
/// on holding.
template <class I, class Predicate>
TAMIS_HOST_DEVICE I first_where(I begin, I end, Predicate is_past) {
  while (begin < end) {
    const I middle = begin + (end - begin) / 2;
    if (is_past(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

}  // namespace tamis::detail
