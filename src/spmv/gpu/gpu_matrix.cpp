#include "src/spmv/gpu/gpu_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "kernels/spmv/plan/off_diagonal.hpp"
#include "kernels/spmv/plan/slices/diagonal.hpp"
#include "src/spmv/gpu/choose.hpp"
#include "src/spmv/gpu/report.hpp"
#include "tamis/device.hpp"

namespace tamis::detail {
namespace {

Machine machine_for(const PlanOptions& options) {
  const DeviceInfo& device = device_info();
  const std::size_t offered = device.shared_bytes_per_block;
  return {static_cast<u32>(device.multiprocessors),
          options.shared_bytes_limit == 0 ? offered : std::min(offered, options.shared_bytes_limit),
          options.vectors >= 2 * warp_size};
}

template <class V>
struct ValueChoice {
  PackedValues<V> coding{};
  std::optional<PackedValues<V>> by_row{};  ///< for the rows that go to slices
  std::optional<OffDiagonal<V>> split{};    ///< to lay out in place of the whole rows
};

/// `diagonal` lists the entries on it.
template <class V>
ValueChoice<V> choose_values(Pattern pattern, const V* values, DeviceSpan<const u32> diagonal,
                             const PlanOptions& options, Gpu gpu) {
  ValueChoice<V> choice;
  const Effort effort = effort_for(options);
  if (effort == Effort::least || options.changing_values || options.vectors > 1) return choice;
  choice.coding = choose_coding<V>({values, pattern.entries}, gpu);
  if constexpr (std::is_floating_point_v<V>) {
    const u32 code_bytes = choice.coding.code_bytes();
    // A small product is all latency, to which a value for each row would add a load.
    const bool is_small = machine_for(options).is_small(pattern.entries);
    if (effort != Effort::thorough || code_bytes < sizeof(float) || is_small) return choice;
    if (pattern.entries / 3 >= pattern.rows) choice.by_row = find_row_values(pattern, values, gpu);
    if (!choice.by_row)
      choice.split = split_off_diagonal(pattern, values, diagonal, code_bytes, gpu);
  }
  return choice;
}

/// Adds a run of rows to the matrix, unless `lay_out` gives it no layout.
template <class V>
void add_run(GpuMatrix<V>& matrix, Pattern pattern, const V* values, RegionBounds bounds,
             const PlanOptions& options, Gpu gpu, auto lay_out) {
  RowRun<V> run{bounds.begin.row, bounds.begin.entry};
  const Effort effort = effort_for(options);
  GatherSum<u32, Gpu> diagonal;
  if (effort != Effort::least) {
    diagonal = find_diagonal(pattern, static_cast<u32>(run.first_row), gpu);
    run.diagonal = DeviceBuffer<V>(diagonal.size(), gpu);
    diagonal.template apply<V>({values}, run.diagonal.data(), gpu);
  }

  const bool has_column_factors = !matrix.column_factors.factors.empty();
  auto [coding, by_row, split] =
      has_column_factors ? ValueChoice<V>{{ValueCoding::constant, one<V>, {}, {}}}
                         : choose_values(pattern, values, diagonal.sources, options, gpu);
  if (split) {
    pattern = split->pattern;
    values = split->values.data();
    coding = std::move(split->coding);
  }

  const ValueBits bits = bits_of_values(values, coding.code_bytes(), !options.changing_values);
  Arranger rows{pattern, bits, static_cast<u32>(run.first_row), machine_for(options), gpu, effort};
  lay_out(rows);
  if (rows.results.empty()) return;
  for (auto& [arrangement, sources] : rows.results) {
    const bool takes_rows = by_row && std::holds_alternative<SliceLayout>(arrangement.layout);
    Region<V> region{std::move(arrangement),
                     pack_values<V>(takes_rows ? *by_row : coding, {values}, sources, gpu)};
    if (options.changing_values) region.sources = std::move(sources);
    if (split) region.diagonal = run.diagonal.data();
    prepare(region);
    matrix.report.regions.push_back(describe_region(region, bounds, options.vectors));
    matrix.report.bytes += region.bytes();
    run.regions.push_back(std::move(region));
  }
  if (split) {
    PlanRegion& first = matrix.report.regions[matrix.report.regions.size() - run.regions.size()];
    first.entries += pattern.rows;
    first.bytes += run.diagonal.size_bytes();
  }
  if (options.changing_values) run.diagonal_entries = std::move(diagonal);
  matrix.report.bytes += run.diagonal.size_bytes() + run.diagonal_entries.bytes();
  matrix.runs.push_back(std::move(run));
}

template <class V, class I>
GpuMatrix<V> pack_as_given(const CallerPattern<I>& caller, const V* values,
                           const PlanOptions& asked) {
  GpuMatrix<V> matrix;
  const Machine machine = machine_for(asked);
  const RowStart end = caller.end();
  const PlanOptions options = with_default_effort(asked, end, machine);
  const std::vector<RegionBounds> regions = choose_regions(caller, options, machine);
  const bool is_large = repays_whole_matrix_survey(end.entry, options, machine);
  const bool offer_tiles = is_large && end.row == caller.cols && end.entry >= 2 * end.row;
  const HeldPattern whole =
      is_large || regions.size() == 1 ? caller.extract({0, 0}, end) : HeldPattern{};
  const auto add = [&](RegionBounds bounds, auto lay_out) {
    const bool is_whole = bounds.end.row - bounds.begin.row == end.row;
    add_run(matrix, is_whole ? whole.pattern : caller.extract(bounds.begin, bounds.end).pattern,
            values + bounds.begin.entry, bounds, options, caller.gpu, lay_out);
  };
  if (is_large) {
    // The pass over x moves three values a column, and values that pack well cost little anyway.
    if (std::is_floating_point_v<V> && end.entry >= 6 * caller.cols) {
      auto found = ColumnFactors<V>::find(whole.pattern, values, caller.gpu);
      if (!found.factors.empty() &&
          choose_coding<V>({values, whole.pattern.entries}, caller.gpu).code_bytes() >=
              sizeof(float))
        matrix.column_factors = std::move(found);
    }
    if (offer_tiles && regions.size() > 1 &&
        looks_fit_for_tiles(whole.pattern, bits_of_values(values), caller.gpu)) {
      add({{0, 0}, end, {}}, try_tiles);
      if (!matrix.runs.empty()) return matrix;
    }
  }
  for (const RegionBounds& bounds : regions) {
    add(bounds, [&](Arranger& rows) {
      if (!offer_tiles || regions.size() > 1 || !try_tiles(rows))
        arrange(rows, bounds.stretch, options);
    });
  }
  if (const std::size_t bytes = matrix.column_factors.factors.size_bytes(); bytes > 0) {
    for (PlanRegion& region : matrix.report.regions) region.values = "one for each column";
    matrix.report.regions.front().bytes += bytes;
    matrix.report.bytes += bytes;
  }
  return matrix;
}

template <class V>
GpuMatrix<V> pack_transposed(Pattern pattern, SourceValues<V> values, const PlanOptions& options,
                             Gpu gpu) {
  const ReorderedPattern turned = transposed(pattern, gpu);
  DeviceBuffer<V> turned_values(pattern.entries, gpu);
  turned.gather(values, turned_values.data(), gpu);
  const auto view = turned.view_with<float>(nullptr);
  const CallerPattern<std::int32_t> caller{view.cols, view.row_offsets, view.columns, gpu};
  GpuMatrix<V> matrix = pack_as_given(caller, std::as_const(turned_values).data(), options);
  matrix.conjugated = values.conjugated;
  for (RowRun<V>& run : matrix.runs) {
    const auto first = static_cast<u32>(std::exchange(run.first_source, 0));
    for (Region<V>& region : run.regions) turned.trace_back(region.sources, first, gpu);
    turned.trace_back(run.diagonal_entries.sources, first, gpu);
  }
  return matrix;
}

}  // namespace

template <class V>
template <class I>
GpuMatrix<V> GpuMatrix<V>::pack(const CallerPattern<I>& caller, const V* values,
                                const PlanOptions& options) {
  if (options.operation == Operation::plain) return pack_as_given(caller, values, options);
  const RowStart end = caller.end();
  if (end.entry > std::numeric_limits<std::int32_t>::max()) {
    throw ArgumentError(
        fmt::format("the matrix has {} entries; a GPU plan transposes fewer than 2^31. Transpose "
                    "it on the host",
                    end.entry));
  }
  return pack_transposed<V>(caller.extract({0, 0}, end).pattern,
                            {values, options.operation == Operation::adjoint}, options, caller.gpu);
}

template <class V>
void GpuMatrix<V>::update_values(const V* values, Gpu gpu) {
  for (RowRun<V>& run : runs) {
    const SourceValues<V> source{values + run.first_source, conjugated};
    for (Region<V>& region : run.regions)
      store_values(region.values, source, region.sources, gpu.stream);
    run.diagonal_entries.apply(source, run.diagonal.data(), gpu);
  }
}

template <class V>
void GpuMatrix<V>::write_diagonal(DeviceSpan<V> out, Scratch<V> scratch, Stream stream) const {
  for (const RowRun<V>& run : runs) {
    if (std::cmp_greater_equal(run.first_row, out.size())) return;
    if (run.diagonal.empty()) {
      read_diagonal(run.regions.front(), out.subspan(run.first_row, out.size() - run.first_row),
                    scratch, stream);
    } else {
      tamis::copy(run.diagonal, out.subspan(run.first_row, run.diagonal.size()), stream);
    }
  }
}

template <class V>
void GpuMatrix<V>::recover_values(V* values, Gpu gpu) const {
  for (const RowRun<V>& run : runs) {
    for (const Region<V>& region : run.regions) {
      detail::recover_values(region.values, region.sources, conjugated, values + run.first_source,
                             gpu);
    }
  }
}

#define TAMIS_INSTANTIATE(V)                                                             \
  template struct GpuMatrix<V>;                                                          \
  template GpuMatrix<V> GpuMatrix<V>::pack(const CallerPattern<std::int32_t>&, const V*, \
                                           const PlanOptions&);                          \
  template GpuMatrix<V> GpuMatrix<V>::pack(const CallerPattern<std::int64_t>&, const V*, \
                                           const PlanOptions&);
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
