// Matrices whose entries are small dense blocks, of which ordinary CSR is the 1 x 1 case.
#pragma once

#include <cstddef>

#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// An extent of 1 that the compiler knows of.
struct Single {
  TAMIS_HOST_DEVICE constexpr operator u32() const { return 1; }
};

/// The pattern's rows and columns are *nodes*, and each of its entries is a block. The values lie
/// as those of a CSR matrix with every block full: all of a node's first row, then its second.
/// `Extent` is `u32` or `Single`.
template <class V, class U = u32, class Extent = u32>
struct BlockCsr {
  CsrPattern<U> pattern;
  V* values = nullptr;
  Extent height{};
  Extent width{};

  TAMIS_HOST_DEVICE U rows() const { return pattern.rows * height; }
  TAMIS_HOST_DEVICE std::size_t size() const {
    return std::size_t{pattern.entries} * height * width;
  }

  /// Row r of the node whose blocks are `length` entries from `first`.
  TAMIS_HOST_DEVICE V* row_values(U first, U length, u32 r) const {
    return values + (std::size_t{first} * height + std::size_t{r} * length) * width;
  }
  /// Row r of the block that is `entry`, which belongs to `node`.
  TAMIS_HOST_DEVICE V* block_row(U node, U entry, u32 r) const {
    if constexpr (std::is_same_v<Extent, Single>) {
      return values + entry;
    } else {
      const U first = pattern.offsets[node];
      return row_values(first, pattern.length(node), r) + std::size_t{entry - first} * width;
    }
  }

  /// The same, with extents of another type.
  template <class To>
  BlockCsr<V, U, To> with_extent() const {
    if constexpr (std::is_same_v<To, Single>) {
      return {pattern, values};
    } else {
      return {pattern, values, height, width};
    }
  }
};

}  // namespace tamis::detail
