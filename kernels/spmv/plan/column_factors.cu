#include "kernels/spmv/plan/column_factors.hpp"

#include "kernels/backend/gpu/warp.cuh"
#include "kernels/backend/loops.hpp"

namespace tamis::detail {
namespace {

// Threads: a thread four elements, a block apart.
// Bytes: three values a column.
// Weak: a launch of its own, which only a large matrix repays.
constexpr u32 scale_threads = 256;
constexpr u32 scale_batch = 4;
template <class V>
__global__ void scale_columns_kernel(const V* factors, u32 cols, Strided<V> x, V* scaled) {
  const u32 first = blockIdx.x * scale_threads * scale_batch + threadIdx.x;
  await_previous_kernel();
  V products[scale_batch];
#pragma unroll
  for (u32 k = 0; k < scale_batch; ++k) {
    const u32 column = min(first + k * scale_threads, cols - 1);
    products[k] = load_once(factors + column) * load_once(&x[column]);
  }
#pragma unroll
  for (u32 k = 0; k < scale_batch; ++k) {
    if (first + k * scale_threads < cols) scaled[first + k * scale_threads] = products[k];
  }
}

}  // namespace

/// Each entry of a range offers itself for its column, and must then match whichever was kept.
bool agree_by_column(Pattern pattern, ValueBits values, u32 first, u32 count, u32* kept, Gpu gpu) {
  for_each(count, gpu, [=] __device__(u32 i) { kept[pattern.columns[first + i]] = first + i; });
  const auto differs = [=] __device__(u32 i) {
    return !values.match(first + i, kept[pattern.columns[first + i]]);
  };
  return find_first(count, gpu, differs) == count;
}

template <class V>
ColumnFactors<V> ColumnFactors<V>::find(Pattern pattern, const V* values, Gpu gpu) {
  const ValueBits bits = bits_of_values(values);
  auto entries = filled(pattern.cols, none, gpu);
  u32* kept = entries.data();
  // Most matrices fail on a small part.
  const u32 part = std::min(pattern.entries / 2, 1U << 17);
  if (!agree_by_column(pattern, bits, pattern.entries / 2, part, kept, gpu) ||
      !agree_by_column(pattern, bits, 0, pattern.entries, kept, gpu))
    return {};
  const bool early = prepare_kernel(scale_columns_kernel<V>);
  return {tabulate<V>(pattern.cols, gpu,
                      [=] __device__(u32 column) {
                        return kept[column] != none ? values[kept[column]] : V{};
                      }),
          early};
}

template <class V>
Strided<V> ColumnFactors<V>::apply(Strided<V> x, V* scaled, Stream stream) const {
  const auto cols = static_cast<u32>(factors.size());
  launch(scale_columns_kernel<V>,
         {ceil_div(cols, scale_threads * scale_batch), scale_threads, 0, starts_early}, stream,
         factors.data(), cols, x, scaled);
  return {scaled};
}

#define TAMIS_INSTANTIATE(V) template struct ColumnFactors<V>;
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
