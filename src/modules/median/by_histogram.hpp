// Medians of large windows on the CPU, in a time that hardly depends on the window.
//
// Bytes take Perreault and Hébert's sliding histograms. Wider keys are sorted a tile at a time and
// dealt into 256 bins in order. The same histograms then find the median's bin, and only the few
// keys in that are looked at.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "src/modules/median/tile.hpp"

namespace tamis::detail::median {

inline constexpr int bins = 256;

/// Entry b is how many keys are in bins up to b. Counting so makes each step a plain pass over
/// vectors, with no branch.
template <class Count>
struct alignas(64) Cumulative {
  std::array<Count, bins> through{};
};

/// The cumulative counts of one key.
inline const u8* step_at(u8 bin) {
  static constexpr auto steps = [] {
    std::array<u8, std::size_t{2} * bins> made{};
    std::fill(made.begin() + bins, made.end(), 1);
    return made;
  }();
  return &steps[bins - bin];
}

/// `Count` must hold the number of a window's keys.
template <class Count>
void slide_with_counts(const Keys<u8>& keys, int width, int height, int size, auto found) {
  // Column 0 is empty, and is what leaves a row's first window.
  std::vector<Cumulative<u8>> columns(width + size);
  const auto change_column = [&](int x, const u8* __restrict added, const u8* __restrict removed) {
    u8* __restrict through = columns[x + 1].through.data();
    for (int bin = 0; bin < bins; ++bin) through[bin] += added[bin] - removed[bin];
  };
  const u8* nothing = columns[0].through.data();
  for (int x = 0; x < width + size - 1; ++x) {
    for (int y = 0; y < size - 1; ++y) change_column(x, step_at(keys.row(y)[x]), nothing);
  }

  const auto half = static_cast<Count>(size * size / 2);
  for (int y = 0; y < height; ++y) {
    const u8* entering = keys.row(y + size - 1);
    const u8* leaving = keys.row(std::max(y - 1, 0));
    Cumulative<Count> window;
    for (int last = 0; last < width + size - 1; ++last) {
      const int x = last - (size - 1);
      change_column(last, step_at(entering[last]), y > 0 ? step_at(leaving[last]) : nothing);
      const auto& added = columns[last + 1].through;
      const auto& removed = columns[std::max(x, 0)].through;
      Count below = 0;
      for (int bin = 0; bin < bins; ++bin) {
        window.through[bin] += static_cast<std::int8_t>(added[bin] - removed[bin]);
        below += window.through[bin] <= half ? 1 : 0;
      }
      if (x >= 0) found(x, y, below, half - (below > 0 ? window.through[below - 1] : 0));
    }
  }
}

/// Calls `found(x, y, bin, rank)` for each window: its median is in `bin`, and `rank` of the
/// window's keys in that bin come before it.
void slide_histograms(const Keys<u8>& keys, int width, int height, int size, auto found) {
  if (size * size <= UINT8_MAX) return slide_with_counts<u8>(keys, width, height, size, found);
  slide_with_counts<std::int16_t>(keys, width, height, size, found);
}

inline void filter_by_histogram(const Tile<u8>& tile) {
  slide_histograms(tile.keys, tile.width, tile.height, tile.size,
                   [&](int x, int y, int bin, int /*rank*/) { tile.medians.row(y)[x] = bin; });
}

/// The keys of a tile that is at most `longest_side` a side, border included, in rising order.
template <class Key>
class SortedKeys {
 public:
  static constexpr int bin_keys = 32;
  static constexpr int longest_side = 90;
  static_assert(longest_side * longest_side <= bins * bin_keys);

  SortedKeys(const Keys<Key>& keys, int width, int height) : bin_of(width, height) {
    std::vector<Entry> entries(static_cast<std::size_t>(width) * height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        entries[y * width + x] = {keys.row(y)[x], static_cast<u8>(x), static_cast<u8>(y)};
      }
    }
    sort(entries);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const auto [key, x, y] = entries[i];
      bin_of.row(y)[x] = i / bin_keys;
      xs_[i] = x;
      ys_[i] = y;
    }
  }

  /// Where the key is that has `rank` before it, among those in both `bin` and a window.
  std::pair<int, int> find(int bin, int rank, u8 left, u8 top, u8 size) const {
    const int first = bin * bin_keys;
    std::array<u8, bin_keys> is_inside;
    for (int i = 0; i < bin_keys; ++i) {
      is_inside[i] = std::max<u8>(xs_[first + i] - left, ys_[first + i] - top) < size ? 1 : 0;
    }
    // A product sums eight flags at a time. Each byte of `passed` counts sums not above the rank.
    constexpr u64 ones = 0x0101010101010101;
    u64 passed = 0;
    u64 before = 0;
    for (int i = 0; i < bin_keys; i += sizeof(u64)) {
      u64 flags = 0;
      std::memcpy(&flags, &is_inside[i], sizeof flags);
      const u64 sums = (flags + before) * ones;
      passed += ((128 + rank) * ones - sums) >> 7 & ones;
      before = sums >> 56;
    }
    const auto place = first + (passed * ones >> 56);
    return {xs_[place], ys_[place]};
  }

  Keys<u8> bin_of;

 private:
  struct alignas(2 * sizeof(Key)) Entry {
    Key key;
    u8 x;
    u8 y;
  };

  /// A byte at a time, from the lowest.
  static void sort(std::vector<Entry>& entries) {
    std::array<std::array<unsigned, 256>, sizeof(Key)> starts{};
    for (const Entry entry : entries) {
      for (std::size_t byte = 0; byte < sizeof(Key); ++byte)
        ++starts[byte][entry.key >> 8 * byte & 255];
    }
    std::vector<Entry> moved(entries.size());
    for (std::size_t byte = 0; byte < sizeof(Key); ++byte) {
      auto& next = starts[byte];
      std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
      for (const Entry entry : entries) moved[next[entry.key >> 8 * byte & 255]++] = entry;
      entries.swap(moved);
    }
  }

  // What is left over in the last bin comes after every key, and so is never found.
  std::array<u8, std::size_t{bins} * bin_keys> xs_{};
  std::array<u8, std::size_t{bins} * bin_keys> ys_{};
};

template <class Key>
void filter_by_histogram(const Tile<Key>& tile) {
  const SortedKeys sorted(tile.keys, tile.width + tile.size - 1, tile.height + tile.size - 1);
  slide_histograms(sorted.bin_of, tile.width, tile.height, tile.size,
                   [&](int x, int y, int bin, int rank) {
                     const auto [column, row] = sorted.find(bin, rank, x, y, tile.size);
                     tile.medians.row(y)[x] = tile.keys.row(row)[column];
                   });
}

/// The longest side of a tile's output.
template <class Key>
constexpr int histogram_tile_side(int size) {
  return sizeof(Key) == 1 ? 128 : SortedKeys<Key>::longest_side - (size - 1);
}

}  // namespace tamis::detail::median
