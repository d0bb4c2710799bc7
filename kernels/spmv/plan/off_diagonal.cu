#include "kernels/spmv/plan/off_diagonal.hpp"

#include <utility>

#include "kernels/sparse/entries.hpp"

namespace tamis::detail {

template <class V>
std::optional<OffDiagonal<V>> split_off_diagonal(Pattern pattern, const V* values,
                                                 DeviceSpan<const u32> diagonal, u32 code_bytes,
                                                 Gpu gpu) {
  const u32 rows = pattern.rows;
  const u32 entries = pattern.entries - rows;
  if (diagonal.size() != rows || entries < rows) return std::nullopt;
  const auto pays = [&](const PackedValues<V>& coding) {
    return u64{entries} * coding.code_bytes() + u64{rows} * sizeof(V) <
           u64{pattern.entries} * code_bytes * 3 / 4;
  };
  const u32* on_diagonal = diagonal.data();
  const Pattern rest{rows, pattern.cols, entries};
  const auto sample = tabulate<V>(sample_entries, gpu, [=] __device__(u32 k) {
    const u32 i = sampled_entry(rest, k);
    return values[i + first_where(0U, rows, [&](u32 row) { return on_diagonal[row] - row > i; })];
  });
  if (!pays(choose_coding(std::as_const(sample).span(), gpu))) return std::nullopt;
  const auto is_elsewhere = [=] __device__(u32 row) {
    return on_diagonal[row] - pattern.offsets[row] >= pattern.length(row);
  };
  if (find_first(rows, gpu, is_elsewhere) < rows) return std::nullopt;

  OffDiagonal<V> split;
  split.pattern = rest;
  split.offsets =
      tabulate<u32>(rows + 1, gpu, [=] __device__(u32 row) { return pattern.offsets[row] - row; });
  split.columns = {entries, gpu};
  split.values = {entries, gpu};
  u32* new_columns = split.columns.data();
  V* new_values = split.values.data();
  split.pattern.offsets = split.offsets.data();
  split.pattern.columns = new_columns;
  for_each_entry(split.pattern, gpu, [=] __device__(u32 i, u32 row) {
    const u32 entry = i + row < on_diagonal[row] ? i + row : i + row + 1;
    new_columns[i] = pattern.columns[entry];
    new_values[i] = values[entry];
  });
  split.coding = choose_coding<V>(split.values, gpu);
  if (!pays(split.coding)) return std::nullopt;
  return split;
}

template std::optional<OffDiagonal<float>> split_off_diagonal(Pattern, const float*,
                                                              DeviceSpan<const u32>, u32, Gpu);
template std::optional<OffDiagonal<double>> split_off_diagonal(Pattern, const double*,
                                                               DeviceSpan<const u32>, u32, Gpu);

}  // namespace tamis::detail
