#include "src/spmv/cpu/partition.hpp"

#include <algorithm>
#include <bit>
#include <bitset>

#include "src/runtime/host_device.hpp"
#include "src/runtime/threads.hpp"
#include "src/spmv/cpu/layout.hpp"

#include "src/runtime/hash.hpp"

namespace tamis::detail::cpu {
namespace {

constexpr std::int64_t min_block_work = 1 << 12;
static_assert(work_of(max_sliced_rows, 0) > 2 * max_block_work);
constexpr std::int64_t max_tall_work = 1 << 22;
constexpr std::int64_t min_tall_blocks = 32;

/// The work is cut into equal shares, and each share into equal blocks. Only the blocks of one
/// share join into a tall block, so those too are equal, and their number suits the usual teams.
struct Grid {
  std::int64_t block_work;
  std::int64_t blocks_in_share;
  std::int64_t tall_rows;

  Grid(std::int64_t rows, std::int64_t entries, std::int64_t value_bytes)
      : tall_rows(cached_bytes / value_bytes) {
    const std::int64_t work = work_of(rows, entries);
    const std::int64_t needed =
        std::max({min_tall_blocks, ceil_div(rows, tall_rows), ceil_div(work, max_tall_work)});
    const std::int64_t shares = ceil_div(needed, 16) * 16;
    blocks_in_share = ceil_div(work, shares * max_block_work);
    block_work = std::max(min_block_work, ceil_div(work, shares * blocks_in_share));
  }

  std::int64_t share_of(const Extent& block) const {
    const std::int64_t middle =
        work_of(block.first_row, block.first_entry) + work_of(block.rows, block.entries) / 2;
    return middle / block_work / blocks_in_share;
  }
};

template <Index I>
std::vector<Extent> cut_rows(std::span<const I> offsets, std::int64_t block_work) {
  const std::int64_t rows = std::ssize(offsets) - 1;
  // A row that is cut has more entries than this, and so gives under twice its share of pieces.
  const std::int64_t piece_entries =
      std::max(4 * min_block_work, ceil_div<std::int64_t>(offsets.back(), max_pieces / 2));
  const auto length = [&](std::int64_t row) -> std::int64_t {
    return offsets[row + 1] - offsets[row];
  };
  const auto work_before = [&](std::int64_t row) { return work_of(row, offsets[row]); };

  std::vector<Extent> blocks;
  for (std::int64_t row = 0, end = 0; row < rows; row = end) {
    end = row + 1;
    if (length(row) > piece_entries) {
      const std::int64_t size = ceil_div(length(row), ceil_div(length(row), piece_entries));
      for (std::int64_t done = 0; done < length(row); done += size) {
        blocks.push_back(
            {BlockKind::piece, row, 1, offsets[row] + done, std::min(size, length(row) - done)});
      }
      continue;
    }
    // End on the grid, or a little past it to finish a band.
    const std::int64_t goal = (work_before(row) / block_work + 1) * block_work;
    const auto is_finished = [&] {
      return work_before(end) >= ((end - row) % band_rows == 0 ? goal : goal + block_work / 2);
    };
    while (end < rows && length(end) <= piece_entries && !is_finished()) ++end;
    blocks.push_back({BlockKind::rows, row, end - row, offsets[row], offsets[end] - offsets[row]});
  }
  return blocks;
}

/// Whether the entries touch more than one cache line of x for every three of them. Lines are
/// counted by their hashes.
template <Index I>
bool reuses_little(std::span<const I> columns, std::size_t value_bytes) {
  constexpr int hash_bits = 18;
  const int line_shift = std::countr_zero(cache_line / value_bytes);
  columns = columns.first(std::min<std::size_t>(columns.size(), max_block_work));
  std::bitset<1 << hash_bits> seen;
  for (const I column : columns) {
    seen[detail::slot_for(static_cast<std::uint32_t>(column >> line_shift), hash_bits)] = true;
  }
  return 3 * seen.count() > columns.size();
}

std::vector<Extent> join_tall_blocks(const std::vector<Extent>& blocks, const Grid& grid) {
  std::vector<Extent> joined;
  std::int64_t open_share = -1;
  for (const Extent& block : blocks) {
    const std::int64_t share = block.kind == BlockKind::tall ? grid.share_of(block) : -1;
    if (share >= 0 && share == open_share &&
        joined.back().rows + block.rows <= 2 * grid.tall_rows) {
      joined.back().rows += block.rows;
      joined.back().entries += block.entries;
    } else {
      joined.push_back(block);
    }
    open_share = share;
  }
  // With fewer rows, each entry would wait for the sum of the one before.
  for (Extent& block : joined) {
    if (block.kind == BlockKind::tall && block.rows < 8) block.kind = BlockKind::rows;
  }
  return joined;
}

}  // namespace

template <Index I>
std::vector<Extent> partition(std::span<const I> offsets, std::span<const I> columns,
                              std::int64_t cols, std::size_t value_bytes, Cpu cpu) {
  const auto bytes = static_cast<std::int64_t>(value_bytes);
  const Grid grid(std::ssize(offsets) - 1, offsets.back(), bytes);
  std::vector<Extent> blocks = cut_rows(offsets, grid.block_work);
  if (cols * bytes <= cached_bytes) return blocks;

  share_out(cpu, blocks.size(), [&](std::size_t index, int) {
    Extent& block = blocks[index];
    if (block.kind == BlockKind::rows &&
        reuses_little(columns.subspan(block.first_entry, block.entries), value_bytes)) {
      block.kind = BlockKind::tall;
    }
  });
  return join_tall_blocks(blocks, grid);
}

#define TAMIS_INSTANTIATE(I)                                                                   \
  template std::vector<Extent> partition(std::span<const I>, std::span<const I>, std::int64_t, \
                                         std::size_t, Cpu);
TAMIS_INSTANTIATE(std::int32_t)
TAMIS_INSTANTIATE(std::int64_t)

}  // namespace tamis::detail::cpu
