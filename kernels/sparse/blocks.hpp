// Matrices whose entries are small dense blocks, of which ordinary CSR is the 1 x 1 case.
#pragma once

#include <cstddef>
#include <type_traits>

#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// A block's height or width, where the compiler knows it. Otherwise that is a `u32`.
template <u32 N>
struct Fixed {
  TAMIS_HOST_DEVICE constexpr operator u32() const { return N; }
};
using Single = Fixed<1>;

/// The most that an extent may be.
template <class Extent>
inline constexpr u32 bound_of = 8;
template <u32 N>
inline constexpr u32 bound_of<Fixed<N>> = N;

template <class Extent>
inline constexpr bool is_fixed = !std::is_same_v<Extent, u32>;

/// `body(i)` for each i below `extent`, unrolled, so that arrays stay in registers.
template <class Extent, class Body>
TAMIS_HOST_DEVICE void unrolled(Extent extent, Body body) {
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
  for (u32 i = 0; i < bound_of<Extent>; ++i) {
    if (i < extent) body(i);
  }
}

/// The pattern's rows and columns are *nodes*, and each of its entries is a block. The values lie
/// as those of a CSR matrix with every block full: all of a node's first row, then its second.
template <class V, class U = u32, class Height = u32, class Width = Height>
struct BlockCsr {
  static constexpr bool is_scalar = bound_of<Height> == 1 && bound_of<Width> == 1;

  CsrPattern<U> pattern;
  V* values = nullptr;
  Height height{};
  Width width{};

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
    if constexpr (bound_of<Height> == 1) {
      return values + std::size_t{entry} * width;
    } else {
      const U first = pattern.offsets[node];
      return row_values(first, pattern.length(node), r) + std::size_t{entry - first} * width;
    }
  }

  template <class NewHeight, class NewWidth>
  BlockCsr<V, U, NewHeight, NewWidth> with_extents(NewHeight new_height, NewWidth new_width) const {
    return {pattern, values, new_height, new_width};
  }
};

}  // namespace tamis::detail
