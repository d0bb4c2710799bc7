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
  Arranger rows{pattern, values, static_cast<u32>(bounds.begin.row), machine, gpu};
  const bool scattered = bounds.stretch.scattered && pattern.entries > 0;
  // Slices suit several vectors best: a row of them fills a sector, wherever it lies.
  const bool taken =
      vectors == 1 &&
      ((scattered && (try_staged_slices(rows) || try_panels(rows))) || try_bands(rows));
  if (!taken) add_slices(rows);
  return std::move(rows.results);
}

template std::vector<RegionBounds> choose_regions(const CallerPattern<std::int32_t>&, int, Machine);
template std::vector<RegionBounds> choose_regions(const CallerPattern<std::int64_t>&, int, Machine);

}  // namespace tamis::detail
