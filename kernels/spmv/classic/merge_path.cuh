// merge-path: every warp takes an equal share of the rows and entries together, straight from CSR,
// and sums its products by row with a segmented scan. Rows that cross shares are finished in order
// by whichever block ends last, so there are no floating-point atomics.
//
// Moves a value and a column an entry, and an offset a row, whatever the row lengths. The search
// for each share and that last step make it slow on small matrices.
#pragma once

#include "kernels/spmv/classic/classic.hpp"
#include "kernels/vector/segmented_sum.cuh"
#include "src/runtime/stream_mutex.hpp"
#include "tamis/device.hpp"

namespace tamis::detail::classic {

template <class V, class I>
struct LoadProduct {
  const I* columns;
  const V* values;
  const V* x;

  __device__ V operator()(std::int64_t entry) const {
    return load_once(values + entry) * x[load_once(columns + entry)];
  }
  __device__ void prefetch(std::int64_t entry) const { prefetch_to_l2(columns + entry); }
};

template <Scalar T, Index I>
Enqueue<T> merge_path(const GpuKernelInput<T, I>& input, Holdings& held) {
  using V = DeviceScalar<T>;
  const I* offsets = held.copy(input.device.row_offsets);
  const I* columns = held.copy(input.device.columns);
  const auto* values = held.copy(input.device.values);
  const MergePath<I> path{offsets, input.device.rows, input.device.nnz()};
  const Shares shares = plan_shares<V>(path, device_info().multiprocessors * resident_blocks);
  auto* scratch = held.allocate<JoinScratch<V>>(1);
  zero_bytes(scratch, sizeof *scratch, input.gpu.stream);
  auto* enqueuing = held.make<StreamMutex>(input.gpu.stream);
  return [=](auto x, auto output, Stream stream) {
    const std::scoped_lock lock(*enqueuing);
    enqueue_segmented_sum(path, shares, LoadProduct<V, I>{columns, values, x}, output, scratch,
                          stream);
  };
}

}  // namespace tamis::detail::classic
