// The product with several vectors, a block at a time.
#include <algorithm>
#include <array>
#include <bitset>
#include <utility>

#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"
#include "src/spmv/cpu/batch_kernels.hpp"
#include "src/spmv/cpu/block_product.hpp"
#include "src/spmv/cpu/packed_matrix.hpp"
#include "src/spmv/cpu/scale.hpp"
#include "src/spmv/cpu/walk.hpp"

namespace tamis::detail::cpu {
namespace {

/// A bit for each row of a block that has bands or slices.
using RowSet = std::bitset<max_sliced_rows>;

template <class V>
void scale_rows(V beta, Strided<V> y, std::int64_t rows, std::int64_t vectors) {
  if (y.vector_stride != 1) {
    for (std::int64_t v = 0; v < vectors; ++v) scale(beta, &y(0, v), rows);
  } else if (y.element_stride == vectors) {
    scale(beta, y.first, rows * vectors);
  } else {
    for (std::int64_t row = 0; row < rows; ++row) scale(beta, &y(row, 0), vectors);
  }
}

/// Whether a list is the first to reach these rows, and so may overwrite them.
bool claim(RowSet* written, std::uint32_t row, int height) {
  if (written == nullptr || (*written)[row]) return false;
  for (int level = 0; level < height; ++level) (*written)[row + level] = true;
  return true;
}

/// Two to four vectors, whose sums take less time than writing a batch and reading it back would.
template <class V>
using NarrowTile = Tile<V, 2, 16>;

/// Multiplies bands or slices as they are decoded, to the same bits as by way of a batch.
template <class V>
[[gnu::flatten]] void multiply_directly(const Part& part, auto value_in, RowSet* written,
                                        const NarrowTile<V> tile) {
  walk_lists(part, [&](std::uint32_t row, auto height, auto columns) {
    constexpr int rows = decltype(height)::value;
    typename NarrowTile<V>::Sums sums[rows]{};
    columns([&](std::uint32_t column, std::size_t slot) {
      const auto x = tile.load_x(column);
#pragma GCC unroll 3
      for (int level = 0; level < rows; ++level, slot += slice_lanes) {
        const V value = value_in(slot);
        sums[level].first.add_product(value, x.first);
        sums[level].second.add_product(value, x.second);
      }
    });
    const bool overwrites = claim(written, row, rows);
#pragma GCC unroll 3
    for (int level = 0; level < rows; ++level) tile.add_to_y(row + level, sums[level], overwrites);
  });
}

/// Decodes bands or slices, and calls `consume` for each full batch and the last. If `written` is
/// given, each row's first list overwrites it, and marks it there.
template <class V>
[[gnu::flatten]] void decode_lists(const Part& part, auto value_in, RowSet* written, auto consume) {
  Batch<V> batch;
  batch.height = 1;
  int lists = 0;
  std::size_t count = 0;
  const auto flush = [&] {
    batch.list_count = std::exchange(lists, 0);
    batch.column_count = std::exchange(count, 0);
    consume(batch);
  };
  walk_lists(part, [&](std::uint32_t row, auto height, auto columns) {
    const bool has_room = lists < batch.max_lists && count + max_list_length <= batch.max_columns;
    if (!has_room || height != batch.height) flush();
    batch.height = height;
    columns([&](std::uint32_t column, std::size_t slot) {
      batch.columns[count] = column;
      for (int level = 0; level < height; ++level, slot += slice_lanes) {
        batch.values[count * height + level] = value_in(slot);
      }
      ++count;
    });
    batch.lists[lists++] = {row, static_cast<std::uint16_t>(count), claim(written, row, height)};
  });
  flush();
}

template <class V>
[[gnu::flatten]] void decode_scattered(const Part& part, auto value_in, auto consume) {
  Batch<V> batch;
  batch.height = 0;
  int count = 0;
  const auto flush = [&] {
    batch.column_count = std::exchange(count, 0);
    consume(batch);
  };
  walk_scattered(part, [&](std::uint32_t row, std::uint32_t column, std::size_t slot) {
    if (count == batch.max_columns) flush();
    batch.rows[count] = row;
    batch.columns[count] = column;
    batch.values[count++] = value_in(slot);
  });
  flush();
}

/// From a tile's own numbers for rows and inner columns to the matrix's.
template <class V>
void renumber(Batch<V>& batch, std::span<const std::uint32_t> tile_rows, bool is_inner) {
  const auto to_matrix = [&](std::uint32_t& number) { number = tile_rows[number]; };
  if (is_inner) std::for_each_n(batch.columns, batch.column_count, to_matrix);
  if (batch.height == 0) {
    std::for_each_n(batch.rows, batch.column_count, to_matrix);
  } else {
    for (auto& list : std::span(batch.lists, batch.list_count)) to_matrix(list.row);
  }
}

/// Turns inner entries into their twins.
template <class V>
void mirror(Batch<V>& batch, Twins kind) {
  if (kind == Twins::conjugate) {
    for (V& value : std::span(batch.values, batch.column_count * std::max(batch.height, 1)))
      value = conjugate(value);
  }
  if (batch.height == 0) {
    std::swap_ranges(batch.rows, batch.rows + batch.column_count, batch.columns);
  } else {
    batch.is_transposed = true;
  }
}

/// Y = alpha A X + beta Y.
template <class V>
struct Product {
  static constexpr std::uint32_t rows_on_stack = max_tile_bytes / sizeof(V);

