// One block's rows of y = alpha A x + beta y.
#pragma once

#include <algorithm>
#include <array>

#include "src/spmv/cpu/packed_matrix.hpp"
#include "src/spmv/cpu/scale.hpp"
#include "src/spmv/cpu/tiles.hpp"

namespace tamis::detail::cpu {

/// A tile works on copies of its x and y, which are compact whatever the caller's numbering. It
/// costs 4 bytes a row, and is weak where its rows use little of the cache lines that they touch.
/// Not inlined, so that other blocks don't need its stack.
template <class V>
[[gnu::noinline]] void multiply_tile(const Block& block, PartKernel<V> kernel, V alpha, const V* x,
                                     V beta, V* y, std::int64_t y_stride = 1) {
  alignas(cache_line) std::array<V, max_tile_bytes / sizeof(V)> inner_x;
  alignas(cache_line) std::array<V, max_tile_bytes / sizeof(V)> sums;
  const std::span<const std::uint32_t> rows = block.tile_rows;
  constexpr std::size_t lead = 128;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t ahead = rows[std::min(i + lead, rows.size() - 1)];
    __builtin_prefetch(x + ahead, 0, 2);
    __builtin_prefetch(y + ahead * y_stride, 1, 2);
    inner_x[i] = x[rows[i]];
  }
  std::fill_n(sums.data(), rows.size(), V{});
  for (const Part& part : block.parts)
    kernel(part, alpha, part.is_inner ? inner_x.data() : x, sums.data());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    V& element = y[rows[i] * y_stride];
    element = beta == V{} ? sums[i] : beta * element + sums[i];
  }
}

/// y starts at the block's first row, or for a tile at the matrix's.
template <class V>
void multiply_block(const Block& block, PartKernel<V> kernel, V alpha, const V* x, V beta, V* y) {
  if (block.kind == BlockKind::tile) return multiply_tile(block, kernel, alpha, x, beta, y);
  scale(beta, y, block.rows);
  for (const Part& part : block.parts)
    kernel(part, alpha, part.is_inner ? x + block.first_row : x, y);
}

}  // namespace tamis::detail::cpu
