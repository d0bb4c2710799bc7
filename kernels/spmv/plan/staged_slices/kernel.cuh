// The product of slices that gather from a strip of x in shared memory.
//
// Threads: one block on a multiprocessor takes a run of slices, a warp a slice. It copies a strip
// of x whenever the run enters one.
// Bytes: as slices, and a partial sum for each strip and row.
// Weak: the block idles while it copies, so each strip must serve many entries.
#pragma once

#include "kernels/spmv/plan/call.cuh"
#include "kernels/spmv/plan/slices/kernel.cuh"
#include "kernels/spmv/plan/strips.hpp"

namespace tamis::detail {

inline constexpr u32 staged_threads = 1024;

template <class Reader, class V>
__global__ void __launch_bounds__(staged_threads, 1)
    staged_slices_kernel(Reader reader, const u32* block_slices, const u32* strip_slices,
                         Strips strips, u32 cols, Strided<V> x, SplitRows<V> split,
                         RowWriter<V> writer) {
  constexpr u32 warps = staged_threads / warp_size;
  V* staged = dynamic_shared<V>();
  u32 begin = block_slices[blockIdx.x];
  const u32 block_end = block_slices[blockIdx.x + 1];
  u32 strip = first_where(0U, strips.count, [&](u32 s) { return strip_slices[s + 1] > begin; });
  await_previous_kernel();
  for (; begin < block_end; ++strip) {
    const u32 end = min(block_end, strip_slices[strip + 1]);
    u32 index = begin + warp_in_block();
    SliceHead head = reader.head(min(index, end - 1));
    const u32 first_column = strip * strips.width;
    const u32 width = min(strips.width, cols - first_column);
#pragma unroll 8
    for (u32 i = threadIdx.x; i < width; i += staged_threads) staged[i] = x[first_column + i];
    __syncthreads();
    for (; index < end; index += warps) {
      const SliceHead next = reader.head(min(index + warps, end - 1));
      write_slice(index, head, reader.sum_lane(head, staged), split, writer);
      head = next;
    }
    __syncthreads();
    begin = end;
  }
}

template <class Values, class V, class Use>
void with_kernel(const StagedSliceLayout& layout, const RegionCall<Values, V>& call, Use use) {
  auto reader = read_slices<long_batch<V>>(layout, call.values);
  const auto blocks = static_cast<u32>(layout.block_slices.size() - 1);
  const Strips strips = call.region.strips;
  use(staged_slices_kernel<decltype(reader), V>,
      Launch{blocks, staged_threads, strips.width * sizeof(V)}, reader, layout.block_slices.data(),
      layout.strip_slices.data(), strips, call.region.cols, call.x, call.split(layout.pieces),
      call.writer);
}

}  // namespace tamis::detail
