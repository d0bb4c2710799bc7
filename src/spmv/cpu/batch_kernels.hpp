// Y += alpha * batch * X, a tile of the vectors at a time.
//
// A lane for each vector: a tile of a list's rows of Y stays in registers while the list's rows of
// X pass. A column costs one tile of X, which the rows of a list share. Weak on scattered entries,
// which each load and store a tile of Y.
//
// This is compiled once for each instruction set, under the rule at the top of kernels.hpp.
#pragma once

#include <cstdint>

#include "src/runtime/host_buffer.hpp"
#include "src/spmv/cpu/batch.hpp"
#include "src/spmv/cpu/isa.hpp"
#include "src/spmv/cpu/lanes.hpp"

namespace tamis::detail::cpu {

/// From `Half` to twice as many vectors, as two halves that overlap as far as they must. So a few
/// kernels serve every count, with no masks and no loop for the remainder.
template <class V, int Half, int Bytes>
class Tile {
 public:
  /// How many rows of X to ask for ahead: enough to hide memory, and a small part of the cache.
  static constexpr int lead = Half * sizeof(V) <= cache_line ? 48 : 4096 / (Half * sizeof(V));
  /// Along a list, the processor runs far enough ahead of a narrower tile by itself.
  static constexpr bool is_wide = Half * sizeof(V) >= cache_line / 2;

  [[gnu::always_inline]] Tile(V alpha, Strided<const V> x, Strided<V> y, int vectors)
      : alpha_(alpha), x_(x), y_(y), second_(vectors - Half) {}

  using Halves = Lanes<V, Half, Bytes>;
  struct Sums {
    Halves first;
    Halves second;
  };

  [[gnu::always_inline]] Sums load_x(std::uint32_t column) const {
    const V* row = x_.first + column * x_.element_stride;
    return {Halves::load(row), Halves::load(row + second_ * x_.vector_stride)};
  }

  [[gnu::always_inline]] void prefetch_x(std::uint32_t column) const {
    prefetch(x_.first + column * x_.element_stride);
  }
  [[gnu::always_inline]] void prefetch_y(std::uint32_t row) const {
    prefetch(y_.first + row * y_.element_stride);
  }

  [[gnu::always_inline]] void add_to_y(std::uint32_t row, const Sums& sums, bool overwrite) const {
    V* y = y_.first + row * y_.element_stride;
    if (y_.vector_stride == 1) {
      // Both halves are read before either is written, so they agree where they overlap.
      Sums after{};
      if (!overwrite) after = {Halves::load(y), Halves::load(y + second_)};
      after.first.add_product(alpha_, sums.first);
      after.second.add_product(alpha_, sums.second);
      after.first.store(y);
      after.second.store(y + second_);
    } else {
      V side_by_side[2 * Half];
      sums.first.store(side_by_side);
      sums.second.store(side_by_side + second_);
      for (int v = 0; v < second_ + Half; ++v, y += y_.vector_stride) {
        *y = (overwrite ? V{} : *y) + alpha_ * side_by_side[v];
      }
    }
  }

 private:
  [[gnu::always_inline]] void prefetch(const V* row) const {
    constexpr int line = cache_line / sizeof(V);
#pragma GCC unroll 4
    for (int v = 0; v < Half; v += line) {
      __builtin_prefetch(row + v);
      if constexpr (Half >= line) __builtin_prefetch(row + second_ + v);
    }
    if constexpr (is_wide) __builtin_prefetch(row + second_ + Half - 1);
  }

