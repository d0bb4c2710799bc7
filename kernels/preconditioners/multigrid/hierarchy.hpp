// The levels of a multigrid hierarchy, and the steps that build them. W is double or
// Complex<double>, in which set-up works whatever the caller's type. Every step allocates, and may
// synchronise. docs/internals/multigrid.md explains the method.
#pragma once

#include <type_traits>
#include <vector>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/blocks.hpp"
#include "kernels/sparse/canonical.hpp"
#include "kernels/sparse/product/rows.hpp"

namespace tamis::detail::amg {

/// What the cycle stores, and works in.
template <class W>
using Narrow = std::conditional_t<is_real<W>, float, Complex<float>>;

/// A level with no more rows is inverted.
inline constexpr u32 most_coarsest_rows = 150;

/// Weights are counted in these steps, so that their sum is exact, and a constant is interpolated
/// with no error at all.
inline constexpr u32 whole_weight = 1 << 14;
/// The most aggregates that a node takes from.
inline constexpr int most_weights = 4;

/// An entry of R, which is a weight, and the place of its twin in a row of P.
struct Share {
  u16 code;

  TAMIS_HOST_DEVICE static Share of(float weight, u32 place) {
    return {static_cast<u16>((static_cast<u32>(weight * whole_weight) - 1) * most_weights + place)};
  }
  TAMIS_HOST_DEVICE float weight() const {
    const u32 steps = code / most_weights + 1;
    return static_cast<float>(steps) / whole_weight;
  }
  TAMIS_HOST_DEVICE u32 place() const { return code % most_weights; }
};

/// Calls `body(fine, coarse)` with the unknowns of a node on two levels. Those of scalar problems
/// and of elasticity are extents that the compiler knows.
template <class W, class Body>
auto with_extents(u32 fine, u32 coarse, Body body) {
  if (fine == 1 && coarse == 1) return body(Single{}, Single{});
  if constexpr (is_real<W>) {
    if (fine == 2 && coarse == 3) return body(Fixed<2>{}, Fixed<3>{});
    if (fine == 3 && coarse == 3) return body(Fixed<3>{}, Fixed<3>{});
    if (fine == 3 && coarse == 6) return body(Fixed<3>{}, Fixed<6>{});
    if (fine == 6 && coarse == 6) return body(Fixed<6>{}, Fixed<6>{});
  }
  return body(fine, coarse);
}

/// A matrix A, and the way to the next one, R A P. The coarsest level has only `a` and `b` and `x`.
template <class W, class Where>
struct Level {
  using Pattern = OwnedPattern<u32, Where>;
  using Values = Array<Narrow<W>, Where>;

  u32 block = 1;         ///< the unknowns of a node
  u32 coarse_block = 1;  ///< and of a node of the next level
  Pattern a{};

  // The coarsening, which `update` keeps.
  Pattern p{};
  Pattern r{};
  Pattern ap{};
  Values p_values{};
  Values r_values{};  ///< none if R is P's adjoint
  /// If R is also scalar, these stand for P's columns and values, in a quarter of the memory.
  Array<Share, Where> shares{};

  // The cycle's three matrices, in the scaled unknowns, where smoothing is x += b - A x.
  Values smoothing{};     ///< I - A
  Values restriction{};   ///< R
  Values prolongation{};  ///< (I - A) P

  Values b{};
  Values x{};  ///< or the residual, on the way down

  u32 rows() const { return a.view().rows * block; }

  template <class V>
  BlockCsr<V> as_a(V* values) const {
    return {a.view(), values, block, block};
  }
  template <class V>
  BlockCsr<V> as_p(V* values) const {
    return {p.view(), values, block, coarse_block};
  }
  template <class V>
  BlockCsr<V> as_r(V* values) const {
    return {r.view(), values, coarse_block, block};
  }
  template <class V>
  BlockCsr<V> as_ap(V* values) const {
    return {ap.view(), values, block, coarse_block};
  }

