// Runs a pass in one launch. A block takes a tile of each vector at a time, two 16-byte packets a
// thread; the elements past the last whole tile go one to a thread. Without sums there is a block
// for each tile. With them a fixed number of blocks stride over the tiles, and whichever finishes
// last adds up the blocks' sums, in their order, and concludes the pass.
//
// Moves each vector that the pass names once. Packets are counted from the first element, not from
// an aligned address, so misaligned vectors are slower but give the same bits. Weak on short
// vectors, where a sum's trips through the L2 cache take longer than the sweep.
#pragma once

#include <algorithm>

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/last_block.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/backend/pass_runner.hpp"

namespace tamis::detail::passes {

inline constexpr int thread_packets = 2;

template <class V>
constexpr int tile_size = packet_values<V> * thread_packets * block_threads;

template <class V, int Alignment>
struct Tile {
  static constexpr int width = packet_values<V>;
  static constexpr std::ptrdiff_t packet_stride = block_threads;
  using Values = Pack<V, thread_packets * width>;
  using Packet = detail::Packet<V, Alignment>;

  std::int64_t first;

  TAMIS_HOST_DEVICE std::int64_t index(int i) const {
    return first + packet_stride * (i / width) * width + i % width;
  }
  TAMIS_HOST_DEVICE Values load(const V* vector) const {
    Values pack;
    for (int p = 0; p < thread_packets; ++p) {
      const Packet packet = reinterpret_cast<const Packet*>(vector + first)[p * packet_stride];
      for (int i = 0; i < width; ++i) pack.values[p * width + i] = packet.values[i];
    }
    return pack;
  }
  TAMIS_HOST_DEVICE void store(V* vector, const Values& pack) const {
    for (int p = 0; p < thread_packets; ++p) {
      Packet packet;
      for (int i = 0; i < width; ++i) packet.values[i] = pack[p * width + i];
      reinterpret_cast<Packet*>(vector + first)[p * packet_stride] = packet;
    }
  }
};

/// A share is what a block does at a time: a whole tile, or an element for each thread.
template <class V>
TAMIS_HOST_DEVICE std::int64_t share_count(std::int64_t size) {
  return size / tile_size<V> + ceil_div(size % tile_size<V>, block_threads);
}

template <class P>
__device__ void sweep_share(const P& pass, std::int64_t share, std::int64_t size, SumsOf<P>& sums) {
  using V = P::Value;
  const std::int64_t tiles = size / tile_size<V>;
  if (share < tiles) {
    const std::int64_t first = share * tile_size<V> + threadIdx.x * packet_values<V>;
    if constexpr (TakesAnyAlignment<P>) {
      if (!pass.aligned()) return pass(Tile<V, alignof(V)>{first}, sums);
    }
    pass(Tile<V, packet_bytes>{first}, sums);
  } else {
    const std::int64_t i = tiles * tile_size<V> + (share - tiles) * block_threads + threadIdx.x;
    if (i < size) pass(Consecutive<V, 1>{i}, sums);
  }
}

template <int Lanes, class P>
__device__ void combine_lanes(const P& pass, Totals<P>& totals) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (double& value : totals.values)
      value = pass.combine(value, from_lane_above(value, distance));
  }
}

/// The result is in thread 0. A barrier must come between two calls.
template <class P>
__device__ void combine_block(const P& pass, Totals<P>& totals) {
  __shared__ Totals<P> of_warp[block_warps];
  combine_lanes<warp_size>(pass, totals);
  if (lane_id() == 0) of_warp[threadIdx.x / warp_size] = totals;
  __syncthreads();
  if (threadIdx.x >= warp_size) return;
  totals = of_warp[threadIdx.x % block_warps];
  combine_lanes<block_warps>(pass, totals);
}

struct Gathering {
  double* block_sums;
  unsigned* finished_blocks;
};

/// Returns whether this is the one thread that has the totals of the grid.
template <class P>
__device__ bool combine_grid(const P& pass, Totals<P>& totals, Gathering gathering) {
  combine_block(pass, totals);
  if (gridDim.x == 1) return threadIdx.x == 0;

  auto* const of_block = reinterpret_cast<Totals<P>*>(gathering.block_sums);
  if (!hands_in_last(totals, of_block, gathering.finished_blocks)) return false;

  totals = {};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += block_threads) {
#pragma unroll
    for (int k = 0; k < totals.count; ++k) {
      totals.values[k] = pass.combine(totals.values[k], load_coherent(&of_block[block].values[k]));
    }
  }
  combine_block(pass, totals);
  return threadIdx.x == 0;
}

/// Naming a number lets the compiler spend the registers that it leaves on loads in flight.
template <class P>
constexpr int blocks_at_once = sum_count<P> > max_sums / 2 ? resident_blocks / 2 : resident_blocks;

template <class P>
__global__ void __launch_bounds__(block_threads, blocks_at_once<P>)
    pass_kernel(P pass, std::int64_t size, Gathering gathering, Handover handover) {
  await_previous_kernel();
  if (!pass.start()) return;
  const std::int64_t shares = share_count<typename P::Value>(size);
  const auto share_at = [&](std::int64_t turn) { return P::backwards ? shares - 1 - turn : turn; };
  SumsOf<P> sums{};
  if constexpr (sum_count<P> == 0) {
    sweep_share(pass, share_at(blockIdx.x), size, sums);
  } else {
#pragma unroll 1
    for (std::int64_t turn = blockIdx.x; turn < shares; turn += gridDim.x) {
      sweep_share(pass, share_at(turn), size, sums);
    }
    auto totals = Totals<P>::of(sums);
    if (combine_grid(pass, totals, gathering)) totals.conclude(pass, handover);
  }
}

template <class Task>
__global__ void __launch_bounds__(block_threads) task_kernel(Task task, std::int64_t count) {
  await_previous_kernel();
  if (global_thread() < count) task(global_thread());
}

struct NoTask {
  __device__ void operator()(std::int64_t) const {}
};

/// All of a build's kernels are compiled alike, so any one tells.
inline bool passes_start_early() { return prepare_once<task_kernel<NoTask>>(); }

template <class P>
void Runner<Gpu>::run(const P& pass, std::int64_t size, Gpu on, Handover handover) const {
  std::int64_t blocks = share_count<typename P::Value>(size);
  if constexpr (sum_count<P> > 0) {
    blocks = std::clamp(blocks, std::int64_t{1}, waves * blocks_at_once<P> * multiprocessors_);
  }
  launch(pass_kernel<P>, {static_cast<unsigned>(blocks), block_threads, 0, passes_start_early()},
         on.stream, pass, size, Gathering{block_sums_.data(), finished_blocks_.data()}, handover);
}

template <class Task>
void Runner<Gpu>::run_task(const Task& task, std::int64_t count, Gpu on) const {
  const auto blocks = static_cast<unsigned>(ceil_div(count, block_threads));
  launch(task_kernel<Task>, {blocks, block_threads, 0, passes_start_early()}, on.stream, task,
         count);
}

}  // namespace tamis::detail::passes
