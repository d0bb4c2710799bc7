// The part of set-up that follows the values: the Galerkin product R (A P), and from its pieces the
// three matrices of the cycle. The product is taken in double, because a coarse matrix is what is
// left after the fine one's entries have nearly cancelled. The cycle only needs float.
#include <utility>

#include "kernels/preconditioners/multigrid/hierarchy.hpp"
#include "kernels/sparse/product/product.hpp"
#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail::amg {

template <class F, class Extent, class Where>
void fill_adjoint_as(BlockCsr<const F, u32, Extent> matrix, BlockCsr<F, u32, Extent> adjoint,
                     Where where) {
  for_each_block_row(
      adjoint.pattern, adjoint.height, where, [=] TAMIS_LAMBDA(u32 node, u32 r, u32 entry) {
        const u32 other = adjoint.pattern.columns[entry];
        const u32 twin = matrix.pattern.find(other, node);
        for (u32 k = 0; k < adjoint.width; ++k) {
          adjoint.block_row(node, entry, r)[k] = conjugate(matrix.block_row(other, twin, k)[r]);
        }
      });
}

template <class F, class Where>
void fill_adjoint(BlockCsr<const F> matrix, BlockCsr<F> adjoint, Where where) {
  fill_adjoint_as(matrix, adjoint, where);
}

template <class F, class Extent, class Where>
Array<double, Where> restrict_mass(BlockCsr<const F, u32, Extent> r, const double* mass,
                                   Where where) {
  // Squares leave out the terms between a row's weights, which are about as large.
  constexpr double overlap = 2;
  Array<double, Where> coarse_masses(r.rows(), where);
  double* coarse_mass = coarse_masses.data();
  reduce_rows(
      r.pattern, r.height, where,
      [=] TAMIS_LAMBDA(u32 node, u32 row, u32 entry) -> double {
        const F* values = r.block_row(node, entry, row);
        const double* of_column = mass + r.pattern.columns[entry] * r.width;
        double sum = 0;
        for (u32 k = 0; k < r.width; ++k) sum += squared(widen(values[k])) * of_column[k];
        return sum;
      },
      [=] TAMIS_LAMBDA(u32 row, double sum) { coarse_mass[row] = overlap * sum; });
  return coarse_masses;
}

template <class W, class Extent, class Where>
void fill_smoothing(BlockCsr<const W, u32, Extent> a, const W* scale, Narrow<W>* smoothing,
                    Where where) {
  for_each_block_row(a.pattern, a.height, where, [=] TAMIS_LAMBDA(u32 node, u32 r, u32 entry) {
    const W* values = a.block_row(node, entry, r);
    const u32 row = node * a.height + r;
    for (u32 k = 0, column = a.pattern.columns[entry] * a.width; k < a.width; ++k, ++column) {
      smoothing[values + k - a.values] = as<Narrow<W>>(
          as<W>(row == column ? 1.0 : 0.0) - magnitude(scale[column]) * (scale[row] * values[k]));
    }
  });
}

template <class W, class Extent, class Where>
void fill_restriction(BlockCsr<const Narrow<W>, u32, Extent> r, const W* scale,
                      const W* coarse_scale, Narrow<W>* restriction, Where where) {
  for_each_block_row(r.pattern, r.height, where, [=] TAMIS_LAMBDA(u32 node, u32 row, u32 entry) {
    const Narrow<W>* values = r.block_row(node, entry, row);
    const W* of_column = scale + r.pattern.columns[entry] * r.width;
    const W of_row = coarse_scale[node * r.height + row];
    for (u32 k = 0; k < r.width; ++k) {
      const W scaled = of_column[k] == W{} ? W{} : of_row * widen(values[k]) / of_column[k];
      restriction[values + k - r.values] = as<Narrow<W>>(scaled);
    }
  });
}