  V alpha_;
  Strided<const V> x_;
  Strided<V> y_;
  int second_;
};

template <int Height, class V, int Half, int Bytes>
void multiply_lists(const Batch<V>& batch, const Tile<V, Half, Bytes> tile) {
  using Sums = Tile<V, Half, Bytes>::Sums;
  const int lists = batch.list_count;
  const int columns = batch.column_count;
  constexpr int lists_ahead = 4;
  if (tile.is_wide) {
    const int first_few = columns < tile.lead ? columns : tile.lead;
    for (int i = 0; i < first_few; ++i) tile.prefetch_x(batch.columns[i]);
  }
  for (int list = 0, i = 0; list < lists; ++list) {
    const auto [row, end, overwrites] = batch.lists[list];
    if (tile.is_wide && list + lists_ahead < lists) {
      for (int level = 0; level < Height; ++level)
        tile.prefetch_y(batch.lists[list + lists_ahead].row + level);
    }
    Sums sums[Height]{};
    for (; i < end; ++i) {
      if (tile.is_wide && i + tile.lead < columns) tile.prefetch_x(batch.columns[i + tile.lead]);
      const Sums x = tile.load_x(batch.columns[i]);
#pragma GCC unroll 3
      for (int level = 0; level < Height; ++level) {
        const V value = batch.values[i * Height + level];
        sums[level].first.add_product(value, x.first);
        sums[level].second.add_product(value, x.second);
      }
    }
#pragma GCC unroll 3
    for (int level = 0; level < Height; ++level)
      tile.add_to_y(row + level, sums[level], overwrites);
  }
}

/// A list's rows of X stay in registers, and each of its columns loads and stores a tile of Y.
template <int Height, class V, int Half, int Bytes>
void multiply_transposed_lists(const Batch<V>& batch, const Tile<V, Half, Bytes> tile) {
  using Sums = Tile<V, Half, Bytes>::Sums;
  const int lists = batch.list_count;
  const int columns = batch.column_count;
  for (int list = 0, i = 0; list < lists; ++list) {
    Sums x[Height];
#pragma GCC unroll 3
    for (int level = 0; level < Height; ++level)
      x[level] = tile.load_x(batch.lists[list].row + level);
    for (const int end = batch.lists[list].end; i < end; ++i) {
      if (tile.is_wide && i + tile.lead < columns) tile.prefetch_y(batch.columns[i + tile.lead]);
      Sums sums{};
#pragma GCC unroll 3
      for (int level = 0; level < Height; ++level) {
        sums.first.add_product(batch.values[i * Height + level], x[level].first);
        sums.second.add_product(batch.values[i * Height + level], x[level].second);
      }
      tile.add_to_y(batch.columns[i], sums, false);
    }
  }
}

template <class V, int Half, int Bytes>
void multiply_entries(const Batch<V>& batch, const Tile<V, Half, Bytes> tile) {
  using Sums = Tile<V, Half, Bytes>::Sums;
  const int entries = batch.column_count;
  for (int i = 0; i < entries; ++i) {
    if (i + tile.lead < entries) {
      tile.prefetch_x(batch.columns[i + tile.lead]);
      tile.prefetch_y(batch.rows[i + tile.lead]);
    }
    const Sums x = tile.load_x(batch.columns[i]);
    Sums product{};
    product.first.add_product(batch.values[i], x.first);
    product.second.add_product(batch.values[i], x.second);
    tile.add_to_y(batch.rows[i], product, false);
  }
}

/// Tiles of 2 * `Half` vectors while they last, and then the narrowest tile that holds the rest.
template <int Height, int Half, int Bytes, class V>
void multiply_tiles(const Batch<V>& batch, V alpha, Strided<const V> x, Strided<V> y,
                    std::int64_t done, std::int64_t vectors) {
  constexpr int widest = 2 * Half;
  // The lanes of a half must lie side by side in X.
  while (vectors - done > (Half == 1 ? 0 : Half) && (Half == 1 || x.vector_stride == 1)) {
    const int count = vectors - done < widest ? static_cast<int>(vectors - done) : widest;
    const Tile<V, Half, Bytes> tile(
        alpha, {x.first + done * x.vector_stride, x.element_stride, x.vector_stride},
        {y.first + done * y.vector_stride, y.element_stride, y.vector_stride}, count);
    if constexpr (Height == 0) {
      multiply_entries(batch, tile);
    } else if (batch.is_transposed) {
      multiply_transposed_lists<Height>(batch, tile);
    } else {
      multiply_lists<Height>(batch, tile);
    }
    done += count;
  }
  if constexpr (Half > 1)
    multiply_tiles<Height, Half / 2, Bytes>(batch, alpha, x, y, done, vectors);
}

template <class V, int Bytes>
void multiply_batch(const Batch<V>& batch, V alpha, Strided<const V> x, Strided<V> y,
                    std::int64_t vectors) {
  // The sums must fit in registers, of which AVX-512 has 32 and the others 16.
  constexpr int lanes = Bytes / sizeof(V);
  constexpr int half = 4 * lanes;
  constexpr int shared_half = Bytes == 64 ? 2 * lanes : lanes;
  static_assert(max_slice_height == 3);
  switch (batch.height) {
    case 0:
      return multiply_tiles<0, half, Bytes>(batch, alpha, x, y, 0, vectors);
    case 1:
      return multiply_tiles<1, half, Bytes>(batch, alpha, x, y, 0, vectors);
    case 2:
      return multiply_tiles<2, shared_half, Bytes>(batch, alpha, x, y, 0, vectors);
    default:
      return multiply_tiles<3, shared_half, Bytes>(batch, alpha, x, y, 0, vectors);
  }
}

}  // namespace tamis::detail::cpu
