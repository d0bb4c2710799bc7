// The facts about a square matrix that decide which solver suits it.
#pragma once

#include <cstdint>
#include <limits>

#include "src/runtime/host_device.hpp"
#include "tamis/csr.hpp"

namespace tamis::detail {

/// Those of some rows. `+` gives those of both sets of rows.
struct MatrixTraits {
  static constexpr u64 no_row = std::numeric_limits<std::int64_t>::max();
  static constexpr u32 longest_in_a_mesh = 1024;

  u64 asymmetry;  ///< a sum of hashes, in which each entry cancels its mirror image
  u64 nonpositive_diagonals;
  u64 first_zero_on_diagonal;
  /// About how many rows sum to nearly zero, as those of diffusion and elasticity do.
  u64 balanced_rows = 0;
  /// Rows of more than `longest_in_a_mesh` entries, as a network's hubs are.
  u64 hubs = 0;
  /// About how many rows have many neighbours that are strangers to each other, as in a random
  /// graph.
  u64 tree_like_rows = 0;

  bool is_hermitian() const { return asymmetry == 0; }
  bool has_zero_on_diagonal() const { return first_zero_on_diagonal != no_row; }

  friend TAMIS_HOST_DEVICE MatrixTraits operator+(MatrixTraits a, MatrixTraits b) {
    return {a.asymmetry + b.asymmetry,
            a.nonpositive_diagonals + b.nonpositive_diagonals,
            a.first_zero_on_diagonal < b.first_zero_on_diagonal ? a.first_zero_on_diagonal
                                                                : b.first_zero_on_diagonal,
            a.balanced_rows + b.balanced_rows,
            a.hubs + b.hubs,
            a.tree_like_rows + b.tree_like_rows};
  }
};

/// For the rows of a checked, square matrix from `first_row` on. Allocates and synchronises.
template <Scalar T, Index I, class Where>
MatrixTraits traits_of(CsrView<T, I, Where> rows, std::int64_t first_row, Where where);

}  // namespace tamis::detail
