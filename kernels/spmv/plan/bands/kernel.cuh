// The product of bands.
//
// Threads: a warp a band, a lane four rows that are 32 apart. Every load is contiguous. With
// vectors abreast, neighbouring lanes have the same rows of different vectors.
// Bytes: a value's code and a bit for each row and diagonal; the bit alone where diagonals are
// constant or mirrored. Mirror images, x and y once, if L2 holds the distance between diagonals.
// Weak: a warp takes many steps, so a small matrix leaves the device idle.
#pragma once

#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/spmv/plan/bands/layout.hpp"
#include "kernels/spmv/plan/call.cuh"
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
  u32 first_row;  ///< of the region

  struct Operands {
    u32 mask;
    Values::Code codes[batch][rows];
    V gathered[batch][rows];

    __device__ bool has(int d, int j) const { return (mask & 1U << (8 * j + d)) != 0; }
  };

  /// x for the lane's row j. `start` may have wrapped.
  __device__ static V element(const V* x, u32 start, int lane, int j) {
    return (x + lane + static_cast<int>(start))[j * std::ptrdiff_t{warp_size}];
  }
  __device__ static V element(Strided<V> x, u32 start, int lane, int j) {
    return x[start + j * warp_size + lane];
  }

  /// Lane d keeps diagonal d's column, and its one value or its mirror image's positions.
  /// `lane` is the first of this thread's rows.
  template <Band::Values Kind, class X>
  __device__ void accumulate(Band band, int lane, X x, V (&sums)[rows]) const {
    constexpr bool constant = Kind == Band::Values::constant;
    constexpr bool mirrored = Kind == Band::Values::mirrored;
    const int diagonals = band.diagonals;
    const int kept = min(lane_id(), diagonals - 1);
    const u32 kept_column = load_once(words + band.first_word + kept);
    const u32* masks = words + band.first_word + diagonals + lane;
    u32 next_mask = load_once(masks);
    const auto codes = values.codes + band.first_value;
    V kept_value{};
    if constexpr (constant) kept_value = values.decode(values.load(codes + kept));
    u32 kept_positions[2]{};
    u32 conjugated = 0;
    if constexpr (mirrored) {
      const u32* positions = words + band.first_word + band.words();
      kept_positions[0] = load_once(positions + kept);
      kept_positions[1] = load_once(positions + diagonals + kept);
      if constexpr (!std::is_floating_point_v<V>)
        conjugated = positions[std::ptrdiff_t{2} * diagonals];
    }

    const auto load = [&](int first) {
      Operands operands{next_mask, {}, {}};
      next_mask >>= batch;
      if ((first + batch) % Band::diagonals_a_mask == 0 && first + batch < diagonals) {
        next_mask = load_once(masks += warp_size);
      }
#pragma unroll
      for (int d = 0; d < batch; ++d) {
        const u32 start = from_lane(kept_column, first + d);
        const auto line = codes + (min(first + d, diagonals - 1) * Band::rows + lane);
        if constexpr (mirrored) {
          const u32 early = from_lane(kept_positions[0], first + d);
          const u32 late = from_lane(kept_positions[1], first + d);
          const u32 early_rows = Band::rows - (start - first_row) % Band::rows;
#pragma unroll
          for (int j = 0; j < rows; ++j) {
            const u32 row = j * warp_size + lane;
            operands.codes[d][j] = values.codes[(row < early_rows ? early : late) + row];
          }
        }
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          if constexpr (!constant && !mirrored)
            operands.codes[d][j] = values.load(line + j * warp_size);
          if (operands.has(d, j)) operands.gathered[d][j] = element(x, start, lane, j);
        }
      }
      return operands;
    };
    const auto add = [&](int first, const Operands& operands) {
#pragma unroll
      for (int d = 0; d < batch; ++d) {
        const V shared = constant ? from_lane(kept_value, first + d) : V{};
#pragma unroll
        for (int j = 0; j < rows; ++j) {
          V value = constant ? shared : values.decode(operands.codes[d][j]);
          if (mirrored && has_lane(conjugated, first + d)) value = conjugate(value);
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

  template <class X>
  __device__ void accumulate(Band band, int lane, X x, V (&sums)[rows]) const {
    if constexpr (is_stored<Values>) {
      if (band.kind == Band::Values::mirrored)
        return accumulate<Band::Values::mirrored>(band, lane, x, sums);
    }
    if (band.is_constant() && !std::is_same_v<Values, ConstantValues<V>>)
      return accumulate<Band::Values::constant>(band, lane, x, sums);
    accumulate<Band::Values::own>(band, lane, x, sums);
  }
};

template <bool Plain, class V>
__device__ V store_band(u32 first, u32 rows, const V (&sums)[Band::rows_a_lane],
                        const RowWriter<V>& writer) {
  V weights[Band::rows_a_lane];
#pragma unroll
  for (int j = 0; j < Band::rows_a_lane; ++j)
    weights[j] = writer.weight(min(first + j * warp_size, rows - 1));
  V terms{};
#pragma unroll
  for (int j = 0; j < Band::rows_a_lane; ++j) {
    const u32 row = first + j * warp_size;
    if (row < rows) terms += writer.template store<Plain>(row, sums[j], weights[j]);
  }
  return terms;
}

template <class Values, class X, class V = Values::Value>
__global__ void __launch_bounds__(warp_block_threads, sizeof(V) > sizeof(double) ? 4 : 8)
    bands_kernel(BandReader<Values> reader, u32 count, u32 rows, X x, RowWriter<V> writer,
                 Abreast abreast) {
  u32 index = warp_in_grid();
  int lane = lane_id();
  if constexpr (!std::is_pointer_v<X>) {
    const u32 thread = abreast.vector_of(index) * warp_size + lane;
    lane = static_cast<int>(take_own_vector(abreast, thread, x, writer));
    index = abreast.place_of(index);
  }
  if (index >= count) return;
  const Band band = reader.bands[index];
  if constexpr (is_stored<Values>) {
    // A mirrored band has few bytes for its many waits, so a later warp's first two are shortened.
    constexpr u32 ahead = 2048;
    const void* later_words = reader.words + band.first_word +
                              ahead * (band.words() + 2 * band.diagonals + 1) +
                              lane_id() * warp_size;
    if (band.kind == Band::Values::mirrored && lane_id() < 3)
      prefetch_to_l2(lane_id() == 2 ? reader.bands + index + 2 * ahead : later_words);
  }
  await_previous_kernel();
  V sums[Band::rows_a_lane]{};
  reader.accumulate(band, lane, x, sums);
  const u32 first = band.first_row + lane;
  const V terms = writer.is_plain() ? store_band<true>(first, rows, sums, writer)
                                    : store_band<false>(first, rows, sums, writer);
  writer.finish_warp(index, terms);
}

template <class Values, class V, class Use>
void with_kernel(const BandLayout& layout, const RegionCall<Values, V>& call, Use use) {
  const auto with = [&]<class X>(X x) {
    use(bands_kernel<Values, X>, a_warp_each(layout.count() * call.abreast.count()),
        BandReader<Values>{layout.bands.data(), layout.words.data(), call.values,
                           call.region.first_row},
        layout.count(), call.region.rows, x, call.writer, call.abreast);
  };
  // A plain pointer gives a lane's four addresses for the price of one.
  call.x.is_contiguous() ? with(call.x.data) : with(call.x);
}

}  // namespace tamis::detail
