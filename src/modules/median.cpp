// The median filter on the CPU. A thread copies a tile's keys, border included, and filters that:
// by the GPU's selection networks on 16-byte vectors where there is one, else by a sliding
// histogram for bytes and by partial sorting for wider pixels.
#include "tamis/median.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "kernels/modules/median/median.hpp"
#include "kernels/modules/median/network.hpp"
#include "kernels/modules/median/pixels.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace {

using namespace detail;

constexpr int tile_width = 512;
constexpr int tile_height = 32;

/// Keys in rows of one pitch, with room for a whole tile and its border. The networks make whole
/// vectors and groups of rows, and so read and write a little past the part in use.
template <class Key>
class Keys {
 public:
  explicit Keys(int rows) : keys_(std::size_t{pitch} * rows) {}
  Key* row(int y) { return &keys_[std::size_t{pitch} * y]; }

 private:
  static constexpr int pitch = tile_width + largest_median_size + 1;
  std::vector<Key> keys_;
};

/// The window of `medians` (x, y) starts at `window_keys` (x, y).
template <class Key>
struct Tile {
  int width;
  int height;
  Keys<Key> window_keys;
  Keys<Key> medians{tile_height};
};

template <class Key>
struct Vector {
  using Lanes [[gnu::vector_size(16)]] = Key;
  Lanes lanes;

  friend Vector min(Vector a, Vector b) { return {a.lanes < b.lanes ? a.lanes : b.lanes}; }
  friend Vector max(Vector a, Vector b) { return {a.lanes < b.lanes ? b.lanes : a.lanes}; }
};

/// A vector's lanes lie across a row, so here the windows that share lines lie one above another.
template <int K, class Key>
[[gnu::flatten]] void filter_by_network(Tile<Key>& tile) {
  using V = Vector<Key>;
  for (int y = 0; y < tile.height; y += network::windows) {
    for (int x = 0; x < tile.width; x += sizeof(V) / sizeof(Key)) {
      network::Run<V, K> lines[K + network::windows - 1];
      for (int i = 0; i < std::ssize(lines); ++i) {
        network::Run<V, 1> pixels[K];
        const Key* row = tile.window_keys.row(y + i) + x;
        for (int j = 0; j < K; ++j) std::memcpy(&pixels[j], row + j, sizeof(V));
        lines[i] = network::merge_all<K>(pixels);
      }
      V medians[network::windows];
      network::find_medians(lines, medians);
      for (int i = 0; i < network::windows; ++i) {
        std::memcpy(tile.medians.row(y + i) + x, &medians[i], sizeof(V));
      }
    }
  }
}

/// Huang's: a step to the right trades one column, and the median moves by a few bins.
void filter_any_size(Tile<std::uint8_t>& tile, int size) {
  for (int y = 0; y < tile.height; ++y) {
    std::array<int, 256> counts{};
    int median = 0;
    int below = 0;
    const auto count_column = [&](int x, int change) {
      for (int i = 0; i < size; ++i) {
        const int key = tile.window_keys.row(y + i)[x];
        counts[key] += change;
        below += key < median ? change : 0;
      }
    };
    for (int x = 0; x < size - 1; ++x) count_column(x, 1);
    for (int x = 0; x < tile.width; ++x) {
      count_column(x + size - 1, 1);
      while (below > size * size / 2) below -= counts[--median];
      while (below + counts[median] <= size * size / 2) below += counts[median++];
      tile.medians.row(y)[x] = median;
      count_column(x, -1);
    }
  }
}

template <class Key>
void filter_any_size(Tile<Key>& tile, int size) {
  std::vector<Key> window(static_cast<std::size_t>(size) * size);
  const auto middle = window.begin() + size * size / 2;
  for (int y = 0; y < tile.height; ++y) {
    for (int x = 0; x < tile.width; ++x) {
      auto next = window.begin();
      for (int i = 0; i < size; ++i)
        next = std::copy_n(tile.window_keys.row(y + i) + x, size, next);
      std::nth_element(window.begin(), middle, window.end());
      tile.medians.row(y)[x] = *middle;
    }
  }
}

template <Pixel T>
void filter(Tile<PixelBits<T>>& tile, int size) {
  if (size == 3) return filter_by_network<3>(tile);
  if (size == 5) return filter_by_network<5>(tile);
  if constexpr (largest_network<T> == 7) {
    if (size == 7) return filter_by_network<7>(tile);
  }
  filter_any_size(tile, size);
}

template <Pixel T>
void filter_tile(Rows<const T> image, Rows<T> out, MedianOptions options, int left, int top) {
  using Key = PixelBits<T>;
  const auto width = static_cast<int>(image.width);
  const auto height = static_cast<int>(image.height);
  const int radius = options.size / 2;
  Tile<Key> tile{std::min(tile_width, width - left), std::min(tile_height, height - top),
                 Keys<Key>(tile_height + 2 * radius)};

  const auto key = [](T pixel) { return key_of<T>(std::bit_cast<Key>(pixel)); };
  for (int y = 0; y < tile.height + 2 * radius; ++y) {
    const T* from = image.row(inside(top + y - radius, height, options.border));
    Key* to = tile.window_keys.row(y) + radius;
    std::transform(from + left, from + left + tile.width, to, key);
    for (int i = 0; i < radius; ++i) {
      for (const int x : {-1 - i, tile.width + i}) {
        to[x] = key(from[inside(left + x, width, options.border)]);
      }
    }
  }
  filter<T>(tile, options.size);
  for (int y = 0; y < tile.height; ++y) {
    std::transform(tile.medians.row(y), tile.medians.row(y) + tile.width, out.row(top + y) + left,
                   [](Key median) { return std::bit_cast<T>(bits_of<T>(median)); });
  }
}

}  // namespace

template <Pixel T>
void median_filter(HostPitchedView<const std::type_identity_t<T>> image, HostPitchedView<T> out,
                   MedianOptions options, Cpu cpu) {
  require_median_operands(rows_of(image), rows_of(out), options);
  const std::int64_t across = ceil_div(out.width(), tile_width);
  const std::int64_t down = ceil_div(out.height(), tile_height);
  parallel_for(cpu, across * down, 1, [&](std::int64_t tile, std::int64_t /*end*/) {
    filter_tile(rows_of(image), rows_of(out), options, tile % across * tile_width,
                tile / across * tile_height);
  });
}

TAMIS_INSTANTIATE_MEDIAN(Cpu)

}  // namespace tamis
