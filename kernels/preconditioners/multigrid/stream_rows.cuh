// A product with a CSR matrix as it is, for matrices that serve too few products to repay a plan. A
// warp takes 1 to 32 consecutive rows. It streams their entries, whichever row each is in, and
// leaves the terms in shared memory, where each row's lanes add them in order.
//
// Moves the matrix once, in whole cache lines, and gathers x. Weak on a row of millions, which one
// warp takes.
#pragma once

#include "kernels/sparse/reduce_rows.cuh"

namespace tamis::detail::amg {

inline constexpr unsigned stream_threads = 128;
/// The entries that a lane loads at once.
inline constexpr int stream_depth = 12;

template <class F, class Outcome>
__global__ void __launch_bounds__(stream_threads)
    stream_rows_kernel(BlockCsr<const F, u32, Single> a, const F* x, u32 lanes, Outcome outcome,
                       const std::int64_t* stop) {
  constexpr u32 chunk = stream_depth * warp_size;
  __shared__ F of_block[stream_depth * stream_threads];
  F* const terms = of_block + threadIdx.x / warp_size * chunk;
  const auto row = static_cast<u32>((std::size_t{blockIdx.x} * stream_threads + threadIdx.x) >>
                                    __popc(lanes - 1));
  const u32 lane = threadIdx.x & (lanes - 1);
  const u32 begin = a.pattern.offsets[min(row, a.pattern.rows)];
  const u32 end = a.pattern.offsets[min(row + 1, a.pattern.rows)];
  await_previous_kernel();
  if (stop != nullptr && *stop != 0) return;
  const auto loaded = outcome.load(min(row, a.pattern.rows - 1));

  const u32 warp_end = from_lane(end, warp_size - 1);
  F sum{};
#pragma unroll 1
  for (u32 first = from_lane(begin, 0); first < warp_end; first += chunk) {
    u32 columns[stream_depth];
    F values[stream_depth];
    const u32 own = first + lane_id();
#pragma unroll
    for (int k = 0; k < stream_depth; ++k) {
      const bool exists = own + k * warp_size < warp_end;
      columns[k] = exists ? load_once(a.pattern.columns + own + k * warp_size) : 0;
      values[k] = exists ? load_once(a.values + own + k * warp_size) : F{};
    }
#pragma unroll
    for (int k = 0; k < stream_depth; ++k) values[k] = values[k] * x[columns[k]];
#pragma unroll
    for (int k = 0; k < stream_depth; ++k) terms[k * warp_size + lane_id()] = values[k];
    __syncwarp();
    const u32 last = min(end, first + chunk);
#pragma unroll 1
    for (u32 i = max(begin, first) + lane; i < last; i += 4 * lanes) {
#pragma unroll
      for (u32 k = 0; k < 4; ++k) {
        if (i + k * lanes < last) sum += terms[i + k * lanes - first];
      }
    }
    __syncwarp();
  }
  sum = sum_over_lanes(sum, lanes);
  if (lane == 0 && row < a.pattern.rows) outcome.store(row, loaded, sum);
}

template <class F, class Outcome>
void stream_rows(BlockCsr<const F, u32, Single> a, const F* x, Outcome outcome,
                 const std::int64_t* stop, Gpu gpu) {
  if (a.pattern.rows == 0) return;
  // As many rows as typically fill one chunk.
  const double wanted = 1.0 * a.pattern.entries / a.pattern.rows / stream_depth;
  const u32 lanes = std::bit_ceil(static_cast<u32>(std::clamp(std::ceil(wanted), 1.0, 32.0)));
  constexpr auto kernel = stream_rows_kernel<F, Outcome>;
  const auto blocks = ceil_div(u64{a.pattern.rows} * lanes, stream_threads);
  launch(kernel, {static_cast<unsigned>(blocks), stream_threads, 0, prepare_once<kernel>()},
         gpu.stream, a, x, lanes, outcome, stop);
}

}  // namespace tamis::detail::amg
