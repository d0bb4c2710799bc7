// The values of a sparse product on the CPU: Gustavson's method, a row at a time.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/blocks.hpp"
#include "kernels/sparse/product/rows.hpp"

namespace tamis::detail {

/// A thread takes this many rows at a time: enough to repay its set-up, and few enough to share out
/// a small, dense product.
inline std::int64_t product_grain(std::int64_t rows) {
  return std::clamp<std::int64_t>(rows / 256, 64, 4096);
}

/// Where a row has its columns: a small table that stays in L1, with a search behind it for columns
/// that share a slot.
template <class U>
class RowPlaces {
 public:
  void hold(const U* columns, u32 length) {
    columns_ = columns;
    length_ = length;
    for (u32 k = 0; k < length; ++k) places_[slot_for(columns[k], bits)] = k;
  }
  u32 of(u32 column) const {
    const u32 place = places_[slot_for(column, bits)];
    return columns_[place] == column ? place : place_among(columns_, length_, column);
  }

 private:
  static constexpr int bits = 12;
  std::array<u32, 1 << bits> places_;
  const U* columns_ = nullptr;
  u32 length_ = 0;
};

/// Unless they are 0, `Inner` is A's width and `Width` is C's.
template <u32 Inner, u32 Width, class VA, class VB, class V, class U, class Extent>
void multiply_rows(BlockCsr<VA, U, Extent> a, BlockCsr<VB, U, Extent> b, BlockCsr<V, U, Extent> c,
                   Cpu cpu) {
  const U nodes = c.pattern.rows;
  parallel_for(cpu, nodes, product_grain(nodes), [=](std::int64_t begin, std::int64_t end) {
    const u32 inner = Inner != 0 ? Inner : a.width;
    const u32 width = Width != 0 ? Width : c.width;
    RowPlaces<U> places;
    for (auto node = static_cast<U>(begin); node < static_cast<U>(end); ++node) {
      const U first = c.pattern.offsets[node];
      const auto length = static_cast<u32>(c.pattern.length(node));
      places.hold(c.pattern.columns + first, length);
      V* const sums = c.row_values(first, length, 0);
      std::fill_n(sums, std::size_t{length} * c.height * c.width, V{});
      for (U i = a.pattern.offsets[node]; i < a.pattern.offsets[node + 1]; ++i) {
        const U middle = a.pattern.columns[i];
        for (U j = b.pattern.offsets[middle]; j < b.pattern.offsets[middle + 1]; ++j) {
          const std::size_t place = places.of(b.pattern.columns[j]);
          for (u32 r = 0; r < c.height; ++r) {
            V* __restrict const sum = sums + (std::size_t{r} * length + place) * c.width;
            const VA* const left = a.block_row(node, i, r);
            for (u32 m = 0; m < inner; ++m) {
              const VB* const right = b.block_row(middle, j, m);
              for (u32 k = 0; k < width; ++k) sum[k] += as<V>(left[m]) * as<V>(right[k]);
            }
          }
        }
      }
    }
  });
}

template <class VA, class VB, class V, class U, class Extent>
void product_values(BlockCsr<VA, U, Extent> a, BlockCsr<VB, U, Extent> b, BlockCsr<V, U, Extent> c,
                    Cpu cpu) {
  if constexpr (is_real<V> && !std::is_same_v<Extent, Single>) {  // Elasticity's shapes
    if (a.width == 3 && c.width == 6) return multiply_rows<3, 6>(a, b, c, cpu);
    if (a.width == 6 && c.width == 6) return multiply_rows<6, 6>(a, b, c, cpu);
  }
  multiply_rows<0, 0>(a, b, c, cpu);
}

}  // namespace tamis::detail
