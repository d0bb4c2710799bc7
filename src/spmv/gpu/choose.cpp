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

// Slices are the quickest to make. They also suit several vectors best, as a row of those fills a
// sector wherever it lies.
bool takes_only_slices(const PlanOptions& options) {
  return options.vectors > 1 || effort_for(options) == Effort::least;
}

}  // namespace

template <class I>
std::vector<RegionBounds> choose_regions(const CallerPattern<I>& matrix, const PlanOptions& options,
                                         Machine machine) {
  const auto scatter = takes_only_slices(options) ? std::vector<float>{} : matrix.sample_scatter();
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

PlanOptions with_default_effort(PlanOptions options, RowStart end, Machine machine) {
  const bool may_be_bands = end.row >= least_band_rows(machine);
  if (!options.expected_products && machine.is_small(end.entry) && !may_be_bands)
    options.expected_products = 0;
  return options;
}

Effort effort_for(const PlanOptions& options) {
  // Each step costs about what that many products gain from it.
  const std::int64_t products =
      options.expected_products.value_or(std::numeric_limits<std::int64_t>::max());
  if (products < 20) return Effort::least;
  return products < 150 || options.vectors > 1 || options.changing_values ? Effort::moderate
                                                                          : Effort::thorough;
}

bool repays_whole_matrix_survey(std::int64_t entries, const PlanOptions& options, Machine machine) {
  // A matrix that L2 holds gains nothing from fewer bytes.
  const std::int64_t least_entries = std::int64_t{30000} * machine.multiprocessors;
  return effort_for(options) == Effort::thorough && entries >= least_entries &&
         entries <= region_entries_limit;
}

void arrange(Arranger& rows, Stretch stretch, const PlanOptions& options) {
  if (takes_only_slices(options)) return add_slices(rows);
  const bool scattered = stretch.scattered && rows.pattern.entries > 0;
  if (scattered && (try_staged_slices(rows) || try_panels(rows))) return;
  // Rows so long that the strips' sums cost little gain from staging at less scatter.
  if (stretch.mean_scatter >= 0.25 && try_staged_slices(rows, 4)) return;
  if (!try_bands(rows)) add_slices(rows);
}

template std::vector<RegionBounds> choose_regions(const CallerPattern<std::int32_t>&,
                                                  const PlanOptions&, Machine);
template std::vector<RegionBounds> choose_regions(const CallerPattern<std::int64_t>&,
                                                  const PlanOptions&, Machine);

}  // namespace tamis::detail
