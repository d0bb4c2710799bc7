#include "src/spmv/cpu/tiles.hpp"

#include <algorithm>
#include <limits>

#include "kernels/sparse/cluster.hpp"
#include "src/spmv/cpu/partition.hpp"

namespace tamis::detail::cpu {
namespace {

Clusters<Cpu> cluster_rows(CsrPattern<u32> pattern, u32 mean_size, Cpu cpu) {
  return cluster_graph(pattern, mean_size, {}, cpu);
}

Clusters<Cpu> cluster_rows(CsrPattern<u64> pattern, u32 mean_size, Cpu cpu) {
  const auto narrowed = [&](const u64* wide, u64 count) {
    HostBuffer<u32> narrow(count, cpu);
    parallel_for(cpu, count, cheap_items_per_task, [&](std::int64_t begin, std::int64_t end) {
      std::copy(wide + begin, wide + end, narrow.data() + begin);
    });
    return narrow;
  };
  const auto rows = static_cast<u32>(pattern.rows);
  const auto offsets = narrowed(pattern.offsets, rows + 1);
  const auto columns = narrowed(pattern.columns, pattern.entries);
  return cluster_rows(CsrPattern<u32>{rows, rows, static_cast<u32>(pattern.entries), offsets.data(),
                                      columns.data()},
                      mean_size, cpu);
}

/// A cluster with more than `max_rows` is cut into equal tiles.
Tiles tiles_of(Clusters<Cpu> clusters, u32 max_rows, Cpu cpu) {
  Tiles tiles{std::move(clusters.members), std::move(clusters.cluster_of)};
  const u32* offsets = clusters.offsets.data();
  for (std::size_t c = 0; c + 1 < clusters.offsets.size(); ++c) {
    const u64 size = offsets[c + 1] - offsets[c];
    const u64 count = ceil_div<u64>(size, max_rows);
    for (u64 t = 1; t <= count; ++t)
      tiles.ends.push_back(offsets[c] + static_cast<u32>(size * t / count));
  }
  parallel_for(cpu, tiles.rows.size(), cheap_items_per_task,
               [&](std::int64_t begin, std::int64_t end) {
                 for (auto place = static_cast<u32>(begin); place < end; ++place)
                   tiles.places.data()[tiles.rows.data()[place]] = place;
               });
  return tiles;
}

}  // namespace

template <class U>
Tiles find_tiles(CsrPattern<U> pattern, std::span<const SampledPair> pairs, std::size_t value_bytes,
                 Cpu cpu) {
  if (pattern.entries > std::numeric_limits<std::int32_t>::max()) return {};
  const auto rows = static_cast<std::int64_t>(pattern.rows);
  const auto entries = static_cast<std::int64_t>(pattern.entries);
  // Bands store long diagonals better, and tiles would break them up.
  const auto pairs_within = [&](auto group_of) {
    return std::ranges::count_if(pairs, [&](SampledPair pair) {
      return !pair.is_on_long_diagonal && group_of(pair.row) == group_of(pair.column);
    });
  };
  const std::int64_t block_rows = ceil_div(max_block_work * rows, work_of(rows, entries));
  const std::int64_t in_blocks = pairs_within([&](u32 row) { return row / block_rows; });
  // A pair saves a value and a column. A tile's row costs its number and lines of x and y that are
  // only partly used, and the entries that leave the tile get slower.
  const auto pays = [&](auto group_of) {
    const std::int64_t gained =
        (pairs_within(group_of) - in_blocks) * entries / sampled_entries / 2;
    return gained * static_cast<std::int64_t>(value_bytes + 2) >= 12 * rows + entries;
  };
  if (!pays([](u32) { return 0; })) return {};

  const auto max_rows = static_cast<u32>(max_tile_bytes / value_bytes);
  constexpr std::int64_t min_tiles = 128;  // for the threads to share evenly
  const auto mean_rows = std::min(max_rows / 2, static_cast<u32>(ceil_div(rows, min_tiles)));
  Tiles tiles = tiles_of(cluster_rows(pattern, mean_rows, cpu), max_rows, cpu);
  const auto tile_of = [&](u32 row) {
    return std::ranges::upper_bound(tiles.ends, tiles.places.data()[row]);
  };
  if (!pays(tile_of)) return {};
  return tiles;
}

template Tiles find_tiles(CsrPattern<u32>, std::span<const SampledPair>, std::size_t, Cpu);
template Tiles find_tiles(CsrPattern<u64>, std::span<const SampledPair>, std::size_t, Cpu);

}  // namespace tamis::detail::cpu
