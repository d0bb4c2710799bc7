// CUB's, compiled once.
#include "kernels/backend/algorithms.hpp"

#include <algorithm>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>

#include "kernels/backend/loops.hpp"

namespace tamis::detail {
namespace {

// CUB's convention: a call with no scratch only says how much it wants.
template <class Call>
void with_scratch(Gpu gpu, const char* action, Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), action);
  DeviceBuffer<std::byte> scratch(std::max<std::size_t>(bytes, 1), gpu);
  check(call(scratch.data(), bytes), action);
}

constexpr int short_scan_threads = 1024;
constexpr int short_scan_depth = 8;

// Threads: one block, in which each takes a few consecutive counts.
// Weak: it is only for an array so short that CUB's three launches and a copy would take longer.
template <class Count>
__global__ void __launch_bounds__(short_scan_threads)
    short_scan_kernel(Count* counts, u32 size, Count* total) {
  using Scan = cub::BlockScan<Count, short_scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scratch;
  const u32 first = threadIdx.x * short_scan_depth;
  Count own[short_scan_depth];
  for (u32 k = 0; k < short_scan_depth; ++k) own[k] = first + k + 1 < size ? counts[first + k] : 0;
  Count sum = 0;
  Scan(scratch).ExclusiveSum(own, own, sum);
  if (threadIdx.x == 0) *total = sum;
  for (u32 k = 0; k < short_scan_depth; ++k) {
    if (first + k < size) counts[first + k] = own[k];
  }
}

}  // namespace

template <class Count>
Count counts_to_offsets(DeviceBuffer<Count>& counts, Gpu gpu) {
  if (counts.size() <= std::size_t{short_scan_threads} * short_scan_depth) {
    Mailbox<Count, Gpu> total;
    launch(short_scan_kernel<Count>, {1, short_scan_threads}, gpu.stream, counts.data(),
           static_cast<u32>(counts.size()), total.get());
    synchronize(gpu);
    return *total.get();
  }
  // Older versions of CUB count in an int, so a longer array goes in pieces.
  constexpr std::size_t piece = std::size_t{1} << 30;
  clear(counts.data() + counts.size() - 1, 1, gpu);
  for (std::size_t first = 0, total = 0;; first += piece) {
    Count* part = counts.data() + first;
    const auto size = static_cast<int>(std::min(piece, counts.size() - first));
    const bool ends = first + piece >= counts.size();
    const Count last_count = ends ? 0 : read_back(part + size - 1, gpu);
    with_scratch(gpu, "scan", [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::ExclusiveScan(scratch, bytes, part, part, Sum{},
                                            static_cast<Count>(total), size, gpu.stream);
    });
    total = read_back(part + size - 1, gpu) + last_count;
    if (ends) return total;
  }
}

template <class Origin, class Key>
DeviceBuffer<Origin> sort_keys(DeviceBuffer<Key>& keys, int begin_bit, int end_bit, Gpu gpu) {
  const auto size = static_cast<Origin>(keys.size());
  auto origins = tabulate<Origin>(size, gpu, [] __device__(Origin i) { return i; });
  if (begin_bit == end_bit) return origins;
  DeviceBuffer<Key> spare_keys(size, gpu);
  DeviceBuffer<Origin> spare_origins(size, gpu);
  cub::DoubleBuffer<Key> key_pair(keys.data(), spare_keys.data());
  cub::DoubleBuffer<Origin> origin_pair(origins.data(), spare_origins.data());
  with_scratch(gpu, "sort", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, key_pair, origin_pair, size, begin_bit,
                                           end_bit, gpu.stream);
  });
  if (key_pair.selector != 0) keys = std::move(spare_keys);
  if (origin_pair.selector != 0) return spare_origins;
  return origins;
}

TAMIS_INSTANTIATE_ALGORITHMS(DeviceBuffer, Gpu)

}  // namespace tamis::detail
