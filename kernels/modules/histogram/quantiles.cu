// One block a quantile. Each thread sums a run of bins; after a scan, the one whose run holds the
// rank walks it again. Reads each count once, uncoalesced: there are few.
#include "kernels/backend/gpu/block_scan.cuh"
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/modules/histogram/bins.hpp"
#include "kernels/modules/histogram/histogram.hpp"

namespace tamis {
namespace detail {
namespace {

__global__ void __launch_bounds__(block_threads)
    find_quantile(const std::uint64_t* counts, std::int64_t bins, double share, std::int64_t* bin) {
  const std::int64_t run = ceil_div(bins, block_threads);
  const std::int64_t begin = run * threadIdx.x;
  const std::int64_t end = min(begin + run, bins);
  std::uint64_t own = 0;
  for (std::int64_t i = begin; i < end; ++i) own += counts[i];
  const auto [before, total] = block_prefix_sum<block_threads>(own);
  const std::uint64_t rank = quantile_rank(share, total);
  if (before < rank && rank <= before + own) *bin = bin_of_rank(counts, begin, end, rank - before);
  if (total == 0 && threadIdx.x == 0) *bin = -1;
}

}  // namespace
}  // namespace detail

void quantiles(DeviceSpan<const std::uint64_t> counts, std::span<const double> shares,
               DeviceSpan<std::int64_t> bins, Gpu gpu) {
  detail::require_quantile_operands(counts, shares, bins);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    detail::launch_blocks(detail::find_quantile, 1, gpu.stream, counts.data(),
                          static_cast<std::int64_t>(counts.size()), shares[i], bins.data() + i);
  }
}

}  // namespace tamis
