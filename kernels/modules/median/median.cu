// Chooses the median filter's kernel and its tiles. Either kernel reads each pixel from memory
// about once and writes it once, and its speed doesn't depend on the pixels' values.
#include "kernels/modules/median/median.hpp"

#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/modules/median/by_network.cuh"
#include "kernels/modules/median/by_planes.cuh"
#include "tamis/device.hpp"

namespace tamis {
namespace detail {
namespace {

template <class Bits, class T>
Rows<Bits> as_bits(Rows<T> rows) {
  return {reinterpret_cast<Bits*>(rows.data), rows.width, rows.height, rows.pitch_bytes};
}

/// Taller tiles load fewer rows twice. This takes the tallest that gives each multiprocessor a few
/// blocks, and needs no extra shared memory.
template <auto Kernel, class Tiling, Pixel T>
void launch_tiles(Filter<T> filter, unsigned threads, Stream stream) {
  constexpr std::size_t ordinary_shared_bytes = 48 << 10;
  const int warps = threads / warp_size;
  const std::size_t enough = std::size_t{4} * device_info().multiprocessors;
  filter.tiles_across = ceil_div(filter.out.width, Tiling::width);
  const auto blocks = [&] {
    return filter.tiles_across * ceil_div(filter.out.height, filter.tile_height);
  };
  const auto shared_bytes = [&] { return Tiling::shared_bytes(filter.tile_height, filter.size); };
  filter.tile_height = Tiling::most_warp_rows * warps;
  while (filter.tile_height > 2 * warps &&
         (blocks() < enough || shared_bytes() > ordinary_shared_bytes)) {
    filter.tile_height /= 2;
  }
  launch(Kernel, {static_cast<unsigned>(blocks()), threads, shared_bytes(), prepare_once<Kernel>()},
         stream, filter);
}

template <int Size, Pixel T>
void launch_network(Filter<T> filter, unsigned threads, Stream stream) {
  launch_tiles<filter_by_network<T, Size>, Tile<T>>(filter, threads, stream);
}

/// With the first span that the window fits.
template <int Span, int... Wider, Pixel T>
void launch_planes(Filter<T> filter, Stream stream) {
  if constexpr (sizeof...(Wider) > 0) {
    if (filter.size >= Span) return launch_planes<Wider...>(filter, stream);
  }
  launch_tiles<filter_by_planes<T, Span>, Planes<T, Span>>(filter, median_threads, stream);
}

template <Pixel T>
void enqueue_median(Rows<const T> image, Rows<T> out, MedianOptions options,
                    unsigned network_threads, Stream stream) {
  require_median_operands(image, out, options);
  const Filter<T> filter{as_bits<const PixelBits<T>>(image), as_bits<PixelBits<T>>(out),
                         options.size, options.border};
  if (options.size == 3) return launch_network<3>(filter, network_threads, stream);
  if (options.size == 5) return launch_network<5>(filter, network_threads, stream);
  if (options.size == 7) return launch_network<7>(filter, network_threads, stream);
  if (options.size == 9) return launch_network<9>(filter, median_threads, stream);
  launch_planes<12, 14, 16, 20, 24, 28, largest_median_size + 1>(filter, stream);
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
