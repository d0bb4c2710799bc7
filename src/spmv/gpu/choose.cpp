#include "src/spmv/gpu/choose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace tamis::detail {
namespace {

// Set-up needs about 30 bytes an entry of scratch for a scattered region.
constexpr std::int64_t region_entries_limit = std::int64_t{1} << 29;

// A launch and its tail take as long as a multiprocessor needs to stream this many entries.
constexpr double entries_a_launch_costs = 12000;

// Each row costs a partial sum in each strip, which this many entries should share.
constexpr u64 entries_per_strip_sum = 8;

// What shared memory takes, L1 loses, and L1 holds the loads in flight.
constexpr std::size_t strip_bytes_limit = 96 << 10;
constexpr std::size_t slot_bytes_limit = 192 << 10;

// Where `begin`'s region must end so as to respect the limit; a longer row is a region by itself.
template <class I>
RowStart bounded_end(const CallerPattern<I>& matrix, RowStart begin, RowStart end) {
  if (end.entry - begin.entry <= region_entries_limit) return end;
  const RowStart past = matrix.row_from(begin.entry + region_entries_limit + 1);
  const RowStart last = past.row - 1 > begin.row ? matrix.start_of(past.row - 1) : past;
  if (last.entry - begin.entry > std::numeric_limits<std::int32_t>::max()) {
    throw ArgumentError(fmt::format("row {} has {} entries; a GPU plan takes fewer than 2^31 a row",
                                    begin.row, last.entry - begin.entry));
  }
  return last;
}

// Lays out one region, whatever its value type.
struct Arranger {
  Pattern pattern;
  ValueBits values;
  u32 first_row;
  Machine machine;
  Gpu gpu;
  std::vector<Arranged> results{};

  template <class Layout>
  void add(Strips strips, Layout layout, u32 entries, DeviceBuffer<u32> sources) {
    results.push_back({{first_row, pattern.rows, pattern.cols, entries, strips, std::move(layout)},
                       std::move(sources)});
  }

  std::size_t value_bytes() const { return values.words_each * sizeof(u32); }
  u64 affordable_strips() const {
    return std::max<u64>(1, pattern.entries / (pattern.rows * entries_per_strip_sum));
  }

  void as_slices(TakenRows taken) {
    DeviceBuffer<u32> sources;
    SliceLayout slices = build_slices(pattern, 1, taken, machine, gpu, sources);
    if (slices.count() == 0) return;
    add({}, std::move(slices), pattern.entries - taken.entries, std::move(sources));
  }

  // A warp takes a band in many steps, so it needs plenty of them to keep the device busy.
  void as_bands_and_slices() {
    auto bands = build_bands(pattern, values, 12 * machine.multiprocessors, gpu);
    if (!bands) return as_slices({});
    add({}, std::move(bands->layout), bands->entries, std::move(bands->sources));
    as_slices({bands->taken.data(), bands->entries});
  }

  // For long rows, or few columns: every gather then comes from shared memory.
  bool try_staged_slices() {
    const std::size_t strip_bytes = std::min(machine.shared_bytes, strip_bytes_limit);
    const Strips strips =
        even_strips(pattern.cols, ceil_div(pattern.cols, strip_bytes / value_bytes()));
    const bool x_is_reused = pattern.entries / 2 >= pattern.cols;
    if (!x_is_reused || strips.count > affordable_strips()) return false;

    DeviceBuffer<u32> sources;
    const ReorderedPattern stacked = stack_strips(pattern, strips, ColumnOrigin::strip, gpu);
    SliceLayout slices = build_slices(stacked.pattern, strips.count, {}, machine, gpu, sources);
    auto layout = share_among_blocks(std::move(slices), machine.multiprocessors, gpu);
    stacked.trace_back(sources, 0, gpu);
    add(strips, std::move(layout), pattern.entries, std::move(sources));
    return true;
  }

  // Strips make each panel taller and narrower, so that more of its gathers share a sector. They
  // pay while its columns are over a sector and a half apart, and the slots have room.
  u32 panel_strips(u32 slot_limit) const {
    const u64 room = u64{slot_limit} * machine.multiprocessors * 15 / 16 / pattern.rows;
    const u64 gap_bytes = value_bytes() * pattern.cols * machine.multiprocessors / pattern.entries;
    return static_cast<u32>(
        std::clamp<u64>(std::min(room, ceil_div(gap_bytes, 48)), 1, affordable_strips()));
  }

  bool try_panels() {
    const std::size_t slot_bytes = std::min(machine.shared_bytes, slot_bytes_limit);
    const auto slot_limit =
        static_cast<u32>(std::min<std::size_t>(slot_bytes / value_bytes(), PanelEntry::padding));
    const Strips strips = even_strips(pattern.cols, panel_strips(slot_limit));

    DeviceBuffer<u32> sources;
    const ReorderedPattern stacked = stack_strips(pattern, strips, ColumnOrigin::matrix, gpu);
    auto layout = build_panels(stacked.pattern, slot_limit, machine, gpu, sources);
    if (!layout) return false;
    stacked.trace_back(sources, 0, gpu);
    add(strips, std::move(*layout), pattern.entries, std::move(sources));
    return true;
  }
};

}  // namespace

template <class I>
std::vector<RegionBounds> choose_regions(const CallerPattern<I>& matrix, int vectors,
                                         Machine machine) {
  const auto scatter = vectors == 1 ? matrix.sample_scatter() : std::vector<float>{};
  const double launch_cost = entries_a_launch_costs * machine.multiprocessors / scatter_stride;
  std::vector<RegionBounds> regions;
  RowStart begin{0, 0};
  for (const Stretch stretch : partition_by_scatter(scatter, launch_cost)) {
    const RowStart end = stretch.end_sample == scatter.size()
                             ? matrix.end()
                             : matrix.row_from(stretch.end_sample * scatter_stride);
    while (begin.row < end.row) {
      regions.push_back({begin, bounded_end(matrix, begin, end), stretch});
      begin = regions.back().end;
    }
  }
  return regions;
}

std::vector<Arranged> arrange(Pattern pattern, ValueBits values, RegionBounds bounds, int vectors,
                              Machine machine, Gpu gpu) {
  Arranger arranger{pattern, values, static_cast<u32>(bounds.begin.row), machine, gpu};
  const bool scattered = bounds.stretch.scattered && pattern.entries > 0;
  if (vectors > 1) {
    arranger.as_slices({});  // A row of several vectors fills a sector, wherever it lies.
  } else if (!scattered || !(arranger.try_staged_slices() || arranger.try_panels())) {
    arranger.as_bands_and_slices();
  }
  return std::move(arranger.results);
}

template std::vector<RegionBounds> choose_regions(const CallerPattern<std::int32_t>&, int, Machine);
template std::vector<RegionBounds> choose_regions(const CallerPattern<std::int64_t>&, int, Machine);

}  // namespace tamis::detail
