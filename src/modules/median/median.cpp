// The median filter on the CPU. A thread copies a tile's keys, border included, and filters that.
#include "tamis/median.hpp"

#include <algorithm>
#include <bit>

#include "kernels/modules/median/median.hpp"
#include "kernels/modules/median/pixels.hpp"
#include "src/modules/median/by_histogram.hpp"
#include "src/modules/median/by_network.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace {

using namespace detail;
using namespace detail::median;

bool has_network(int size) { return size > 1 && size <= largest_network; }

template <class Key, int Bytes>
void filter(const Tile<Key>& tile, VectorBytes<Bytes> /*width*/) {
  if (tile.size == 3) return filter_by_network<3, Bytes>(tile);
  if (tile.size == 5) return filter_by_network<5, Bytes>(tile);
  if (tile.size == 7) return filter_by_network<7, Bytes>(tile);
  if (tile.size == 9) return filter_by_network<9, Bytes>(tile);
  filter_by_histogram(tile);
}

template <Pixel T>
void load(const Tile<PixelBits<T>>& tile, Rows<const T> image, Border border, int left, int top) {
  const auto key = [](T pixel) { return key_of<T>(std::bit_cast<PixelBits<T>>(pixel)); };
  const auto width = static_cast<int>(image.width);
  const int radius = tile.size / 2;
  const int begin = std::max(left - radius, 0);
  const int end = std::min(left + tile.width + radius, width);
  for (int y = 0; y < tile.height + 2 * radius; ++y) {
    const T* from = image.row(inside(top + y - radius, static_cast<int>(image.height), border));
    const auto to = [row = tile.keys.row(y), first = left - radius](int x) {
      return row + (x - first);
    };
    for (int x = left - radius; x < begin; ++x) *to(x) = key(from[inside(x, width, border)]);
    std::transform(from + begin, from + end, to(begin), key);
    for (int x = end; x < left + tile.width + radius; ++x)
      *to(x) = key(from[inside(x, width, border)]);
  }
}

template <Pixel T>
void store(const Tile<PixelBits<T>>& tile, Rows<T> out, int left, int top) {
  for (int y = 0; y < tile.height; ++y) {
    std::transform(tile.medians.row(y), tile.medians.row(y) + tile.width, out.row(top + y) + left,
                   [](PixelBits<T> median) { return std::bit_cast<T>(bits_of<T>(median)); });
  }
}

}  // namespace

template <Pixel T>
void median_filter(HostPitchedView<const std::type_identity_t<T>> image, HostPitchedView<T> out,
                   MedianOptions options, Cpu cpu) {
  require_median_operands(rows_of(image), rows_of(out), options);
  const auto width = static_cast<int>(out.width());
  const auto height = static_cast<int>(out.height());
  // A network's tiles are wide, for whole vectors, and small enough for the first cache.
  const int side = histogram_tile_side<PixelBits<T>>(options.size);
  const int tile_width = has_network(options.size) ? 1024 / sizeof(T) : side;
  const int tile_height = has_network(options.size) ? 16 : side;
  const std::int64_t across = ceil_div(width, tile_width);
  share_out(cpu, across * ceil_div(height, tile_height), [&](std::size_t index, int /*thread*/) {
    const auto left = static_cast<int>(index % across * tile_width);
    const auto top = static_cast<int>(index / across * tile_height);
    const Tile<PixelBits<T>> tile{std::min(tile_width, width - left),
                                  std::min(tile_height, height - top), options.size};
    in_widest_vectors([&](auto bytes) {
      load(tile, rows_of(image), options.border, left, top);
      filter(tile, bytes);
      store(tile, rows_of(out), left, top);
    });
  });
}

TAMIS_INSTANTIATE_MEDIAN(Cpu)

}  // namespace tamis
