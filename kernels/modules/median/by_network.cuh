// Medians of small windows, by selection networks.
//
// A block loads a tile into shared memory, and a warp spans it. A thread filters two rows of its
// strip at once: it sorts the part of each column that both rows' windows hold, adds each row's
// last pixel, and gives the columns to the network. It is weak on output that isn't aligned, which
// is stored pixel by pixel.
#pragma once

#include "kernels/backend/gpu/warp.cuh"
#include "kernels/modules/median/median.hpp"
#include "kernels/modules/median/tile.cuh"

namespace tamis::detail {

/// The largest network needs more registers than a larger block would leave it.
template <int K>
constexpr unsigned most_network_threads = K < largest_network ? 512 : median_threads;

template <Pixel T>
__device__ void store_strip(typename Strip<T>::Words words, PixelBits<T>* to, int room) {
  if (room >= Strip<T>::pixels && misalignment(to, sizeof words) == 0) {
    *reinterpret_cast<decltype(words)*>(to) = words;
    return;
  }
#pragma unroll
  for (int i = 0; i < Strip<T>::pixels; ++i) {
    constexpr int parts = Strip<T>::word_pixels;
    if (i < room) to[i] = words.at[i / parts] >> (sizeof(T) * 8 * (i % parts));
  }
}

template <Pixel T, int K>
__global__ void __launch_bounds__(most_network_threads<K>) filter_by_network(Filter<T> filter) {
  using Value = Strip<T>::Value;
  using Reader = Strip<T>::template Reader<K / 2>;
  using network::Run;
  constexpr int columns = K + network::windows - 1;

  const Tile<T> tile(filter, K / 2);
  const int x = lane_id() * Strip<T>::pixels;
  const int room = static_cast<int>(filter.out.width) - (tile.left + x);
  if (room <= 0) return;

  for (int y = 2 * (threadIdx.x / warp_size); y < tile.height; y += 2 * (blockDim.x / warp_size)) {
    Reader rows[K + 1];
#pragma unroll
    for (int i = 0; i <= K; ++i) rows[i] = Reader(tile.at(x, y + i - K / 2));

    Run<Value, K - 1> shared_parts[columns];
#pragma unroll
    for (int c = 0; c < columns; ++c) {
      Run<Value, 1> pixels[K - 1];
#pragma unroll
      for (int i = 1; i < K; ++i) pixels[i - 1] = {rows[i].value(c - K / 2)};
      shared_parts[c] = network::merge_all<K - 1>(pixels);
    }

#pragma unroll
    for (int lower = 0; lower < 2; ++lower) {
      Run<Value, K> sorted[columns];
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        sorted[c] =
            network::merge(shared_parts[c], Run<Value, 1>{rows[lower * K].value(c - K / 2)});
      }
      Value medians[network::windows];
      network::find_medians(sorted, medians);
      if (y + lower < tile.height) {
        store_strip<T>(Strip<T>::pack(medians),
                       filter.out.row(tile.top + y + lower) + tile.left + x, room);
      }
    }
  }
}

}  // namespace tamis::detail
