// A block loads a tile into shared memory and filters it. Each pixel is read from memory about once
// and written once, and the speed doesn't depend on the pixels' values.
//
// Small windows take a selection network. A warp spans the tile, and a thread filters two rows of
// its strip at once: it sorts the part of each column that both rows' windows hold, adds each row's
// last pixel, and gives the columns to the network. Output that isn't aligned is stored pixel by
// pixel.
//
// Other windows take a thread a pixel, which finds the median bit by bit, reading the whole window
// for each. That is far slower.
#include "kernels/modules/median/median.hpp"

#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/modules/median/tile.cuh"
#include "tamis/device.hpp"

namespace tamis {
namespace detail {
namespace {

constexpr unsigned median_threads = 128;
constexpr unsigned most_median_threads = 512;

/// Taller tiles load fewer rows twice, but leave a small image too few blocks.
constexpr int most_warp_rows = 8;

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
__global__ void __launch_bounds__(most_median_threads) filter_by_network(Filter<T> filter) {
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

template <Pixel T>
__global__ void __launch_bounds__(most_median_threads)
    filter_by_bits(Filter<T> filter, int radius) {
  const Tile<T> tile(filter, radius);
  const int side = 2 * radius + 1;
  const int width = min(+Tile<T>::width, static_cast<int>(filter.out.width) - tile.left);
  for (int pixel = threadIdx.x; pixel < width * tile.height; pixel += blockDim.x) {
    const int x = pixel % width;
    const int y = pixel / width;
    // The median is the largest key with no more than half of the window below it.
    unsigned median = 0;
    for (unsigned bit = 1U << (8 * sizeof(T) - 1); bit != 0; bit >>= 1) {
      int below = 0;
#pragma unroll 1
      for (int dy = -radius; dy <= radius; ++dy) {
        const auto* row = tile.at(x - radius, y + dy);
        for (int i = 0; i < side; ++i) below += key_of<T>(row[i]) < (median | bit);
      }
      if (below <= side * side / 2) median |= bit;
    }
    filter.out.row(tile.top + y)[tile.left + x] = bits_of<T>(median);
  }
}

template <class Bits, class T>
Rows<Bits> as_bits(Rows<T> rows) {
  return {reinterpret_cast<Bits*>(rows.data), rows.width, rows.height, rows.pitch_bytes};
}

/// The tallest tile that gives each multiprocessor a few blocks, and needs no extra shared memory.
template <Pixel T>
int choose_tile_height(Rows<T> out, int radius, int warps) {
  constexpr std::size_t ordinary_shared_bytes = 48 << 10;
  const std::size_t across = ceil_div(out.width, Tile<T>::width);
  const std::size_t enough = std::size_t{4} * device_info().multiprocessors;
  int height = most_warp_rows * warps;
  while (height > 2 * warps && (across * ceil_div(out.height, height) < enough ||
                                Tile<T>::shared_bytes(height, radius) > ordinary_shared_bytes)) {
    height /= 2;
  }
  return height;
}

template <auto Kernel, class... Arguments>
void launch_early(Launch shape, Stream stream, Arguments... arguments) {
  shape.early = prepare_once<Kernel>();
  launch(Kernel, shape, stream, arguments...);
}

template <Pixel T>
void enqueue_median(Rows<const T> image, Rows<T> out, MedianOptions options, unsigned threads,
                    Stream stream) {
  require_median_operands(image, out, options);
  const int radius = options.size / 2;
  const Filter<T> filter{as_bits<const PixelBits<T>>(image), as_bits<PixelBits<T>>(out),
                         options.border, choose_tile_height(out, radius, threads / warp_size),
                         static_cast<unsigned>(ceil_div(out.width, Tile<T>::width))};
  const Launch shape{
      static_cast<unsigned>(filter.tiles_across * ceil_div(out.height, filter.tile_height)),
      threads, Tile<T>::shared_bytes(filter.tile_height, radius)};

  if (options.size == 3) return launch_early<filter_by_network<T, 3>>(shape, stream, filter);
  if (options.size == 5) return launch_early<filter_by_network<T, 5>>(shape, stream, filter);
  if constexpr (largest_network<T> == 7) {
    if (options.size == 7) return launch_early<filter_by_network<T, 7>>(shape, stream, filter);
  }
  launch_early<filter_by_bits<T>>(shape, stream, filter, radius);
}

}  // namespace

void median_filter_in_blocks_of(unsigned threads, PitchedView<const std::uint8_t> image,
                                PitchedView<std::uint8_t> out, MedianOptions options, Gpu gpu) {
  enqueue_median(rows_of(image), rows_of(out), options, threads, gpu.stream);
}

}  // namespace detail

template <Pixel T>
void median_filter(PitchedView<const std::type_identity_t<T>> image, PitchedView<T> out,
                   MedianOptions options, Gpu gpu) {
  detail::enqueue_median(detail::rows_of(image), detail::rows_of(out), options,
                         detail::median_threads, gpu.stream);
}

TAMIS_INSTANTIATE_MEDIAN(Gpu)

}  // namespace tamis
