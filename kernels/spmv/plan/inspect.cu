#include "kernels/spmv/plan/inspect.hpp"

#include "kernels/backend/loops.hpp"

namespace tamis::detail {
namespace {

// A block takes a sample, and marks the groups of 8 columns that it meets in a hashed bitmap.
// Reads an eighth of the columns. Weak: a collision hides a group, so shares run a little low.
template <class I>
__global__ void scatter_kernel(const I* columns, float* shares) {
  constexpr int hash_bits = 15;
  constexpr u32 words = (1U << hash_bits) / 32;
  __shared__ u32 seen[words];
  __shared__ u32 distinct;
  for (u32 i = threadIdx.x; i < words; i += blockDim.x) seen[i] = 0;
  if (threadIdx.x == 0) distinct = 0;
  __syncthreads();
  for (u32 i = threadIdx.x; i < scatter_window; i += blockDim.x) {
    const auto group = static_cast<u32>(columns[u64{blockIdx.x} * scatter_stride + i] / 8);
    const u32 hash = slot_for(group, hash_bits);
    const u32 bit = 1U << hash % 32;
    if ((atomicOr(seen + hash / 32, bit) & bit) == 0) atomicAdd(&distinct, 1U);
  }
  __syncthreads();
  if (threadIdx.x == 0) shares[blockIdx.x] = static_cast<float>(distinct) / scatter_window;
}

}  // namespace

template <class I>
std::vector<float> CallerPattern<I>::sample_scatter() const {
  DeviceBuffer<float> shares(columns.size() / scatter_stride, gpu);
  launch(scatter_kernel<I>, {static_cast<unsigned>(shares.size()), 128}, gpu.stream, columns.data(),
         shares.data());
  return to_host(shares, gpu.stream);
}

template <class I>
RowStart CallerPattern<I>::row_from(std::int64_t entry) const {
  const I* offset = offsets.data();
  const auto rows = static_cast<std::int64_t>(offsets.size()) - 1;
  const auto found = tabulate<RowStart>(1, gpu, [=] __device__(int) {
    const auto row =
        first_where(std::int64_t{0}, rows, [&](std::int64_t r) { return offset[r] >= entry; });
    return RowStart{row, offset[row]};
  });
  return read_back(found.data(), gpu);
}

template <class I>
RowStart CallerPattern<I>::start_of(std::int64_t row) const {
  return {row, read_back(offsets.data() + row, gpu)};
}

template <class I>
HeldPattern CallerPattern<I>::extract(RowStart begin, RowStart end) const {
  const auto rows = static_cast<u32>(end.row - begin.row);
  const auto entries = static_cast<u32>(end.entry - begin.entry);
  const I* offset = offsets.data() + begin.row;
  const I* column = columns.data() + begin.entry;
  HeldPattern owned;
  owned.pattern = {rows, static_cast<u32>(cols), entries, reinterpret_cast<const u32*>(offset),
                   reinterpret_cast<const u32*>(column)};
  if (sizeof(I) > sizeof(u32) || begin.entry > 0) {
    owned.offsets = tabulate<u32>(rows + 1, gpu, [=] __device__(u32 row) {
      return static_cast<u32>(offset[row] - begin.entry);
    });
    owned.pattern.offsets = owned.offsets.data();
  }
  if (sizeof(I) > sizeof(u32)) {
    owned.columns =
        tabulate<u32>(entries, gpu, [=] __device__(u32 i) { return static_cast<u32>(column[i]); });
    owned.pattern.columns = owned.columns.data();
  }
  return owned;
}

template struct CallerPattern<std::int32_t>;
template struct CallerPattern<std::int64_t>;

}  // namespace tamis::detail
