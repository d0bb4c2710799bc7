#include "kernels/spmv/plan/strips.hpp"

#include <bit>

#include "kernels/backend/loops.hpp"

namespace tamis::detail {

ReorderedPattern stack_strips(Pattern pattern, Strips strips, ColumnOrigin origin, Gpu gpu) {
  ReorderedPattern stacked;
  stacked.pattern = pattern;
  if (strips.count == 1) return stacked;

  auto keys = tabulate<u64>(pattern.entries, gpu, [=] __device__(u32 entry) {
    return pattern.columns[entry] / strips.width;
  });
  stacked.origins = sort_keys(keys, 0, static_cast<int>(std::bit_width(strips.count - 1)), gpu);
  const u64* strip_of = keys.data();
  const u32* origins = stacked.origins.data();

  const u32 rows = strips.count * pattern.rows;
  stacked.offsets = tabulate<u32>(rows + 1, gpu, [=] __device__(u32 row) {
    const u32 strip = row / pattern.rows;
    const u32 row_begin = pattern.offsets[row % pattern.rows];
    return first_where(0U, pattern.entries, [&](u32 i) {
      return strip_of[i] != strip ? strip_of[i] > strip : origins[i] >= row_begin;
    });
  });
  const u32 cols = origin == ColumnOrigin::strip ? strips.width : pattern.cols;
  stacked.columns = tabulate<u32>(
      pattern.entries, gpu, [=] __device__(u32 i) { return pattern.columns[origins[i]] % cols; });
  stacked.pattern = {rows, cols, pattern.entries, stacked.offsets.data(), stacked.columns.data()};
  return stacked;
}

}  // namespace tamis::detail
