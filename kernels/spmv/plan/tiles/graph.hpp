// The graph that tiles are cut from, and what samples of it say.
#pragma once

#include <optional>

#include "kernels/spmv/plan/pattern.hpp"

namespace tamis::detail {

/// A square matrix as full blocks of `node_rows` squared entries, which may be one.
struct NodeGraph {
  Pattern pattern;  ///< of the blocks
  u32 node_rows;
  ValueBits values;
  bool hermitian;

  /// The matrix's entry for element (p, q) of a node's block.
  TAMIS_HOST_DEVICE u32 entry_of(u32 node, u32 block, u32 p, u32 q) const {
    if (node_rows == 1) return block;
    const u32 first = pattern.offsets[node];
    return node_rows * (node_rows * first + p * pattern.length(node) + block - first) + q;
  }

  /// The block that mirrors a node's block and has its values, or `none`. No two blocks have the
  /// same.
  TAMIS_HOST_DEVICE u32 twin_of(u32 node, u32 block) const {
    const u32 other = pattern.columns[block];
    const u32 twin = pattern.find(other, node);
    if (twin == pattern.entries || pattern.find(node, other) != block) return none;
    bool same = true;
    for (u32 p = 0; p < node_rows; ++p) {
      for (u32 q = 0; q < node_rows; ++q)
        same &= values.match(entry_of(node, block, p, q), entry_of(other, twin, q, p), hermitian);
    }
    return same ? twin : none;
  }
};

/// Shares of a sample of the entries off the diagonal.
struct SymmetryShares {
  double symmetric;
  double hermitian;
  double banded;  ///< their diagonal goes on, in rows near and far
};

SymmetryShares sample_symmetry(Pattern pattern, ValueBits values, Gpu gpu);

/// The pattern of the blocks, or nothing unless the matrix is wholly made of full, aligned blocks
/// of that size.
std::optional<HeldPattern> find_blocks(Pattern pattern, u32 node_rows, Gpu gpu);

}  // namespace tamis::detail
