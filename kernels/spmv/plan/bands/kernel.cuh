// The product of bands.
//
// Threads: a warp a band, a lane four rows that are 32 apart. Every load is contiguous.
// Bytes: a value's code and a bit for each row and diagonal; the bit alone where diagonals are
// constant. x and y once, if L2 holds the distance between diagonals.
// Weak: a warp takes many steps, so a small matrix leaves the device idle.
#pragma once

#include "kernels/spmv/plan/bands/layout.hpp"
#include "kernels/spmv/plan/call.cuh"
#include "kernels/spmv/plan/lanes.cuh"
#include "kernels/spmv/plan/values.cuh"
#include "kernels/spmv/plan/writer.cuh"

namespace tamis::detail {

template <class Values, class V = Values::Value>
struct BandReader {
  static constexpr int rows = Band::rows_a_lane;
  static constexpr int batch = 2;  ///< diagonals whose loads are in flight together
  static_assert(Band::diagonals_a_mask % batch == 0);

  const Band* bands;
  const u32* words;
  Values values;

  struct Operands {
    u32 mask;
    Values::Code codes[batch][rows];
    V gathered[batch][rows];

    __device__ bool has(int d, int j) const { return (mask & 1U << (8 * j + d)) != 0; }
  };

  /// Lane d keeps diagonal d's column, and with `Constant` its value too.
  template <bool Constant>
  __device__ void accumulate(Band band, const V* x, V (&sums)[rows]) const {
    const int lane = lane_id();
    const int diagonals = band.diagonals;
    const int kept = min(lane, diagonals - 1);
    const u32 kept_column = load_once(words + band.first_word + kept);
    const u32* masks = words + band.first_word + diagonals + lane;
    u32 next_mask = load_once(masks);
    const auto codes = values.codes + band.first_value;
    V kept_value{};
    if constexpr (Constant) kept_value = values.decode(values.load(codes + kept));

    const auto load = [&](int first) {
      Operands operands{next_mask, {}, {}};
      next_mask >>= batch;
      if ((first + batch) % Band::diagonals_a_mask == 0 && first + batch < diagonals) {
        next_mask = load_once(masks += warp_size);
      }
#pragma unroll
      for (int d = 0; d < batch; ++d) {
        const V* window = x + lane + static_cast<int>(from_lane(kept_column, first + d));
        const auto line = codes + (min(first + d, diagonals - 1) * Band::rows + lane);
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          if constexpr (!Constant) operands.codes[d][j] = values.load(line + j * warp_size);
          if (operands.has(d, j)) operands.gathered[d][j] = window[j * std::ptrdiff_t{warp_size}];
        }
      }
      return operands;
    };
    const auto add = [&](int first, const Operands& operands) {
#pragma unroll
      for (int d = 0; d < batch; ++d) {
        const V shared = Constant ? from_lane(kept_value, first + d) : V{};
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          const V value = Constant ? shared : values.decode(operands.codes[d][j]);
          if (operands.has(d, j)) sums[j] += value * operands.gathered[d][j];
        }
      }
    };

    // The loop turns between a batch's loads and its sums, so the compiler can't interleave them.
    Operands operands = load(0);
    int first = 0;
#pragma unroll 1
    for (; first + batch < diagonals; first += batch) {
      add(first, operands);
      operands = load(first + batch);
    }
    add(first, operands);
  }
};

template <class Values, class V = Values::Value>
__global__ void __launch_bounds__(warp_block_threads, sizeof(V) > sizeof(double) ? 4 : 8)
    bands_kernel(BandReader<Values> reader, u32 count, u32 rows, const V* x, RowWriter<V> writer) {
  const u32 index = warp_in_grid();
  if (index >= count) return;
  const Band band = reader.bands[index];
  await_previous_kernel();
  V sums[Band::rows_a_lane]{};
  if (band.constant && !std::is_same_v<Values, ConstantValues<V>>) {
    reader.template accumulate<true>(band, x, sums);
  } else {
    reader.template accumulate<false>(band, x, sums);
  }
  V terms{};
#pragma unroll
  for (int j = 0; j < Band::rows_a_lane; ++j) {
    const u32 row = band.first_row + j * warp_size + lane_id();
    if (row < rows) terms += writer.store(row, sums[j]);
  }
  writer.finish_warp(index, terms);
}

template <class Values, class V>
void with_kernel(const BandLayout& layout, const RegionCall<Values, V>& call, auto use) {
  use(bands_kernel<Values>, a_warp_each(layout.count()),
      BandReader<Values>{layout.bands.data(), layout.words.data(), call.values}, layout.count(),
      call.region.rows, call.x, call.writer);
}

}  // namespace tamis::detail
