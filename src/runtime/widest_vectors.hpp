// Runs a loop in the widest vector instructions that the processor has.
#pragma once

#include <algorithm>
#include <type_traits>

#include "src/runtime/isa.hpp"

namespace tamis::detail {

/// Only tests change it, to reach the narrower builds.
inline cpu::Isa widest_allowed = cpu::Isa::avx512;

template <int Bytes>
using VectorBytes = std::integral_constant<int, Bytes>;

// All that `work` calls is inlined into each of these, and so compiled for its instructions.
#ifdef __x86_64__
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512dq,avx512bw")]] void in_avx512(auto work) {
  work(VectorBytes<64>{});
}
[[gnu::flatten, gnu::target("avx2")]] void in_avx2(auto work) { work(VectorBytes<32>{}); }
#endif
[[gnu::flatten]] void in_portable_vectors(auto work) { work(VectorBytes<16>{}); }

/// Calls `work(VectorBytes<N>{})`, for registers of N bytes.
void in_widest_vectors(auto work) {
#if defined(__x86_64__) && !defined(__clang_analyzer__)  // One build is enough to lint.
  const cpu::Isa isa = std::min(cpu::last_isa(), widest_allowed);
  if (isa == cpu::Isa::avx512) return in_avx512(work);
  if (isa == cpu::Isa::avx2) return in_avx2(work);
#endif
  in_portable_vectors(work);
}

}  // namespace tamis::detail