  V alpha;
  Strided<const V> x;
  V beta;
  Strided<V> y;
  std::int64_t vectors;
  Kernels<V> kernels;

  Product of_vectors(std::int64_t first, std::int64_t most) const {
    return {alpha,  x.from(0, first), beta, y.from(0, first), std::min(most, vectors - first),
            kernels};
  }

  /// Y must start at the block's origin.
  void run(const Block& block) const {
    if (x.element_stride != 1) return side_by_side(block);
    if (y.element_stride == 1 || block.kind == BlockKind::tile) return in_turn(block);
    block.rows <= rows_on_stack ? in_turn_to_rows(block) : side_by_side(block);
  }

  /// Contiguous vectors take turns at the block, which stays in the cache between them.
  void in_turn(const Block& block) const {
    for (std::int64_t v = 0; v < vectors; ++v) {
      if (block.kind == BlockKind::tile) {
        multiply_tile(block, kernels.part, alpha, &x(0, v), beta, &y(0, v), y.element_stride);
      } else {
        multiply_block(block, kernels.part, alpha, &x(0, v), beta, &y(0, v));
      }
    }
  }

  /// The same for a row-major Y, by way of contiguous sums.
  [[gnu::noinline]] void in_turn_to_rows(const Block& block) const {
    std::array<V, rows_on_stack> sums;
    for (std::int64_t v = 0; v < vectors; ++v) {
      multiply_block(block, kernels.part, alpha, &x(0, v), V{}, sums.data());
      for (std::uint32_t row = 0; row < block.rows; ++row)
        y(row, v) = beta == V{} ? sums[row] : beta * y(row, v) + sums[row];
    }
  }

  /// Each entry is decoded once, and meets all the vectors.
  void side_by_side(const Block& block) const {
    std::span<const Part> parts = block.parts;
    RowSet written;
    // Clearing the rows first would be a pass of its own over more than the cache holds.
    const bool overwrites = beta == V{} && !parts.empty() && parts[0].layout != Layout::scattered &&
                            parts[0].twins == Twins::none;
    if (overwrites) {
      add_part(block, parts[0], &written);
      parts = parts.subspan(1);
    }
    if (overwrites || block.kind == BlockKind::tile) {
      for (std::uint32_t row = 0; row < block.rows; ++row) {
        if (!written[row])
          scale_rows(beta, y.from(block.row_in_matrix(row) - block.origin(), 0), 1, vectors);
      }
    } else {
      scale_rows(beta, y, block.rows, vectors);
    }
    for (const Part& part : parts) add_part(block, part, nullptr);
  }

