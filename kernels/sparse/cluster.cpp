// A breadth-first search from all seeds at once. A row's label is its distance above its cluster,
// so the least label that reaches it is that of the nearest seed, and of the first among equals.
#include "kernels/sparse/cluster.hpp"

#include <algorithm>

#include "kernels/backend/atomic.hpp"
#include "kernels/sparse/entries.hpp"
#include "src/runtime/hash.hpp"

namespace tamis::detail {

template <class Where>
Clusters<Where> cluster_graph(CsrPattern<u32> pattern, u32 mean_size, FlaggedRows left_out,
                              Where where) {
  constexpr u32 one_step = 1U << 25;
  constexpr u32 unreached = ~0U;
  constexpr u32 most_steps = 100;
  const u32 rows = pattern.rows;
  const u32 spacing = std::max(mean_size, 4 * ceil_div(rows, one_step));
  const auto seeds = select_indices(rows, where, [=] TAMIS_LAMBDA(u32 row) {
    return static_cast<u32>(hash(row)) % spacing == 0 && !left_out.contains(row);
  });
  const auto count = static_cast<u32>(seeds.size());
  auto labels = filled(rows, unreached, where);
  const u32* seed = seeds.data();
  u32* label = labels.data();
  for_each(count, where, [=] TAMIS_LAMBDA(u32 cluster) { label[seed[cluster]] = cluster; });

  for (u32 distance = 0; distance < most_steps; ++distance) {
    const auto is_on_front = [=] TAMIS_LAMBDA(u32 row) {
      return relaxed_load(label + row) / one_step == distance && !left_out.contains(row);
    };
    if (distance % 4 == 0 && distance >= 8 && find_first(rows, where, is_on_front) == rows) break;
    for_each(rows, where, [=] TAMIS_LAMBDA(u32 row) {
      if (!is_on_front(row)) return;
      const u32 next = relaxed_load(label + row) + one_step;
      const u32 last = pattern.offsets[row + 1] - 1;
      // Four at a time, so that their loads overlap.
      for (u32 entry = pattern.offsets[row]; entry < last + 1; entry += 4) {
        u32* neighbours[4];
        u32 seen[4];
        for (u32 k = 0; k < 4; ++k)
          neighbours[k] = label + pattern.columns[entry + k < last ? entry + k : last];
        for (u32 k = 0; k < 4; ++k) seen[k] = relaxed_load(neighbours[k]);
        for (u32 k = 0; k < 4; ++k) {
          if (next < seen[k]) atomic_min(neighbours[k], next);
        }
      }
    });
  }

  Clusters<Where> clusters;
  clusters.cluster_of = {rows, where};
  clusters.offsets = {count + 2, where};
  u32* cluster_of = clusters.cluster_of.data();
  generate_into(label, rows, where, [=] TAMIS_LAMBDA(u32 row) {
    const u32 own = label[row] == unreached ? count : label[row] % one_step;
    return cluster_of[row] = left_out.contains(row) ? count + 1 : own;
  });
  clusters.members = sort_keys(labels, 0, bits_below(count + 2), where);
  find_offsets(clusters.offsets.data(), count + 1, labels.data(), rows, 0, where);
  return clusters;
}

template Clusters<Side> cluster_graph(CsrPattern<u32>, u32, FlaggedRows, Side);

}  // namespace tamis::detail
