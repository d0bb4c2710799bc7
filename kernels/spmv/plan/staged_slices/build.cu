#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/arranger.hpp"

namespace tamis::detail {
namespace {

/// Deals the slices to `blocks` blocks in runs of equal work.
StagedSliceLayout share_among_blocks(SliceLayout layout, u32 blocks, Gpu gpu) {
  const Slice* slices = layout.slices.data();
  const u32 count = layout.count();
  auto block_slices = tabulate<u32>(blocks + 1, gpu, [=] __device__(u32 block) {
    constexpr u64 entries_a_header_costs = 128;
    const auto work_before = [&](u32 i) {
      return slices[i].first_value + i * entries_a_header_costs;
    };
    const u64 work = (work_before(count - 1) + 1) * block / blocks;
    return first_where(0U, count, [&](u32 i) { return work_before(i) >= work; });
  });
  return {std::move(layout), std::move(block_slices)};
}

}  // namespace

bool try_staged_slices(Arranger& rows, u32 margin) {
  // What shared memory takes, L1 loses, and L1 holds the loads in flight.
  const std::size_t strip_bytes = std::min<std::size_t>(rows.machine.shared_bytes, 96 << 10);
  const Pattern pattern = rows.pattern;
  const Strips strips =
      even_strips(pattern.cols, ceil_div(pattern.cols, strip_bytes / rows.value_bytes()));
  const bool x_is_reused = pattern.entries / 2 >= pattern.cols;
  if (!x_is_reused || u64{margin} * strips.count > rows.affordable_strips()) return false;

  DeviceBuffer<u32> sources;
  const ReorderedPattern stacked = stack_strips(pattern, strips, ColumnOrigin::strip, rows.gpu);
  auto layout = share_among_blocks(build_slices(stacked.pattern, strips.count, {}, rows, sources),
                                   rows.machine.multiprocessors, rows.gpu);
  stacked.trace_back(sources, 0, rows.gpu);
  rows.add(std::move(layout), pattern.entries, std::move(sources), strips);
  return true;
}

Description describe(const StagedSliceLayout& layout) {
  return {"staged slices", describe(static_cast<const SliceLayout&>(layout)).indices,
          "rows long enough to hold x in shared memory"};
}

}  // namespace tamis::detail
