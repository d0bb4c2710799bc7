// Medians of large windows, by radix selection on bit planes.
//
// A block turns its tile into planes in shared memory: plane b holds bit b of every pixel, 32
// pixels a word. A thread then finds the medians of a patch of 2 x 2 pixels, from the top bit down.
// For each it keeps a mask of the window's pixels that agree with the median so far. Counting those
// with a 0 in the next plane gives the median's next bit, and that narrows the mask.
//
// A pixel costs about three logic instructions for each word of its window and bit of its type, so
// the time rises with the window's side rather than its area. It is weak on wide pixels: floats
// take four times as long as bytes.
#pragma once

#include "kernels/backend/gpu/launch.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/modules/median/filter.cuh"

namespace tamis::detail {

/// Lane i gets bit i of every lane's word.
__device__ inline unsigned transpose_bits(unsigned word) {
  unsigned low_parts = 0x0000ffff;
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; low_parts ^= low_parts << (distance /= 2)) {
    const bool is_upper = (lane_id() & distance) != 0;
    const unsigned other = from_lane(word, lane_id() ^ distance);
    const unsigned turned = __funnelshift_r(other, other, is_upper ? distance : 32 - distance);
    const unsigned taken = is_upper ? low_parts : ~low_parts;
    word = (turned & taken) | (word & ~taken);
  }
  return word;
}

/// How many of the `candidates` have a 0 in `plane`. A population count is as slow as four logic
/// instructions, so a chain of full adders leaves only every other word to count.
template <int Words>
__device__ unsigned count_zeros(const unsigned (&candidates)[Words],
                                const unsigned (&plane)[Words]) {
  const auto zeros = [&](int i) { return candidates[i] & ~plane[i]; };
  unsigned ones = zeros(0);
  unsigned twos = 0;
#pragma unroll
  for (int i = 2; i < Words; i += 2) {
    const unsigned partial = ones ^ zeros(i - 1);
    const unsigned whole = partial ^ zeros(i);
    twos += __popc((ones & ~partial) | (partial & ~whole));
    ones = whole;
  }
  return 2 * twos + __popc(ones) + (Words % 2 == 0 ? __popc(zeros(Words - 1)) : 0);
}

/// A tile's planes, for windows of fewer than `Span` pixels a side.
///
/// A *band* is the rows that share words: two, bit by bit in turn, if a patch's windows are narrow
/// enough, else one. A patch so needs one word's worth of each band that it covers.
template <Pixel T, int Span>
class Planes {
 public:
  static constexpr int patch = 2;
  static constexpr int width = patch * warp_size;
  static constexpr int most_warp_rows = 16;

  static std::size_t shared_bytes(int height, int /*size*/) {
    return sizeof(unsigned) * bits * plane_words(height);
  }

  /// The whole block awaits the previous kernel, makes its planes, and waits for that.
  __device__ Planes(const Filter<T>& filter, TilePlace tile)
      : size_(filter.size), plane_words_(plane_words(filter.tile_height)) {
    const int lane = lane_id();
    const int radius = size_ / 2;
    const int groups = bands(tile.height) / bands_at_once;
    int columns[band_words];
#pragma unroll
    for (int word = 0; word < band_words; ++word) {
      columns[word] =
          filter.source_column(tile.left - radius + (word * warp_size + lane) / band_rows);
    }
    await_previous_kernel();
    for (int group = threadIdx.x / warp_size; group < groups; group += blockDim.x / warp_size) {
      // A lane packs a pixel from each band of the group, for each word across.
      const PixelBits<T>* rows[bands_at_once];
#pragma unroll
      for (int part = 0; part < bands_at_once; ++part) {
        const int y = (group * bands_at_once + part) * band_rows + lane % band_rows;
        rows[part] = filter.source_row(tile.top - radius + y);
      }
      unsigned keys[band_words]{};
#pragma unroll
      for (int part = 0; part < bands_at_once; ++part) {
#pragma unroll
        for (int word = 0; word < band_words; ++word) {
          keys[word] |= unsigned{key_of<T>(rows[part][columns[word]])} << part * bits;
        }
      }
      unsigned* to = at(lane % bits, group * bands_at_once + lane / bits);
#pragma unroll
      for (int word = 0; word < band_words; ++word) to[word] = transpose_bits(keys[word]);
    }
    __syncthreads();
  }

