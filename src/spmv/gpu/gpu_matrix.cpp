#include "src/spmv/gpu/gpu_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "src/spmv/gpu/choose.hpp"
#include "src/spmv/gpu/describe.hpp"
#include "tamis/device.hpp"

namespace tamis::detail {
namespace {

Machine machine_for(const PlanOptions& options) {
  const DeviceInfo& device = device_info();
  const std::size_t offered = device.shared_bytes_per_block;
  return {
      static_cast<u32>(device.multiprocessors),
      options.shared_bytes_limit == 0 ? offered : std::min(offered, options.shared_bytes_limit)};
}

template <class V>
RowRun<V> pack_run(Pattern pattern, const V* values, RegionBounds bounds,
                   const PlanOptions& options, Gpu gpu) {
  const bool plain = options.changing_values || options.vectors > 1;
  const auto coding = plain ? PackedValues<V>{} : choose_coding<V>({values, pattern.entries}, gpu);
  const ValueBits bits{reinterpret_cast<const u32*>(values), sizeof(V) / sizeof(u32),
                       coding.code_bytes(), !options.changing_values};
  RowRun<V> run{bounds.begin.row, bounds.begin.entry};
  for (auto& [arrangement, sources] :
       arrange(pattern, bits, bounds, options.vectors, machine_for(options), gpu)) {
    Region<V> region{std::move(arrangement), pack_values<V>(coding, {values}, sources, gpu)};
    if (options.changing_values) region.sources = std::move(sources);
    prepare(region);
    run.regions.push_back(std::move(region));
  }
  auto diagonal = find_diagonal(pattern, static_cast<u32>(run.first_row), gpu);
  run.diagonal = DeviceBuffer<V>(diagonal.size(), gpu);
  diagonal.template apply<V>({values}, run.diagonal.data(), gpu);
  if (options.changing_values) run.diagonal_entries = std::move(diagonal);
  return run;
}

template <class V, class I>
GpuMatrix<V> pack_as_given(const CallerPattern<I>& caller, const V* values,
                           const PlanOptions& options) {
  GpuMatrix<V> matrix;
  for (const RegionBounds& bounds : choose_regions(caller, options.vectors, machine_for(options))) {
    const OwnedPattern owned = caller.extract(bounds.begin, bounds.end);
    const RowRun<V>& run = matrix.runs.emplace_back(
        pack_run(owned.pattern, values + bounds.begin.entry, bounds, options, caller.gpu));
    matrix.report.bytes += run.diagonal.size_bytes() + run.diagonal_entries.bytes();
    for (const Region<V>& region : run.regions) {
      matrix.report.regions.push_back(describe(region, bounds, options.vectors));
      matrix.report.bytes += region.bytes();
    }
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
