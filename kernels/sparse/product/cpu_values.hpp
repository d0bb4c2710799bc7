// The values of a sparse product on the CPU: Gustavson's method, a row at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/blocks.hpp"
#include "kernels/sparse/product/rows.hpp"

namespace tamis::detail {

/// A thread takes this many rows at a time: enough to repay its set-up, and few enough to share out
/// a small, dense product.
inline std::int64_t product_grain(std::int64_t rows) {
  return std::clamp<std::int64_t>(rows / 256, 64, 4096);
}

inline constexpr u32 near_slots = 1 << 16;

/// One of `near_slots`. Columns that are near each other stay so, and share cache lines.
inline u16 near_slot_for(u32 column) {
  return static_cast<u16>(column + column / near_slots * 40503);
}

/// Where a row has its columns.
class RowPlaces {
 public:
  /// Calls `body` with a function from each of the rising columns to its place. Unless they are all
  /// near each other, some may share a slot of the table, and are then searched for.
  template <class U, class Body>
  void hold(const U* columns, u32 length, Body body) {
    if (length == 0) return;
    if (columns[length - 1] - columns[0] < near_slots) {
      for (u32 k = 0; k < length; ++k) places_[columns[k] % near_slots] = static_cast<u16>(k);
      return body([this](U column) -> std::size_t { return places_[column % near_slots]; });
    }
    for (u32 k = 0; k < length; ++k) places_[near_slot_for(columns[k])] = static_cast<u16>(k);
    body([=, this](U column) -> std::size_t {
      const u32 place = places_[near_slot_for(column)];
      return columns[place] == column ? place : place_among(columns, length, column);
    });
  }

 private:
  std::array<u16, near_slots> places_;
};

/// c += a b, for blocks whose rows are these many values apart.
template <class VA, class VB, class V, class Height, class Inner, class Width>
void add_block_product(const VA* a, std::size_t a_stride, const VB* b, std::size_t b_stride, V* c,
                       std::size_t c_stride, Height height, Inner inner, Width width) {
  V right[bound_of<Inner>][bound_of<Width>];
  for (u32 m = 0; m < inner; ++m) {
    for (u32 k = 0; k < width; ++k) right[m][k] = as<V>(b[m * b_stride + k]);
  }
  for (u32 r = 0; r < height; ++r, a += a_stride, c += c_stride) {
    V left[bound_of<Inner>];
    for (u32 m = 0; m < inner; ++m) left[m] = as<V>(a[m]);
#ifndef __clang__  // which warns where it declines
#pragma omp simd
#endif
    for (std::size_t k = 0; k < width; ++k) {
      V sum = c[k];
      for (u32 m = 0; m < inner; ++m) sum += left[m] * right[m][k];
      c[k] = sum;
    }
  }
}

/// Takes its arguments by value, so that the compiler knows that no store changes them.
template <class VA, class VB, class V, class U, class Height, class Inner, class Width>
[[gnu::flatten]] void multiply_nodes(BlockCsr<VA, U, Height, Inner> a,
                                     BlockCsr<VB, U, Inner, Width> b,
                                     BlockCsr<V, U, Height, Width> c, Wanted wanted, U begin,
                                     U end) {
  RowPlaces places;
  for (U node = begin; node < end; ++node) {
    const U first = c.pattern.offsets[node];
    const std::size_t length = c.pattern.length(node);
    V* const sums = c.row_values(first, length, 0);
    std::fill_n(sums, length * c.height * c.width, V{});
    places.hold(c.pattern.columns + first, length, [&](auto place_of) {
      for (U i = a.pattern.offsets[node]; i < a.pattern.offsets[node + 1]; ++i) {
        const U middle = a.pattern.columns[i];
        const VA* const left = a.block_row(node, i, 0);
        [[maybe_unused]] const VA only = *left;  // Loaded once, though `sums` might overlap it.
        for (std::size_t j = b.pattern.offsets[middle]; j < b.pattern.offsets[middle + 1]; ++j) {
          const U column = b.pattern.columns[j];
          if constexpr (decltype(a)::is_scalar && decltype(c)::is_scalar) {
            sums[place_of(column)] += as<V>(only) * as<V>(b.values[j]);
          } else if (wanted == Wanted::all || column >= node) {
            add_block_product(
                left, std::size_t{a.pattern.length(node)} * a.width, b.block_row(middle, j, 0),
                std::size_t{b.pattern.length(middle)} * b.width, sums + place_of(column) * c.width,
                length * c.width, c.height, a.width, c.width);
          }
        }
      }
    });
  }
}

template <class VA, class VB, class V, class U, class Height, class Inner, class Width>
void product_values(BlockCsr<VA, U, Height, Inner> a, BlockCsr<VB, U, Inner, Width> b,
                    BlockCsr<V, U, Height, Width> c, Cpu cpu, Wanted wanted = Wanted::all) {
  const U nodes = c.pattern.rows;
  parallel_for(cpu, nodes, product_grain(nodes), [&](std::int64_t begin, std::int64_t end) {
    multiply_nodes(a, b, c, wanted, static_cast<U>(begin), static_cast<U>(end));
  });
}

}  // namespace tamis::detail
