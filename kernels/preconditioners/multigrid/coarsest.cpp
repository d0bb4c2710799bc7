// The coarsest level's inverse.
#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/backend/loops.hpp"
#include "kernels/preconditioners/multigrid/hierarchy.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/preconditioners/multigrid/invert.cuh"
#endif

namespace tamis::detail::amg {

/// Gauss-Jordan elimination in place, on the largest diagonal entry left. At each step, the pivot's
/// column holds a vector whose energy the pivot is, so `noise` tells whether that is a null vector.
template <class W>
void invert_with_springs(W* a, const double* noise, u32 size, Cpu) {
  std::vector<bool> done(size);
  for (u32 step = 0; step < size; ++step) {
    u32 k = std::find(done.begin(), done.end(), false) - done.begin();
    for (u32 i = k; i < size; ++i) {
      if (!done[i] && magnitude(a[i * size + i]) > magnitude(a[k * size + k])) k = i;
    }
    double doubt = noise[k];
    for (u32 i = 0; i < size; ++i) {
      if (done[i]) doubt += squared(a[i * size + k]) * noise[i];
    }
    done[k] = true;

    W* const pivot_row = a + k * size;
    const W factor = magnitude(pivot_row[k]) > doubt ? reciprocal(pivot_row[k]) : as<W>(1.0);
    pivot_row[k] = as<W>(1.0);
    for (u32 j = 0; j < size; ++j) pivot_row[j] = factor * pivot_row[j];
    for (W* row = a; row < a + size * size; row += size) {
      if (row == pivot_row || row[k] == W{}) continue;
      const W multiple = std::exchange(row[k], W{});
      for (std::size_t j = 0; j < size; ++j) row[j] = row[j] - multiple * pivot_row[j];
    }
  }
}

#if defined(TAMIS_GPU_SIDE) && !TAMIS_HAS_CUDA
template <class W>
void invert_with_springs(W*, const double*, u32, Gpu) {
  throw_no_cuda();
}
#endif

template <class W, class Where>
void invert_coarsest(BlockCsr<const W> a, const RowScaling<W, Where>& scaling, MatrixFacts facts,
                     W* inverse, Where where) {
  const u32 size = a.rows();
  const W* scale = scaling.scale.data();
  const double* mass = scaling.mass.data();
  generate_into(inverse, size * size, where, [=] TAMIS_LAMBDA(u32 i) {
    return magnitude(scale[i % size]) * (scale[i / size] * value_at(a, i / size, i % size));
  });
  const auto noise = tabulate<double>(size, where, [=] TAMIS_LAMBDA(u32 i) {
    return facts.noise * (mass[i] * magnitude(scale[i])) * magnitude(scale[i]);
  });
  invert_with_springs(inverse, noise.data(), size, where);
  synchronize(where);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(W)                                                                    \
  template void invert_coarsest(BlockCsr<const W>, const RowScaling<W, Side>&, MatrixFacts, W*, \
                                Side);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_WIDE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