  std::size_t bytes() const {
    std::size_t total = a.bytes() + p.bytes() + r.bytes() + ap.bytes() + shares.size_bytes();
    for (const Values* values :
         {&p_values, &r_values, &smoothing, &restriction, &prolongation, &b, &x}) {
      total += values->size_bytes();
    }
    return total;
  }
};

/// What set-up knows of each row of a level's matrix.
template <class W, class Where>
struct RowScaling {
  /// Multiplies the row; its size multiplies the column. That makes the diagonal positive, and puts
  /// the spectrum below 2. It is 0 for a row that is all rounding error.
  Array<W, Where> scale;
  /// The size of the diagonal, had nothing cancelled in making it. Rounding errors are relative to
  /// that.
  Array<double, Where> mass;
  /// The diagonal's size; 0 if the row is solved by itself, as at a fixed boundary.
  Array<double, Where> weight;
};

/// The facts about the caller's matrix that hold for every level.
struct MatrixFacts {
  bool hermitian;
  bool exactly_hermitian;  ///< but for the last few bits
  double noise;            ///< what is less than this, relative to its mass, counts as 0
};

/// With no `mass` this is the caller's matrix, and a row that can't be smoothed is an
/// ArgumentError.
template <class W, class Where>
RowScaling<W, Where> find_scaling(BlockCsr<const W> a, Array<double, Where> mass, MatrixFacts facts,
                                  Where where);

/// Vectors that a level's matrix nearly annihilates, row by row. With no values, it is a constant.
template <class W, class Where>
struct NearNull {
  Array<W, Where> values{};
  u32 vectors = 1;
  u32 translations = 1;  ///< how many of the first vectors tell which nodes are close
};

/// Gives `level` its coarsening, and returns the pattern of the next. `near_null` becomes the next
/// level's. If smoothing needs no help, or the graph won't shrink, the next level has no rows.
template <class W, class Where>
OwnedPattern<u32, Where> coarsen(Level<W, Where>& level, bool is_finest, const W* values,
                                 const RowScaling<W, Where>& scaling, NearNull<W, Where>& near_null,
                                 MatrixFacts facts, Where where);

/// Enqueues `adjoint`'s values, whose pattern is the transpose of `matrix`'s.
template <class F, class Where>
void fill_adjoint(BlockCsr<const F> matrix, BlockCsr<F> adjoint, Where where);

/// A level's matrix in full precision, which only set-up has.
template <class W, class Where>
struct LevelValues {
  Array<W, Where> values;
  RowScaling<W, Where> scaling;
};

/// Fills the cycle's matrices of `level`, and returns R A P, on the pattern of `next`.
template <class W, class Where>
LevelValues<W, Where> fill_level(Level<W, Where>& level, const Level<W, Where>& next,
                                 const W* values, RowScaling<W, Where> scaling, MatrixFacts facts,
                                 Where where);

/// Writes the dense inverse of the scaled matrix, by rows. If the matrix is singular, it is the
/// inverse with some unknowns held by springs.
template <class W, class Where>
void invert_coarsest(BlockCsr<const W> a, const RowScaling<W, Where>& scaling, MatrixFacts facts,
                     W* inverse, Where where);

/// The entry at a place, or 0.
template <class V, class Extent>
TAMIS_HOST_DEVICE std::remove_const_t<V> value_at(BlockCsr<V, u32, Extent> a, u32 row, u32 column) {
  const u32 node = row / a.height;
  const u32 first = a.pattern.offsets[node];
  const u32 length = a.pattern.length(node);
  const u32 entry = first + place_among(a.pattern.columns + first, length, column / a.width);
  if (length == 0 || a.pattern.columns[entry] != column / a.width) return {};
  return a.block_row(node, entry, row % a.height)[column % a.width];
}

/// Rows of A are multiplied by this, so that a negative diagonal acts as a positive one.
template <class W>
TAMIS_HOST_DEVICE W turn_of(W diagonal) {
  return diagonal == W{} ? W{} : conjugate(diagonal) / as<W>(magnitude(diagonal));
}

}  // namespace tamis::detail::amg

#define TAMIS_FOR_EACH_WIDE_SCALAR(X) X(double) X(Complex<double>)
