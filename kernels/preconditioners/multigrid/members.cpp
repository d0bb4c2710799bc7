// The interpolation weights, turned from by node to by aggregate.
#include <algorithm>
#include <utility>

#include "kernels/backend/loops.hpp"
#include "kernels/preconditioners/multigrid/couplings.hpp"
#include "kernels/sparse/reorder.hpp"

namespace tamis::detail::amg {

#ifdef TAMIS_GPU_SIDE

Members<Gpu> members_of(const Weights<Gpu>& weights, Gpu gpu) {
  const CsrPattern<u32> by_node = weights.pattern.view();
  auto turned = transposed(by_node, gpu);
  const u32* origin = turned.origins.data();
  const u32* node = turned.columns.data();
  const float* weight = weights.values.data();
  auto shares = tabulate<Share>(by_node.entries, gpu, [=] TAMIS_LAMBDA(u32 i) {
    return Share::of(weight[origin[i]], origin[i] - by_node.offsets[node[i]]);
  });
  return {{turned.pattern.cols, std::move(turned.offsets), std::move(turned.columns)},
          std::move(shares)};
}

#else

/// There are so few aggregates that each run of nodes can count them all, and sort in one step.
Members<Cpu> members_of(const Weights<Cpu>& weights, Cpu cpu) {
  constexpr int most_runs = 16;
  const CsrPattern<u32> by_node = weights.pattern.view();
  const std::size_t aggregates = by_node.cols;
  const std::int64_t run =
      std::max<std::int64_t>(4096, ceil_div(by_node.rows, std::min(thread_count(cpu), most_runs)));
  auto counts = zeroed<u32>(ceil_div(by_node.rows, run) * aggregates, cpu);
  u32* const count = counts.data();
  const std::size_t all = counts.size();
  parallel_for(cpu, by_node.rows, run, [=](std::int64_t begin, std::int64_t end) {
    u32* const own = count + begin / run * aggregates;
    std::for_each(by_node.columns + by_node.offsets[begin], by_node.columns + by_node.offsets[end],
                  [=](u32 aggregate) { ++own[aggregate]; });
  });

  Members<Cpu> members{{by_node.rows, {aggregates + 1, cpu}, {by_node.entries, cpu}},
                       {by_node.entries, cpu}};
  u32* const offsets = members.pattern.offsets.data();
  generate_into(offsets, aggregates, cpu, [=](std::size_t aggregate) {
    u32 total = 0;
    for (auto i = aggregate; i < all; i += aggregates) total += std::exchange(count[i], total);
    return total;
  });
  counts_to_offsets(members.pattern.offsets, cpu);

  u32* const nodes = members.pattern.columns.data();
  Share* const shares = members.shares.data();
  const float* const weight = weights.values.data();
  parallel_for(cpu, by_node.rows, run, [=](std::int64_t begin, std::int64_t end) {
    u32* const own = count + begin / run * aggregates;
    for (auto node = static_cast<u32>(begin); node < end; ++node) {
      const u32 first = by_node.offsets[node];
      for (u32 k = 0, length = by_node.length(node); k < length; ++k) {
        const u32 aggregate = by_node.columns[first + k];
        const u32 place = offsets[aggregate] + own[aggregate]++;
        nodes[place] = node;
        shares[place] = Share::of(weight[first + k], k);
      }
    }
  });
  return members;
}

#endif

}  // namespace tamis::detail::amg
