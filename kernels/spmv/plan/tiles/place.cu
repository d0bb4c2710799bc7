#include "kernels/spmv/plan/tiles/place.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/backend/loops.hpp"

namespace tamis::detail {
namespace {

struct Packing {
  /// For each cluster, the place of its first member, and of the first that is left over once it
  /// has filled whole tiles.
  std::vector<uint2> first_places;
  u32 tiles = 0;
};

/// The clusters in breadth-first order, going by a few of each one's links. Tiles that run together
/// then share their part of x and y in L2, however the rows are numbered.
std::vector<u32> order_clusters(Pattern graph, const Clusters<Gpu>& clusters, Gpu gpu) {
  constexpr u32 links = 32;
  const auto count = static_cast<u32>(clusters.offsets.size() - 1);
  const u32* offsets = clusters.offsets.data();
  const u32* members = clusters.members.data();
  const u32* cluster_of = clusters.cluster_of.data();
  const auto linked = to_host(
      tabulate<u32>(count * links, gpu,
                    [=] __device__(u32 link) {
                      const u32 own = link / links;
                      const u32 size = offsets[own + 1] - offsets[own];
                      if (size == 0) return own;
                      const u32 node = members[offsets[own] + u64{size} * (link % links) / links];
                      for (u32 entry = graph.offsets[node]; entry < graph.offsets[node + 1];
                           ++entry) {
                        const u32 other = cluster_of[graph.columns[entry]];
                        if (other != own && other + 1 < count) return other;
                      }
                      return own;
                    }),
      gpu.stream);

  std::vector<u32> order;
  std::vector<u8> seen(count);
  const auto reach = [&](u32 cluster) {
    if (std::exchange(seen[cluster], 1) == 0) order.push_back(cluster);
  };
  for (u32 next = 0, root = 0; next < count; ++next) {
    while (next == order.size()) reach(root++);
    for (u32 link = 0; link < links; ++link) reach(linked[order[next] * links + link]);
  }
  return order;
}

/// Best fit among the latest few tiles.
Packing pack_clusters(const std::vector<u32>& order, const std::vector<u32>& offsets,
                      u32 tile_nodes) {
  constexpr std::size_t open_tiles = 32;
  Packing packing{std::vector<uint2>(order.size())};
  std::vector<u32> room;
  for (const u32 cluster : order) {
    const u32 size = offsets[cluster + 1] - offsets[cluster];
    packing.first_places[cluster].x = static_cast<u32>(room.size()) * tile_nodes;
    room.resize(room.size() + size / tile_nodes, 0);
    const u32 rest = size % tile_nodes;
    if (rest == 0) continue;
    // The spare room above the tile's distance from the end. Too little room wraps to a huge
    // number.
    u32 best = ~0U;
    const auto open = static_cast<u32>(std::min(room.size(), open_tiles));
    const u32* first_open = room.data() + room.size() - open;
    for (u32 i = 0; i < open; ++i) best = std::min(best, (first_open[i] - rest) << 8 | i);
    const bool fits = best >> 8 < tile_nodes;
    if (!fits) room.push_back(tile_nodes);
    const std::size_t tile = fits ? room.size() - open + (best & 0xff) : room.size() - 1;
    packing.first_places[cluster].y = static_cast<u32>(tile + 1) * tile_nodes - room[tile];
    room[tile] -= rest;
  }
  packing.tiles = static_cast<u32>(room.size());
  return packing;
}

double inside_share(Pattern graph, const u32* places, u32 tile_nodes, Gpu gpu) {
  const u32 inside = transform_reduce(sample_entries, gpu, 0U, Sum{}, [=] __device__(u32 sample) {
    const u32 entry = sampled_entry(graph, sample);
    return places[graph.row_of(entry)] / tile_nodes == places[graph.columns[entry]] / tile_nodes;
  });
  return static_cast<double>(inside) / sample_entries;
}

Placement place_in_order(Pattern graph, u32 tile_nodes, FlaggedRows left_out, Gpu gpu) {
  const auto itself = [=] __device__(u32 i) {
    return i < graph.rows && !left_out.contains(i) ? i : none;
  };
  auto places = tabulate<u32>(graph.rows, gpu, itself);
  const double share = inside_share(graph, places.data(), tile_nodes, gpu);
  return {tabulate<u32>(ceil_div(graph.rows, tile_nodes) * tile_nodes, gpu, itself),
          std::move(places), share, false};
}

Placement place_by_clusters(Pattern graph, u32 tile_nodes, FlaggedRows left_out, Gpu gpu) {
  // Small enough that few clusters outgrow a tile.
  const Clusters<Gpu> clusters = cluster_graph(graph, tile_nodes * 55 / 100, left_out, gpu);
  const std::vector<u32> offsets = to_host(clusters.offsets, gpu.stream);
  const Packing packing = pack_clusters(order_clusters(graph, clusters, gpu), offsets, tile_nodes);
  const auto first_places = to_device(packing.first_places, gpu);
  Placement placement{filled(std::size_t{packing.tiles} * tile_nodes, none, gpu), {}, 0, true};
  placement.places = filled(graph.rows, none, gpu);
  const uint2* first_place = first_places.data();
  const u32* first_member = clusters.offsets.data();
  const u32* cluster_of = clusters.cluster_of.data();
  const u32* members = clusters.members.data();
  u32* nodes = placement.nodes.data();
  u32* places = placement.places.data();
  for_each(offsets.back(), gpu, [=] __device__(u32 member) {
    const u32 cluster = cluster_of[members[member]];
    const u32 rank = member - first_member[cluster];
    const u32 in_whole_tiles =
        (first_member[cluster + 1] - first_member[cluster]) / tile_nodes * tile_nodes;
    const u32 place = rank < in_whole_tiles ? first_place[cluster].x + rank
                                            : first_place[cluster].y + rank - in_whole_tiles;
    nodes[place] = members[member];
    places[members[member]] = place;
  });
  placement.inside_share = inside_share(graph, places, tile_nodes, gpu);
  return placement;
}

}  // namespace

Placement place_nodes(Pattern graph, u32 tile_nodes, FlaggedRows left_out, Gpu gpu) {
  Placement in_order = place_in_order(graph, tile_nodes, left_out, gpu);
  if (in_order.inside_share >= 0.75) return in_order;
  Placement clustered = place_by_clusters(graph, tile_nodes, left_out, gpu);
  // Consecutive nodes fill their tiles, and read x in whole lines.
  return clustered.inside_share > in_order.inside_share + 0.03 ? std::move(clustered)
                                                               : std::move(in_order);
}

}  // namespace tamis::detail
