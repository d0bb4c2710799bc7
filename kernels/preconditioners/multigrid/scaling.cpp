// The smoother, which is folded into a scaling of the unknowns. It is Jacobi, damped in each row by
// Gershgorin's bound on the spectrum, so it converges for every definite matrix and needs no
// estimate of an eigenvalue: Baker, Falgout, Kolev and Yang, Multigrid smoothers for ultraparallel
// computing.
#include <cmath>
#include <string>
#include <utility>

#include "kernels/preconditioners/multigrid/hierarchy.hpp"
#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail::amg {

/// Of a row's sizes, as they are and with their columns scaled to a unit diagonal.
struct RowSizes {
  double plain;
  double scaled;

  friend TAMIS_HOST_DEVICE RowSizes operator+(RowSizes a, RowSizes b) {
    return {a.plain + b.plain, a.scaled + b.scaled};
  }
};

/// `scale` comes as the diagonal. A row that can't be smoothed gets a weight of NaN.
template <class W, class Extent, class Where>
void bound_rows(BlockCsr<const W, u32, Extent> a, const double* inverse_root, bool hermitian,
                W* scale, double* weight, Where where) {
  // The bound that the scaled matrix gets. Eigenvalues off the real axis need more damping.
  const double spectrum = hermitian ? 1.75 : 1.5;
  constexpr double nearly_alone = 1.01;
  reduce_rows(
      a.pattern, a.height, where,
      [=] TAMIS_LAMBDA(u32 node, u32 r, u32 entry) -> RowSizes {
        const W* values = a.block_row(node, entry, r);
        const double* of_column = inverse_root + a.pattern.columns[entry] * a.width;
        RowSizes sizes{};
        for (u32 k = 0; k < a.width; ++k) {
          sizes = sizes + RowSizes{magnitude(values[k]), magnitude(values[k]) * of_column[k]};
        }
        return sizes;
      },
      [=] TAMIS_LAMBDA(u32 row, RowSizes sizes) {
        const W diagonal = scale[row];
        const double root = inverse_root[row];
        // Each form of the bound is blind to the scalings that keep its kind of matrix.
        const double bound = hermitian ? sizes.scaled * root : sizes.plain * root * root;
        scale[row] = root * std::sqrt(bound > spectrum ? spectrum / bound : 1) * turn_of(diagonal);
        const bool sound = is_finite(sizes.plain) && (root > 0 || sizes.plain == 0);
        weight[row] = !sound ? NAN : bound > nearly_alone ? magnitude(diagonal) : 0;
      });
}

template <class Where>
void require_sound_rows(const double* weight, const double* mass, u32 rows, Where where) {
  const u32 row =
      find_first(rows, where, [=] TAMIS_LAMBDA(u32 i) { return std::isnan(weight[i]); });
  if (row == rows) return;
  const std::string name = "row " + std::to_string(row) + " (counting from 0)";
  if (read_back(mass + row, where) != 0) throw ArgumentError("multigrid met Inf or NaN in " + name);
  throw ArgumentError("multigrid divides by the diagonal, whose entry in " + name +
                      " is zero or missing");
}

template <class W, class Where>
RowScaling<W, Where> find_scaling(BlockCsr<const W> a, Array<double, Where> masses,
                                  MatrixFacts facts, Where where) {
  const bool is_given = masses.empty();
  if (is_given) masses = {a.rows(), where};
  Array<W, Where> scales(a.rows(), where);
  Array<double, Where> weights(a.rows(), where);
  W* scale = scales.data();
  double* mass = masses.data();
  const auto inverse_roots = tabulate<double>(a.rows(), where, [=] TAMIS_LAMBDA(u32 row) {
    const double size = magnitude(scale[row] = value_at(a, row, row));
    if (is_given) mass[row] = size;
    return size > facts.noise * mass[row] ? 1 / std::sqrt(size) : 0;
  });
  const double* roots = inverse_roots.data();
  with_extents<W>(a.height, a.height, [&](auto extent, auto) {
    bound_rows(a.with_extents(extent, extent), roots, facts.hermitian, scale, weights.data(),
               where);
  });
  if (is_given) require_sound_rows(weights.data(), mass, a.rows(), where);
  return {std::move(scales), std::move(masses), std::move(weights)};
}

#define TAMIS_INSTANTIATE(W)                                                                     \
  template RowScaling<W, Side> find_scaling(BlockCsr<const W>, Array<double, Side>, MatrixFacts, \
                                            Side);
TAMIS_FOR_EACH_WIDE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
