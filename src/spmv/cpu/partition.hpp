// Cuts a matrix into blocks, the units that threads take. The cuts depend on the matrix alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/types.hpp"

#include "tamis/where.hpp"

namespace tamis::detail::cpu {

enum class BlockKind : std::uint8_t {
  rows,   ///< whole rows, few enough that their y stays in the nearest caches
  tall,   ///< many more rows, because few would use each cache line of x only once
  piece,  ///< part of one row that is too long for one thread
  tile,   ///< rows from anywhere that are close together in the matrix's graph
};

/// What a core's second-level cache can be trusted to hold of x or y, beside the matrix's stream.
inline constexpr std::int64_t cached_bytes = 512 << 10;

/// A product keeps the sums of the pieces on its stack.
inline constexpr int max_pieces = 512;

struct Extent {
  BlockKind kind = BlockKind::rows;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  std::int64_t first_entry = 0;
  std::int64_t entries = 0;
};

/// A measure of the time that a product takes, in entries.
constexpr std::int64_t work_of(std::int64_t rows, std::int64_t entries) {
  return 3 * rows + entries;
}

/// What an ordinary block of a large matrix holds.
inline constexpr std::int64_t max_block_work = 1 << 16;

/// Blocks of about equal work, in row order, for a valid matrix with at least one entry.
template <Index I>
std::vector<Extent> partition(std::span<const I> offsets, std::span<const I> columns,
                              std::int64_t cols, std::size_t value_bytes, Cpu cpu);

}  // namespace tamis::detail::cpu
