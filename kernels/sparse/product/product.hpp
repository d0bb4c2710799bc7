// The sparse product C = A B, in two steps:
//
//   product_pattern(a, b, where)     finds C's pattern, whose columns rise
//   product_values(a, b, c, where)   enqueues filling in C's values
//
// For the second, no row of B may repeat a column. Each value is the sum of its terms in the order
// of A's entries, on either side. The three matrices may differ in precision, and hold blocks.
// Of blocks, a last argument may ask for only the upper triangle.
#pragma once

#include "kernels/backend/side.hpp"
#include "kernels/sparse/product/rows.hpp"

#ifndef TAMIS_GPU_SIDE
#include "kernels/sparse/product/cpu_values.hpp"
#elif TAMIS_HAS_CUDA
#include "kernels/sparse/product/gpu_block_values.cuh"
#include "kernels/sparse/product/gpu_values.cuh"
#else
#include "src/runtime/no_cuda.hpp"
#endif

namespace tamis::detail {

/// B has fewer than 2^31 columns. Allocates and synchronises. Throws ArgumentError, with the
/// figure, if the signed form of U can't count C's entries.
template <class U>
OwnedPattern<U, Cpu> product_pattern(CsrPattern<U> a, CsrPattern<U> b, Cpu cpu);
template <class U>
OwnedPattern<U, Gpu> product_pattern(CsrPattern<U> a, CsrPattern<U> b, Gpu gpu);

#if defined(TAMIS_GPU_SIDE) && !TAMIS_HAS_CUDA
template <class U>
OwnedPattern<U, Gpu> product_pattern(CsrPattern<U>, CsrPattern<U>, Gpu) {
  throw_no_cuda();
}
template <class A, class B, class C>
void product_values(A, B, C, Gpu, Wanted = Wanted::all) {
  throw_no_cuda();
}
#endif

}  // namespace tamis::detail
