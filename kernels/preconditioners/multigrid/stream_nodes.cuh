// The cycle's product with a matrix of blocks, on the GPU. A group of 8 to 32 lanes takes a node.
// Its lanes take consecutive columns, and each multiplies an element of x by all of the node's
// rows.
//
// Moves the matrix once, in runs of at least a sector, and gathers x once for each node. Weak on a
// node far longer than the rest, which its group takes alone.
#pragma once

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail::amg {

inline constexpr unsigned node_threads = 128;

/// Where the width is even, a lane takes two columns at a time.
template <class Width>
inline constexpr u32 node_run = is_fixed<Width> && bound_of<Width> % 2 == 0 ? 2 : 1;

/// A lane has `Depth` loads from each row in flight.
template <u32 Depth, class F, class Height, class Width, class Outcome>
__global__ void __launch_bounds__(node_threads)
    stream_nodes_kernel(BlockCsr<const F, u32, Height, Width> a, const F* x, u32 lanes,
                        Outcome outcome, const std::int64_t* stop) {
  constexpr u32 run = node_run<Width>;
  using Run = Adjacent<F, run>;
  const auto node =
      static_cast<u32>((std::size_t{blockIdx.x} * node_threads + threadIdx.x) >> __popc(lanes - 1));
  const u32 lane = threadIdx.x & (lanes - 1);
  const u32 first = a.pattern.offsets[min(node, a.pattern.rows)];
  const u32 length = a.pattern.offsets[min(node + 1, a.pattern.rows)] - first;
  await_previous_kernel();
  if (stop != nullptr && *stop != 0) return;
  const u32 row = node * a.height + lane;
  const bool finishes = lane < a.height && node < a.pattern.rows;
  const auto loaded = outcome.load(finishes ? row : 0);

  const auto* const values = reinterpret_cast<const Run*>(a.row_values(first, length, 0));
  const u32 width = a.width / run;
  const u32 stride = length * width;
  Pack<F, bound_of<Height>> sums{};
#pragma unroll 1
  for (u32 base = lane; base < stride; base += Depth * lanes) {
    u32 columns[Depth];
    Run own[Depth][bound_of<Height>];
#pragma unroll
    for (u32 q = 0; q < Depth; ++q) {
      // Repeating the last column costs less than a branch between the loads.
      const u32 t = min(base + q * lanes, stride - 1);
      columns[q] = a.pattern.columns[first + t / width] * width + t % width;
      unrolled(a.height, [&](u32 r) { own[q][r] = values[r * stride + t]; });
    }
    Run elements[Depth];
#pragma unroll
    for (u32 q = 0; q < Depth; ++q) elements[q] = reinterpret_cast<const Run*>(x)[columns[q]];
#pragma unroll
    for (u32 q = 0; q < Depth; ++q) {
#pragma unroll
      for (u32 k = 0; k < run; ++k) {
        const F element = base + q * lanes < stride ? elements[q].of[k] : F{};
        unrolled(a.height, [&](u32 r) { sums.values[r] += own[q][r].of[k] * element; });
      }
    }
  }
  sums = sum_over_lanes(sums, lanes);
  F sum{};
  unrolled(a.height, [&](u32 r) { sum = lane == r ? sums[r] : sum; });
  if (finishes) outcome.store(row, loaded, sum);
}

template <class F, class Height, class Width, class Outcome>
void stream_nodes(BlockCsr<const F, u32, Height, Width> a, const F* x, Outcome outcome,
                  const std::int64_t* stop, Gpu gpu) {
  if (a.pattern.rows == 0) return;
  constexpr u32 depth = node_run<Width> == 1 && is_fixed<Width> ? 3 : 1;
  // Enough that in a typical node each has three loads from a row.
  const double wanted = 1.0 * a.pattern.entries / a.pattern.rows * a.width / node_run<Width> / 3;
  const u32 lanes = std::bit_ceil(static_cast<u32>(std::clamp(wanted, 8.0, 32.0)));
  constexpr auto kernel = stream_nodes_kernel<depth, F, Height, Width, Outcome>;
  const auto blocks = ceil_div(u64{a.pattern.rows} * lanes, node_threads);
  launch(kernel, {static_cast<unsigned>(blocks), node_threads, 0, prepare_once<kernel>()},
         gpu.stream, a, x, lanes, outcome, stop);
}

}  // namespace tamis::detail::amg
