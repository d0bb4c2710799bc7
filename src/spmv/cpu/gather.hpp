// Reads the elements of an array that some 8-bit or 16-bit codes name.
//
// This is compiled once for each instruction set, under the rule at the top of kernels.hpp.
#pragma once

#ifdef __AVX512F__
#include <immintrin.h>
#endif

#include "src/spmv/cpu/isa.hpp"
#include "src/spmv/cpu/lanes.hpp"

namespace tamis::detail::cpu {

template <int Count, int Bytes, Gather G, class V, class Code>
[[gnu::always_inline]] inline Lanes<V, Count, Bytes> gather(const V* array, const Code* codes) {
#ifdef __AVX512F__
  if constexpr (G == Gather::by_instruction) {
    const __m256i places = sizeof(Code) == 1 ? _mm256_cvtepu8_epi32(_mm_loadu_si64(codes))
                                             : _mm256_cvtepu16_epi32(_mm_loadu_epi16(codes));
    // A compiler that sees a full mask drops the zeros, and each gather then waits for the last.
    __mmask8 all = 0xFF;
    asm("" : "+Yk"(all));
    return {{_mm512_mask_i32gather_pd(_mm512_setzero_pd(), all, places, array, sizeof(V))}};
  }
#endif
  return Lanes<V, Count, Bytes>::generate([&](int i) { return array[codes[i]]; });
}

}  // namespace tamis::detail::cpu
