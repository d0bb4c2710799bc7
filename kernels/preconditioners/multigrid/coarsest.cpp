// The coarsest level's inverse. It is small enough that the host finds it soonest.
#include <algorithm>
#include <vector>

#include "kernels/backend/loops.hpp"
#include "kernels/preconditioners/multigrid/hierarchy.hpp"

namespace tamis::detail::amg {

/// Gauss-Jordan elimination in place, on the largest diagonal entry left. At each step, the pivot's
/// column holds a vector whose energy the pivot is, so `noise` tells whether that is a null vector.
template <class W>
void invert_with_springs(W* a, const W* noise, u32 size) {
  std::vector<bool> done(size);
  for (u32 step = 0; step < size; ++step) {
    u32 k = std::find(done.begin(), done.end(), false) - done.begin();
    for (u32 i = k; i < size; ++i) {
      if (!done[i] && magnitude(a[i * size + i]) > magnitude(a[k * size + k])) k = i;
    }
    double doubt = real_part(noise[k]);
    for (u32 i = 0; i < size; ++i) {
      if (done[i]) doubt += squared(a[i * size + k]) * real_part(noise[i]);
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

template <class W, class Where>
void invert_coarsest(BlockCsr<const W> a, const Scaling<W, Where>& scaling, Character character,
                     W* inverse, Where where) {
  const u32 size = a.rows();
  const W* scale = scaling.scale.data();
  const double* mass = scaling.mass.data();
  // The scaled matrix, and a last row of each unknown's rounding error.
  const auto dense = tabulate<W>(size * (size + 1), where, [=] TAMIS_LAMBDA(u32 i) {
    const u32 row = i / size;
    const u32 column = i % size;
    const double of_column = magnitude(scale[column]);
    if (row == size) return as<W>(character.noise * (mass[column] * of_column) * of_column);
    return of_column * (scale[row] * value_at(a, row, column));
  });
  std::vector<W> on_host(dense.size());
  copy_elements(dense.data(), dense.size(), on_host.data(), where);
  synchronize(where);
  invert_with_springs(on_host.data(), on_host.data() + size * size, size);
  copy_elements(on_host.data(), size * size, inverse, where);
  synchronize(where);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(W) \
  template void invert_coarsest(BlockCsr<const W>, const Scaling<W, Side>&, Character, W*, Side);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_WIDE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
