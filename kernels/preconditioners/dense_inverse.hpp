// The inverse of a small dense matrix, on one thread.
#pragma once

#include "kernels/backend/arithmetic.hpp"

namespace tamis::detail {

inline constexpr int max_inverted_rows = 32;

/// Gauss-Jordan elimination with partial pivoting, in place. Rows are `size` apart. Returns false
/// at a pivot of zero.
template <class W>
TAMIS_HOST_DEVICE bool invert_in_place(W* a, int size) {
  const auto exchange = [](W& x, W& y) {
    const W held = x;
    x = y;
    y = held;
  };
  u8 pivot_rows[max_inverted_rows];
  for (int k = 0; k < size; ++k) {
    int best = k;
    for (int i = k + 1; i < size; ++i) {
      if (!(magnitude(a[i * size + k]) <= magnitude(a[best * size + k]))) best = i;
    }
    pivot_rows[k] = static_cast<u8>(best);
    for (int c = 0; c < size; ++c) exchange(a[k * size + c], a[best * size + c]);
    const W pivot = a[k * size + k];
    if (pivot == W{}) return false;
    a[k * size + k] = as<W>(1.0);
    for (int c = 0; c < size; ++c) a[k * size + c] = a[k * size + c] / pivot;
    for (int i = 0; i < size; ++i) {
      if (i == k) continue;
      const W factor = a[i * size + k];
      a[i * size + k] = W{};
      for (int c = 0; c < size; ++c) a[i * size + c] = a[i * size + c] - factor * a[k * size + c];
    }
  }
  for (int k = size - 1; k >= 0; --k) {
    for (int i = 0; i < size; ++i) exchange(a[i * size + k], a[i * size + pivot_rows[k]]);
  }
  return true;
}

/// Whether an inverse is more than what rounding left of a singular matrix. The terms that make a 1
/// on the diagonal of their product tell, whatever the scales of the rows and columns. Inf and NaN
/// pass, for a solve to report.
template <class V, class W>
TAMIS_HOST_DEVICE bool is_sound_inverse(const V* a, const W* inverse, int size) {
  for (int i = 0; i < size; ++i) {
    double terms = 0;
    for (int k = 0; k < size; ++k)
      terms += magnitude(inverse[i * size + k] * widen(a[k * size + i]));
    if (is_finite(terms) && terms * size * epsilon<W> >= 1) return false;
  }
  return true;
}

}  // namespace tamis::detail
