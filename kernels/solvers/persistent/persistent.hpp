// Many steps of a method in one launch, for a matrix that the GPU's shared memory holds.
//
// A method offers its step as a struct, which has:
//
//   progress, scalars, scaling      as its passes do
//   vectors()                       the addresses of its other pointers, which may be null or equal
//   operator()(space)               the step, with a fused preconditioner, on any kind of space
//
// A step may have up to 8 products and passes with sums in all, and a sum must follow each product.
// Its passes must leave zero where all their vectors are zero, and add at most four sums.
#pragma once

#include "kernels/backend/side.hpp"
#include "kernels/solvers/progress.hpp"
#include "kernels/vector/vector_space.hpp"

namespace tamis::detail {

/// Empty where no persistent kernel serves. Allocates and synchronises. The space must outlive the
/// result.
template <class Step, Scalar T>
PersistentSteps make_persistent(const Step& /*step*/, VectorSpace<T, Cpu>& /*space*/) {
  return {};
}

#if defined(TAMIS_GPU_SIDE) && !TAMIS_HAS_CUDA
template <class Step, Scalar T>
PersistentSteps make_persistent(const Step& /*step*/, VectorSpace<T, Gpu>& /*space*/) {
  return {};
}
#endif

}  // namespace tamis::detail

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/solvers/persistent/launcher.cuh"
#endif
