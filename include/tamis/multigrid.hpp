// Algebraic multigrid: a preconditioner for matrices that come from meshes, grids and graphs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "tamis/csr.hpp"
#include "tamis/multi_vector.hpp"
#include "tamis/operator.hpp"

namespace tamis {

/// The most unknowns that a node may have, and the most near-null vectors.
inline constexpr int max_multigrid_block = 8;

/// None is needed. The arrays are on the same side as the matrix, and only set-up reads them.
template <Scalar T, class Where = Cpu>
struct MultigridOptions {
  /// For elasticity: a row for each node, and a vector for each axis. A node's unknowns must be
  /// consecutive rows of the matrix: its displacements, then any rotations.
  MultiVectorView<const double, Where> coordinates{};
  /// In place of coordinates: vectors that the matrix nearly annihilates, away from boundaries.
  /// Translations come first.
  MultiVectorView<const T, Where> near_null{};
  /// The unknowns of a node; 0 has it found from the coordinates or the matrix.
  int block_size = 0;
};

struct MultigridReport {
  struct Level {
    std::int64_t rows = 0;
    std::int64_t entries = 0;
  };
  std::vector<Level> levels{};  ///< from the given matrix to the coarsest
  int block_size = 1;
  int near_null_vectors = 1;
  bool hermitian = true;           ///< the matrix was found so, and then the preconditioner is
  double operator_complexity = 1;  ///< the entries of all levels over those of the first
  std::size_t bytes = 0;           ///< all the memory that it keeps
};

/// Copies share one hierarchy and its scratch, so only one `apply` or `update` may run at a time.
template <Scalar T, class Where>
struct Multigrid : Operator<T, Where> {
  MultigridReport report{};
};

namespace detail {
/// The options' arrays are on the host or, for a GPU, on either side.
template <Scalar T, Index Idx, class Where>
Multigrid<T, Where> make_multigrid(CsrView<T, Idx, Where> matrix, Where where,
                                   const MultigridOptions<T>& options);

template <class T, class From>
MultiVectorView<T, Cpu> on_any_side(MultiVectorView<T, From> view) {
  return {{view.elements.data(), view.elements.size()},
          view.length,
          view.vectors,
          view.order,
          view.leading_dimension};
}
}  // namespace detail

/// One V-cycle of smoothed aggregation. It is built on `where`, to which a host matrix is copied
/// first. Its `update` takes new values and keeps the coarsening. Both allocate and synchronise.
/// They throw OutOfMemoryError, or ArgumentError for a malformed matrix, one that isn't square or
/// has 2^31 or more entries, options that don't fit it, or a row with Inf, NaN, or a zero on its
/// diagonal beside other entries, which they name.
template <Scalar T, Index Idx, class From, class Where>
Multigrid<T, Where> multigrid(CsrView<T, Idx, From> matrix, Where where,
                              const std::type_identity_t<MultigridOptions<T, From>>& options = {}) {
  return detail::make_multigrid<T, Idx>(
      detail::on_side(matrix, where).view(), where,
      {detail::on_any_side(options.coordinates), detail::on_any_side(options.near_null),
       options.block_size});
}

template <Scalar T, Index Idx, class From, class Where>
Multigrid<T, Where> multigrid(const Csr<T, Idx, From>& matrix, Where where,
                              const std::type_identity_t<MultigridOptions<T, From>>& options = {}) {
  return multigrid(matrix.view(), where, options);
}

}  // namespace tamis
