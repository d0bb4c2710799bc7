// Whether a matrix suits tiles, their shape, and writing them out.
#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/arranger.hpp"
#include "kernels/spmv/plan/tiles/encode.hpp"

namespace tamis::detail {
namespace {

struct LongRows {
  DeviceBuffer<u8> groups;   ///< as TakenRows::groups, for the groups with no long row
  DeviceBuffer<u8> flagged;  ///< the opposite
  u32 entries;               ///< of the flagged groups
};

/// A row far longer than the rest would hold up its tile, and fill its halo.
LongRows find_long_rows(Pattern pattern, Gpu gpu) {
  const u32 limit = 6 * (pattern.entries / pattern.rows) + 32;
  const u32 count = ceil_div(pattern.rows, Band::rows);
  LongRows found{{}, zeroed<u8>(count, gpu), 0};
  u8* flagged = found.flagged.data();
  for_each(pattern.rows, gpu, [=] __device__(u32 row) {
    if (pattern.length(row) > limit) flagged[row / Band::rows] = 1;
  });
  found.groups =
      tabulate<u8>(count, gpu, [=] __device__(u32 group) { return flagged[group] == 0; });
  found.entries = transform_reduce(count, gpu, 0U, Sum{}, [=] __device__(u32 group) {
    const u32 row = group * Band::rows;
    return flagged[group] *
           (pattern.offsets[min(row + Band::rows, pattern.rows)] - pattern.offsets[row]);
  });
  return found;
}

/// Larger tiles cut fewer pairs, but fewer of them fit a multiprocessor.
std::optional<TileShape> shape_for(NodeGraph graph, std::size_t value_bytes, Machine machine) {
  const double mean = static_cast<double>(graph.pattern.entries) / graph.pattern.rows;
  // About as many as a node has pairs to own. More would take from L1, and save little.
  const auto slots = static_cast<u32>(std::clamp(0.4 * mean - 0.5, std::min(mean / 2, 5.0), 63.0));
  TileShape shape{graph.node_rows, graph.node_rows == 1 && mean <= 22 ? 512U : 256U, slots};
  // Two tiles should fit, so that one's loads cover the other's barriers.
  const auto fits = [&] {
    return shape.shared_values(2 * shape.nodes) * value_bytes <=
           std::min<std::size_t>(machine.shared_bytes, 96 << 10);
  };
  while (shape.nodes > 64 && !fits()) shape.nodes /= 2;
  // The last mark is left for TileCodes::not_stored.
  shape.slots =
      std::min(shape.slots, TileCode::first_marked / shape.nodes - TileCode::first_slot - 1);
  return fits() ? std::optional(shape) : std::nullopt;
}

/// L1 holds the loads in flight. Where the last tile to fit a multiprocessor would leave it almost
/// nothing, a tile asks for enough to keep that one out.
std::size_t leave_room_for_l1(std::size_t bytes, u32 most_blocks, Machine machine) {
  constexpr std::size_t overhead = 1 << 10;  // of each block
  const std::size_t all = machine.shared_bytes + overhead;
  const std::size_t blocks = std::min<std::size_t>(most_blocks, all / (bytes + overhead));
  return blocks > 2 && blocks * (bytes + overhead) + (32 << 10) > all ? all / blocks : bytes;
}

/// Cuts each tile's list into runs. `listed` is where each place's entries begin in all the lists
/// together. Returns the batches of all warps.
u32 cut_into_runs(TileLayout& layout, u32 count, const u32* listed, const u32* halo_offsets,
                  Gpu gpu) {
  const TileShape shape = layout.shape;
  const auto cut = [=] __device__(u32 tile) {
    const u32* own = listed + std::size_t{tile} * shape.nodes;
    const u32 needed = ceil_div(own[shape.nodes] - own[0], TileShape::batch(shape.node_rows));
    const u32 batches = max(ceil_div(needed, TileShape::threads), 1U);
    return Tile{0, static_cast<u16>(batches), static_cast<u16>(max(ceil_div(needed, batches), 1U)),
                halo_offsets[tile] + tile * shape.first_halo_code(),
                shape.first_halo_code() + halo_offsets[tile + 1] - halo_offsets[tile]};
  };
  DeviceBuffer<u32> batch_offsets(count + 1, gpu);
  u32* first_batch = batch_offsets.data();
  generate_into(first_batch, count, gpu, [=] __device__(u32 tile) {
    return cut(tile).batches * ceil_div(u32{cut(tile).runs}, warp_size);
  });
  const u32 batches = counts_to_offsets(batch_offsets, gpu);
  layout.tiles = tabulate<Tile>(count, gpu, [=] __device__(u32 index) {
    Tile tile = cut(index);
    tile.first_batch = first_batch[index];
    return tile;
  });
  return batches;
}

/// A thread writes a node's entries. Returns the entry that belongs at each value position.
DeviceBuffer<u32> write_entries(TileLayout& layout, NodeGraph graph, const u32* nodes,
                                const TileCodes& coded, const u32* listed, u32 batches, Gpu gpu) {
  const TileShape shape = layout.shape;
  const u32 n = shape.node_rows;
  const u32 batch = TileShape::batch(n);
  const std::size_t positions = std::size_t{batches} * batch * warp_size;
  auto all_sources = filled(positions * n * n, none, gpu);
  layout.codes = filled(positions, static_cast<u16>(shape.padding_code()), gpu);
  layout.run_nodes = zeroed<u16>(std::size_t{layout.count()} * TileShape::threads, gpu);
  const Tile* tiles = layout.tiles.data();
  const u16* entry_codes = coded.codes.data();
  const u8* slots_used = coded.slots_used.data();
  u32* staged = layout.staged.data();
  u16* codes = layout.codes.data();
  u16* run_nodes = layout.run_nodes.data();
  u32* sources = all_sources.data();
  layout.sums = tabulate<NodeSums>(layout.count() * shape.nodes, gpu, [=] __device__(u32 place) {
    const u32 index = place / shape.nodes;
    const u32 i = place % shape.nodes;
    const Tile tile = tiles[index];
    const u32 node = staged[tile.first_staged + i] = nodes[place];
    const u32 before = listed[place] - listed[place - i];
    const u32 run_length = batch * tile.batches;
    u32 run = before / run_length;
    u32 in_run = before % run_length;
    const auto append = [&](u32 code, u32 block) {
      const u32 first =
          (tile.first_batch + run / warp_size * tile.batches + (in_run >> (batch / 2))) * batch *
          warp_size;
      const u32 lane = run % warp_size;
      const u32 k = in_run & (batch - 1);
      codes[first + lane * batch + k] = code;
      for (u32 e = 0; e < n * n && block != graph.pattern.entries; ++e) {
        const u32 piece = e * batch / 2 + k / 2;
        sources[first * n * n + (piece * warp_size + lane) * 2 + k % 2] =
            graph.entry_of(node, block, e / n, e % n);
      }
      if (in_run == 0) run_nodes[index * TileShape::threads + run] = i;
      if (++in_run < run_length) return;
      in_run = 0;
      ++run;
    };
    if (node != none) {
      const u32 diagonal = graph.pattern.find(node, node);
      append(
          shape.code(diagonal != graph.pattern.entries ? TileCode::diagonal : TileCode::blank, i),
          diagonal);
      for (u32 block = graph.pattern.offsets[node]; block < graph.pattern.offsets[node + 1];
           ++block) {
        const u32 code = entry_codes[block];
        if (code == TileCodes::not_stored) continue;
        if (code >= shape.first_halo_code() && code < TileCode::first_marked)
          staged[tile.first_staged + code] = graph.pattern.columns[block];
        append(code, block);
      }
    }
    return NodeSums::make(slots_used[place], min(run, tile.runs - 1U));
  });
  return all_sources;
}

bool add_tiles(Arranger& rows, NodeGraph graph, FlaggedRows left_out, u32 entries) {
  const Gpu gpu = rows.gpu;
  const auto shape = shape_for(graph, rows.value_bytes(), rows.machine);
  if (!shape) return false;
  Placement placement = place_nodes(graph.pattern, shape->nodes, left_out, gpu);
  if (placement.inside_share < 0.45) return false;
  TileCodes coded = encode_tiles(graph, *shape, placement, gpu);

  TileLayout layout{*shape, graph.hermitian};
  const auto places = static_cast<u32>(placement.nodes.size());
  const u32 count = places / shape->nodes;
  layout.wave = 4 * rows.machine.multiprocessors;
  layout.clustered = placement.clustered;
  const u32* halo_sizes = coded.halo_sizes.data();
  const u32 largest_halo = transform_reduce(count, gpu, 0U, Largest{},
                                            [=] __device__(u32 tile) { return halo_sizes[tile]; });
  const std::size_t needed = shape->shared_values(largest_halo) * rows.value_bytes();
  if (largest_halo > max_halo || needed > rows.machine.shared_bytes) return false;
  layout.shared_bytes = leave_room_for_l1(
      needed, TileShape::blocks(shape->node_rows, rows.value_bytes()), rows.machine);
  layout.staged = filled(counts_to_offsets(coded.halo_sizes, gpu) + places + count, none, gpu);

  DeviceBuffer<u32> listed(places + 1, gpu);
  const u32* nodes = placement.nodes.data();
  const u8* slots_used = coded.slots_used.data();
  generate_into(listed.data(), places, gpu, [=] __device__(std::size_t place) {
    const u32 node = nodes[place];
    if (node == none) return 0U;
    const u32 blanks = graph.pattern.find(node, node) == graph.pattern.entries ? 1 : 0;
    return graph.pattern.length(node) - slots_used[place] + blanks;
  });
  const u32 stored = counts_to_offsets(listed, gpu);
  layout.stored_share = static_cast<double>(stored) * graph.node_rows * graph.node_rows / entries;

  const double bytes =
      static_cast<double>(layout.staged.size_bytes() + (places + stored) * sizeof(u16)) +
      layout.stored_share * entries * rows.values.code_bytes;
  if (bytes > 0.82 * entries * static_cast<double>(rows.values.code_bytes + sizeof(u16)))
    return false;
  const u32 batches = cut_into_runs(layout, count, listed.data(), coded.halo_sizes.data(), gpu);
  DeviceBuffer<u32> sources =
      write_entries(layout, graph, nodes, coded, listed.data(), batches, gpu);
  rows.add(std::move(layout), entries, std::move(sources));
  return true;
}

bool suits_tiles(SymmetryShares shares) {
  return std::max(shares.symmetric, shares.hermitian) >= 0.6 && shares.banded <= 0.85;
}

}  // namespace

bool looks_fit_for_tiles(Pattern pattern, ValueBits values, Gpu gpu) {
  return suits_tiles(sample_symmetry(pattern, values, gpu));
}

bool try_tiles(Arranger& rows) {
  const Pattern pattern = rows.pattern;
  const Gpu gpu = rows.gpu;
  if (!rows.values.fixed || rows.values.code_bytes < sizeof(float)) return false;
  const SymmetryShares shares = sample_symmetry(pattern, rows.values, gpu);
  if (!suits_tiles(shares)) return false;
  const LongRows long_rows = find_long_rows(pattern, gpu);
  if (long_rows.entries > pattern.entries / 4) return false;

  NodeGraph graph{pattern, 1, rows.values, shares.hermitian > shares.symmetric};
  if (long_rows.entries > 0) {
    const u32 entries = pattern.entries - long_rows.entries;
    if (!add_tiles(rows, graph, {long_rows.flagged.data(), Band::rows}, entries)) return false;
    add_slices(rows, {long_rows.groups.data(), entries});
    return true;
  }
  std::optional<HeldPattern> blocks;
  for (const u32 node_rows : {3, 2}) {
    blocks = find_blocks(pattern, node_rows, gpu);
    if (!blocks) continue;
    graph.pattern = blocks->pattern;
    graph.node_rows = node_rows;
    break;
  }
  return add_tiles(rows, graph, {}, pattern.entries);
}

Description describe(const TileLayout& layout) {
  const std::string side = std::to_string(layout.shape.node_rows);
  return {layout.shape.node_rows == 1 ? "tiles" : "tiles of " + side + " x " + side + " blocks",
          "16 bits within a tile of " + std::to_string(layout.shape.nodes) +
              (layout.clustered ? " clustered" : " consecutive") + " nodes",
          std::string(layout.hermitian ? "Hermitian" : "symmetric") + " pairs leave " +
              percent_of(layout.stored_share, 1) + " of the entries to store"};
}

}  // namespace tamis::detail
