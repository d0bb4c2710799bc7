// The part of set-up that follows the values: the Galerkin product R (A P), and from its pieces the
// three matrices of the cycle. The product is taken in double, because a coarse matrix is what is
// left after the fine one's entries have nearly cancelled. The cycle only needs float.
#include <utility>

#include "kernels/preconditioners/multigrid/hierarchy.hpp"
#include "kernels/sparse/generate_blocks.hpp"
#include "kernels/sparse/product/product.hpp"

namespace tamis::detail::amg {

template <class F, class Fine, class Coarse, class Where>
void fill_adjoint_as(BlockCsr<const F, u32, Fine, Coarse> matrix,
                     BlockCsr<F, u32, Coarse, Fine> adjoint, Where where) {
  generate_blocks(adjoint, where, [=] TAMIS_LAMBDA(u32 node, u32 entry, u32 k) {
    const u32 other = adjoint.pattern.columns[entry];
    const F* row = matrix.block_row(other, matrix.pattern.find(other, node), k);
    return [=](u32 r) { return conjugate(row[r]); };
  });
}

template <class F, class Where>
void fill_adjoint(BlockCsr<const F> matrix, BlockCsr<F> adjoint, Where where) {
  fill_adjoint_as(matrix, adjoint, where);
}

/// Gives the blocks below the diagonal of a Hermitian matrix their values, from those above.
template <class W, class Extent, class Where>
void mirror(BlockCsr<W, u32, Extent> a, Where where) {
  generate_blocks(
      a, where,
      [=] TAMIS_LAMBDA(u32 node, u32 entry, u32 k) {
        const u32 other = a.pattern.columns[entry];
        const u32 twin = a.pattern.find(other, node);
        const W* row = twin < a.pattern.entries ? a.block_row(other, twin, k) : nullptr;
        return [=](u32 r) { return row != nullptr ? conjugate(row[r]) : W{}; };
      },
      BelowDiagonal{});
}

/// Writes R's values, and P's columns and values.
template <class F, class Where>
void unfold_shares(const Share* shares, CsrPattern<u32> r, F* r_values, const u32* p_offsets,
                   u32* p_columns, F* p_values, Where where) {
  const BlockCsr<F, u32, Single> restriction{r, r_values};
  generate_blocks(restriction, where, [=] TAMIS_LAMBDA(u32 aggregate, u32 entry, u32) {
    const u32 twin = p_offsets[r.columns[entry]] + shares[entry].place();
    const F weight = p_values[twin] = as<F>(shares[entry].weight());
    p_columns[twin] = aggregate;
    return [=](u32) { return weight; };
  });
}

template <class F, class Fine, class Coarse, class Where>
Array<double, Where> restrict_mass(BlockCsr<F, u32, Coarse, Fine> r, const double* mass,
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

template <class W, class Fine, class Where>
void fill_smoothing(BlockCsr<const W, u32, Fine> a, const W* scale, Narrow<W>* values,
                    Where where) {
  const BlockCsr<Narrow<W>, u32, Fine> smoothing{a.pattern, values, a.height, a.width};
  generate_blocks(smoothing, where, [=] TAMIS_LAMBDA(u32 node, u32 entry, u32 k) {
    const u32 column = a.pattern.columns[entry] * a.width + k;
    const double of_column = magnitude(scale[column]);
    return [=, &a](u32 r) {
      const u32 row = node * a.height + r;
      return as<Narrow<W>>(as<W>(static_cast<double>(row == column)) -
                           of_column * (scale[row] * a.block_row(node, entry, r)[k]));
    };
  });
}

template <class W, class Fine, class Coarse, class Where>
void scale_restriction(BlockCsr<Narrow<W>, u32, Coarse, Fine> r, const W* scale,
                       const W* coarse_scale, Where where) {
  generate_blocks(r, where, [=] TAMIS_LAMBDA(u32 node, u32 entry, u32 k) {
    const W of_column = scale[r.pattern.columns[entry] * r.width + k];
    const W unscale = of_column == W{} ? W{} : reciprocal(of_column);
    return [=, &r](u32 row) {
      return as<Narrow<W>>(coarse_scale[node * r.height + row] * unscale *
                           widen(r.block_row(node, entry, row)[k]));
    };
  });
}

/// P's entries are among those of A P, since A has its diagonal.
template <class W, class Fine, class Coarse, class Where>
void fill_prolongation(BlockCsr<const W, u32, Fine, Coarse> ap,
                       BlockCsr<const Narrow<W>, u32, Fine, Coarse> p, const W* scale,
                       const W* coarse_scale, Narrow<W>* values, Where where) {
  const BlockCsr<Narrow<W>, u32, Fine, Coarse> prolongation{ap.pattern, values, ap.height,
                                                            ap.width};
  const auto inverses = tabulate<double>(ap.rows(), where, [=] TAMIS_LAMBDA(u32 row) {
    return scale[row] == W{} ? 0 : 1 / magnitude(scale[row]);
  });
  const double* unscale = inverses.data();
  generate_blocks(prolongation, where, [=] TAMIS_LAMBDA(u32 node, u32 entry, u32 k) {
    const u32 other = ap.pattern.columns[entry];
    const double of_column = magnitude(coarse_scale[other * ap.width + k]);
    // A row of P is short. Nothing here branches on whether it has this column.
    const u32 first = p.pattern.offsets[node];
    const u32 length = p.pattern.length(node);
    u32 twin = first;
    bool has_twin = false;
    for (u32 i = 0; i < most_weights; ++i) {
      const u32 held = p.pattern.columns[Least{}(first + i, p.pattern.entries - 1)];
      const bool fits = (i < length ? held : ~u32{0}) == other;
      twin += fits ? i : 0;
      has_twin |= fits;
    }
    const double share = has_twin;
    return [=, &ap, &p](u32 r) {
      const u32 row = node * ap.height + r;
      const W plain = length > 0 ? widen(p.block_row(node, twin, r)[k]) : W{};
      return as<Narrow<W>>(of_column * (share * unscale[row] * plain -
                                        scale[row] * ap.block_row(node, entry, r)[k]));
    };
  });
}

template <class W, class Fine, class Coarse, class Where>
LevelValues<W, Where> fill_level_as(Fine fine, Coarse coarse, Level<W, Where>& level,
                                    const Level<W, Where>& next, const W* values,
                                    RowScaling<W, Where> scaling, MatrixFacts facts, Where where) {
  using F = Narrow<W>;
  // `update` finds these in place, where graphs that were recorded earlier will look for them.
  const auto room = [&](Array<F, Where>& array, std::size_t size) {
    if (array.empty()) array = {size, where};
    return array.data();
  };
  scaling.weight = {};
  const auto a = level.as_a(values).with_extents(fine, fine);
  auto p = level.template as_p<const F>(level.p_values.data()).with_extents(fine, coarse);
  auto r = level.template as_r<F>(nullptr).with_extents(coarse, fine);
  r.values = room(level.restriction, r.size());
  Array<u32, Where> p_columns(level.shares.size(), where);
  Array<F, Where> p_values(level.shares.size(), where);
  if (!level.shares.empty()) {
    unfold_shares(level.shares.data(), r.pattern, r.values, p.pattern.offsets, p_columns.data(),
                  p_values.data(), where);
    p.pattern.entries = r.pattern.entries;
    p.pattern.columns = p_columns.data();
    p.values = p_values.data();
  } else if (level.r_values.empty()) {
    fill_adjoint_as(p, r, where);
  } else {
    copy_elements(level.r_values.data(), r.size(), r.values, where);
  }
  auto coarse_mass = restrict_mass(r, scaling.mass.data(), where);
  scaling.mass = {};

  Array<W, Where> ap_values(level.as_ap(values).size(), where);
  product_values(a, p, level.as_ap(ap_values.data()).with_extents(fine, coarse), where);
  const auto ap = level.template as_ap<const W>(ap_values.data()).with_extents(fine, coarse);
  Array<W, Where> rap(next.as_a(values).size(), where);
  const auto next_a = next.as_a(rap.data()).with_extents(coarse, coarse);
  if constexpr (decltype(next_a)::is_scalar) {
    product_values(r, ap, next_a, where);
  } else {
    const bool halves = facts.exactly_hermitian;
    product_values(r, ap, next_a, where, halves ? Wanted::from_diagonal : Wanted::all);
    if (halves) mirror(next_a, where);
  }
  auto coarse_scaling =
      find_scaling(next.template as_a<const W>(rap.data()), std::move(coarse_mass), facts, where);

  const W* scale = scaling.scale.data();
  const W* coarse_scale = coarse_scaling.scale.data();
  scale_restriction(r, scale, coarse_scale, where);
  fill_prolongation(ap, p, scale, coarse_scale, room(level.prolongation, ap.size()), where);
  ap_values = {};
  fill_smoothing(a, scale, room(level.smoothing, a.size()), where);
  return {std::move(rap), std::move(coarse_scaling)};
}

template <class W, class Where>
LevelValues<W, Where> fill_level(Level<W, Where>& level, const Level<W, Where>& next,
                                 const W* values, RowScaling<W, Where> scaling, MatrixFacts facts,
                                 Where where) {
  return with_extents<W>(level.block, level.coarse_block, [&](auto fine, auto coarse) {
    return fill_level_as(fine, coarse, level, next, values, std::move(scaling), facts, where);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(W)                                                                 \
  template void fill_adjoint(BlockCsr<const Narrow<W>>, BlockCsr<Narrow<W>>, Side);          \
  template LevelValues<W, Side> fill_level(Level<W, Side>&, const Level<W, Side>&, const W*, \
                                           RowScaling<W, Side>, MatrixFacts, Side);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_WIDE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
