// From the caller's matrix and options to the finest level.
#pragma once

#include "kernels/preconditioners/multigrid/hierarchy.hpp"
#include "tamis/multigrid.hpp"

namespace tamis::detail::amg {

/// The way from the caller's values to the finest level's: sorted, summed, in full blocks, and in
/// double precision. A matrix that is all of that already is read where it is.
template <Scalar T, class Where>
class Input {
 public:
  using V = DeviceScalar<T>;
  using W = Wide<V>;

  Input(OwnedPattern<u32, Where> pattern, Where where);

  /// Finds the block size and the rest, and gives `finest` its pattern. Called once, first.
  MatrixFacts examine(const V* values, const MultigridOptions<T>& options, Level<W, Where>& finest,
                      Where where);

  /// The finest level's values, which are in `copy` if they had to be made.
  const W* values(const V* given, Array<W, Where>& copy, Where where);

  std::size_t bytes() const { return canonical_.bytes() + places_.size_bytes(); }

 private:
  Canonical<u32, Where> canonical_;
  std::size_t entries_;
  /// Of the canonical entries among the blocks' values, unless all blocks are full.
  Array<u32, Where> places_;
  std::size_t size_;  ///< of the blocks' values
};

/// The caller's vectors, or the rigid motions of the coordinates, or a constant for each unknown.
template <Scalar T, class Where>
NearNull<Wide<DeviceScalar<T>>, Where> near_null_of(const MultigridOptions<T>& options, u32 rows,
                                                    u32 block, Where where);

}  // namespace tamis::detail::amg
