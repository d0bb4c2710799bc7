// Coarsening where a node has several unknowns, or the near-null vectors B are not one constant.
//
// Nodes are aggregated and weighed as in a scalar problem. A block of P is then w B U^-1, for the
// node's weight w and rows B, and the aggregate's triangular factor U. The weights add up to 1, so
// P reproduces every near-null vector however its rows were cut. The next level's B is U.
#pragma once

#include "kernels/preconditioners/multigrid/couplings.hpp"
#include "kernels/preconditioners/multigrid/hierarchy.hpp"

namespace tamis::detail::amg {

/// Where the unknowns of a scalar problem were scaled, the constant is far from null. This then
/// gives what it has become; otherwise no values.
template <class W, class Where>
Array<W, Where> find_scaled_constant(BlockCsr<const W, u32, Single> a, const W* scale, Where where);

/// Clears B in each row that has no `weight`, and returns the scalar matrix on A's nodes that gives
/// the energy of the translations. For elasticity that is a Laplacian.
template <class W, class Where>
Array<W, Where> node_matrix(BlockCsr<const W> a, const double* weight,
                            NearNull<W, Where>& near_null, Where where);

/// The U that make each aggregate's columns of P orthogonal and of one length, as the rows'
/// `weight` measures them. `members` has the weights by aggregate. A column that depends on the
/// others gets a row of zeros.
template <class W, class Where>
NearNull<W, Where> factor_aggregates(BlockCsr<const Share> members, u32 block, const double* weight,
                                     const NearNull<W, Where>& near_null, Where where);

/// P's values.
template <class W, class Where>
Array<Narrow<W>, Where> weighted_blocks(const Weights<Where>& weights, u32 block,
                                        const NearNull<W, Where>& fine,
                                        const NearNull<W, Where>& coarse, Where where);

}  // namespace tamis::detail::amg