  void add_part(const Block& block, const Part& part, RowSet* written) const {
    const Strided<const V> part_x = part.is_inner ? x.from(block.origin(), 0) : x;
    const auto add = [&](Batch<V>& batch) {
      if (block.kind == BlockKind::tile) renumber(batch, block.tile_rows, part.is_inner);
      batch.is_transposed = false;
      kernels.batch(batch, alpha, part_x, y, vectors);
      if (part.twins == Twins::none) return;
      mirror(batch, part.twins);
      kernels.batch(batch, alpha, part_x, y, vectors);
    };
    const bool is_narrow = vectors >= 2 && vectors <= 4 && x.vector_stride == 1 &&
                           y.vector_stride == 1 && block.kind != BlockKind::tile &&
                           part.twins == Twins::none;
    with_values<V>(part, [&](auto value_in) {
      if (part.layout == Layout::scattered) {
        decode_scattered<V>(part, value_in, add);
      } else if (is_narrow) {
        multiply_directly<V>(part, value_in, written,
                             {alpha,
                              {part_x.first, part_x.element_stride, 1},
                              {y.first, y.element_stride, 1},
                              static_cast<int>(vectors)});
      } else {
        decode_lists<V>(part, value_in, written, add);
      }
    });
  }
};

template <class V>
void multiply_whole_rows(const PackedMatrix& matrix, const Product<V>& all, Cpu cpu) {
  // Neighbouring blocks use the same stretch of X. The cache holds that for only a few vectors if
  // each has lines of its own.
  const std::int64_t per_pass = all.x.element_stride == 1 ? 8 : all.vectors;
  for (std::int64_t done = 0; done < all.vectors; done += per_pass) {
    share_out(cpu, matrix.blocks.size(), [&](std::size_t index, int) {
      const Block& block = matrix.blocks[index];
      if (block.kind == BlockKind::piece) return;
      Product<V> some = all.of_vectors(done, per_pass);
      some.y = some.y.from(block.origin(), 0);
      some.run(block);
    });
  }
}

/// As many vectors at a time as the pieces' sums have room for on the stack. Not inlined, so that
/// other matrices don't need that room.
template <class V>
[[gnu::noinline]] void multiply_pieces(const PackedMatrix& matrix, const Product<V>& all, Cpu cpu) {
  constexpr std::int64_t per_pass = 128 / sizeof(V);
  std::array<std::array<V, per_pass>, max_pieces> sums;
  for (std::int64_t done = 0; done < all.vectors; done += per_pass) {
    const Product<V> some = all.of_vectors(done, per_pass);
    share_out(cpu, matrix.blocks.size(), [&](std::size_t index, int) {
      const Block& block = matrix.blocks[index];
      if (block.kind != BlockKind::piece) return;
      Product<V> piece = some;
      piece.beta = V{};
      // With one row any element stride will do, and 1 lets contiguous vectors take turns.
      piece.y = {sums[block.piece].data(), 1, 1};
      piece.run(block);
    });
    for_each_piece(matrix, [&](std::int64_t row, std::size_t piece, bool is_first) {
      if (is_first) scale_rows(some.beta, some.y.from(row, 0), 1, some.vectors);
      for (std::int64_t v = 0; v < some.vectors; ++v) some.y(row, v) += sums[piece][v];
    });
  }
}

template <class T>
auto strided(MultiVectorView<T, Cpu> view) {
  auto* first = device_pointer(view.elements.data());
  return Strided<std::remove_pointer_t<decltype(first)>>{first, view.element_stride(),
                                                         view.vector_stride()};
}

}  // namespace

template <Scalar T>
void multiply_several(const PackedMatrix& matrix, T alpha, MultiVectorView<const T, Cpu> x, T beta,
                      MultiVectorView<T, Cpu> y, Isa isa, int threads) {
  if (matrix.rows == 0 || y.vectors == 0) return;
  if (alpha == T{} || matrix.entries == 0) {
    return scale_rows(device_value(beta), strided(y), matrix.rows, y.vectors);
  }
  using V = DeviceScalar<T>;
  const Product<V> product{device_value(alpha), strided(x), device_value(beta),
                           strided(y),          y.vectors,  kernels_for<V>(isa)};
  const Cpu team = team_for(matrix, threads, y.vectors);
  multiply_whole_rows(matrix, product, team);
  if (!matrix.piece_rows.empty()) multiply_pieces(matrix, product, team);
}

#define TAMIS_INSTANTIATE(T)                                                               \
  template void multiply_several(const PackedMatrix&, T, MultiVectorView<const T, Cpu>, T, \
                                 MultiVectorView<T, Cpu>, Isa, int);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