  /// The keys of the medians of the patch at (`x`, `y`) in the tile, row by row.
  __device__ void select(int x, int y, unsigned (&medians)[patch * patch]) const {
    unsigned candidates[patch * patch][patch_words];
    unsigned ranks[patch * patch];
#pragma unroll
    for (int i = 0; i < patch * patch; ++i) {
#pragma unroll
      for (int band = 0; band < patch_words; ++band) {
        candidates[i][band] = window_mask(i % patch, i / patch, band);
      }
      ranks[i] = size_ * size_ / 2;
      medians[i] = 0;
    }
#pragma unroll 1
    for (int bit = bits - 1; bit >= 0; --bit) {
      const unsigned* first = at(bit, y / band_rows) + x * band_rows / warp_size;
      unsigned plane[patch_words];
#pragma unroll
      for (int band = 0; band < patch_words; ++band) {
        const int word = band * band_words;
        plane[band] = __funnelshift_r(first[word], first[word + 1], x * band_rows);
      }
#pragma unroll
      for (int i = 0; i < patch * patch; ++i) {
        const unsigned rank_among_ones = ranks[i] - count_zeros(candidates[i], plane);
        const unsigned all_if_zero = static_cast<int>(rank_among_ones) >> 31;
        ranks[i] = min(ranks[i], rank_among_ones);
        medians[i] = 2 * medians[i] + 1 + all_if_zero;
#pragma unroll
        for (int band = 0; band < patch_words; ++band) {
          candidates[i][band] &= plane[band] ^ all_if_zero;
        }
      }
    }
  }

 private:
  static constexpr int bits = 8 * sizeof(T);
  static constexpr int band_rows = 2 * Span <= warp_size ? 2 : 1;
  static constexpr int band_words = width * band_rows / warp_size + 1;
  static constexpr int patch_words = Span / band_rows;
  static constexpr int bands_at_once = sizeof(unsigned) / sizeof(T);
  static_assert(Span % patch == 0 && Span <= warp_size);

  TAMIS_HOST_DEVICE static int bands(int height) {
    return ceil_div(height + height % patch + Span - patch, band_rows * bands_at_once) *
           bands_at_once;
  }

  /// Odd, which puts the planes in different banks.
  TAMIS_HOST_DEVICE static int plane_words(int height) { return bands(height) * band_words | 1; }

  __device__ unsigned* at(int bit, int band) const {
    return &dynamic_shared<unsigned>()[bit * plane_words_ + band * band_words];
  }

  /// The part of a band that is in the window of a patch's pixel (`x`, `y`).
  __device__ unsigned window_mask(int x, int y, int band) const {
    constexpr unsigned first_row = band_rows == 1 ? 0xffffffff : 0x55555555;
    unsigned rows = 0;
#pragma unroll
    for (int i = 0; i < band_rows; ++i) {
      const int row = band * band_rows + i - y;
      if (row >= 0 && row < size_) rows |= first_row << i;
    }
    return rows & ((1U << size_ * band_rows) - 1) << x * band_rows;
  }

  int size_;
  int plane_words_;
};

template <Pixel T, int Span>
__global__ void __launch_bounds__(median_threads) filter_by_planes(Filter<T> filter) {
  constexpr int patch = Planes<T, Span>::patch;
  const TilePlace tile = filter.tile_of_block(Planes<T, Span>::width);
  const Planes<T, Span> planes(filter, tile);
  const int x = patch * lane_id();
  const int room = static_cast<int>(filter.out.width) - (tile.left + x);
  if (room <= 0) return;

  for (int y = patch * (threadIdx.x / warp_size); y < tile.height;
       y += patch * (blockDim.x / warp_size)) {
    unsigned medians[patch * patch];
    planes.select(x, y, medians);
#pragma unroll
    for (int i = 0; i < patch * patch; ++i) {
      if (i % patch < room && y + i / patch < tile.height) {
        filter.out.row(tile.top + y + i / patch)[tile.left + x + i % patch] =
            bits_of<T>(medians[i]);
      }
    }
  }
}

}  // namespace tamis::detail