/// P's entries are among those of A P, since A has its diagonal.
template <class W, class Extent, class Where>
void fill_prolongation(BlockCsr<const W, u32, Extent> ap, BlockCsr<const Narrow<W>, u32, Extent> p,
                       const W* scale, const W* coarse_scale, Narrow<W>* prolongation,
                       Where where) {
  for_each_block_row(ap.pattern, ap.height, where, [=] TAMIS_LAMBDA(u32 node, u32 r, u32 entry) {
    const W* values = ap.block_row(node, entry, r);
    const u32 other = ap.pattern.columns[entry];
    const W of_row = scale[node * ap.height + r];
    const double unscale = of_row == W{} ? 0 : 1 / magnitude(of_row);
    // A row of P is short. Nothing here branches on whether it has this column.
    const u32 first = p.pattern.offsets[node];
    const u32 length = p.pattern.length(node);
    u32 twin = first;
    for (u32 i = 1; i < length; ++i) twin += p.pattern.columns[first + i] <= other ? 1 : 0;
    const double share = length > 0 ? unscale * (p.pattern.columns[twin] == other) : 0;
    for (u32 k = 0; k < ap.width; ++k) {
      const W plain = length > 0 ? widen(p.block_row(node, twin, r)[k]) : W{};
      prolongation[values + k - ap.values] = as<Narrow<W>>(
          magnitude(coarse_scale[other * ap.width + k]) * (share * plain - of_row * values[k]));
    }
  });
}

template <class Extent, class W, class Where>
LevelValues<W, Where> fill_level_as(Level<W, Where>& level, const Level<W, Where>& next,
                                    const W* values, const Scaling<W, Where>& scaling,
                                    Character character, Where where) {
  using F = Narrow<W>;
  // `update` finds these in place, where graphs that were recorded earlier will look for them.
  const auto room = [&](Array<F, Where>& array, std::size_t size) {
    if (array.empty()) array = {size, where};
    return array.data();
  };
  const auto a = level.as_a(values).template with_extent<Extent>();
  const auto p = level.template as_p<const F>(level.p_values.data()).template with_extent<Extent>();
  auto r = level.template as_r<const F>(level.r_values.data()).template with_extent<Extent>();
  Array<F, Where> adjoint(level.r_values.empty() ? r.size() : 0, where);
  if (!adjoint.empty()) {
    fill_adjoint_as(p, level.as_r(adjoint.data()).template with_extent<Extent>(), where);
    r.values = adjoint.data();
  }

  Array<W, Where> ap_values(level.as_ap(values).size(), where);
  product_values(a, p, level.as_ap(ap_values.data()).template with_extent<Extent>(), where);
  const auto ap = level.template as_ap<const W>(ap_values.data()).template with_extent<Extent>();
  Array<W, Where> coarse(next.as_a(values).size(), where);
  product_values(r, ap, next.as_a(coarse.data()).template with_extent<Extent>(), where);
  auto coarse_scaling =
      find_scaling(next.template as_a<const W>(coarse.data()),
                   restrict_mass(r, scaling.mass.data(), where), character, where);

  const W* scale = scaling.scale.data();
  const W* coarse_scale = coarse_scaling.scale.data();
  fill_restriction(r, scale, coarse_scale, room(level.restriction, r.size()), where);
  adjoint = {};
  fill_prolongation(ap, p, scale, coarse_scale, room(level.prolongation, ap.size()), where);
  ap_values = {};
  fill_smoothing(a, scale, room(level.smoothing, a.size()), where);
  return {std::move(coarse), std::move(coarse_scaling)};
}

template <class W, class Where>
LevelValues<W, Where> fill_level(Level<W, Where>& level, const Level<W, Where>& next,
                                 const W* values, const Scaling<W, Where>& scaling,
                                 Character character, Where where) {
  return level.is_scalar() ? fill_level_as<Single>(level, next, values, scaling, character, where)
                           : fill_level_as<u32>(level, next, values, scaling, character, where);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(W)                                                                 \
  template void fill_adjoint(BlockCsr<const Narrow<W>>, BlockCsr<Narrow<W>>, Side);          \
  template LevelValues<W, Side> fill_level(Level<W, Side>&, const Level<W, Side>&, const W*, \
                                           const Scaling<W, Side>&, Character, Side);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_WIDE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
