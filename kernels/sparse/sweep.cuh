// Substitution on the GPU. A warp takes up to 32 consecutive rows of a level. Its lanes read their
// entries side by side and leave the products in shared memory, where a lane then sums each row. A
// level with much work is a launch; a run of small ones is one block, with a barrier after each.
//
// Moves the entries and the offsets once, and gathers x. Weak where levels are many, since each
// waits for x from the one before, and for a long row among short ones, which one lane sums.
#pragma once

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/sparse/sweep.hpp"

namespace tamis::detail {

inline constexpr u32 sweep_loads = 4;
inline constexpr u32 sweep_chunk = sweep_loads * warp_size;
inline constexpr u32 run_warps = 16;
/// So many are resident at once on a large GPU.
inline constexpr u32 few_blocks = 512;

/// A warp's share of a level, in three steps. Only the last needs the levels before.
template <class V>
struct WarpRows {
  u32 count = 0;  ///< up to 32
  u32 row = 0, begin = 0, end = 0, unknown = 0;
  V b{}, factor{};
  u32 columns[sweep_loads]{};
  V values[sweep_loads]{};

  /// Reads only the pattern.
  __device__ void locate(const Substitution<V>& s, u32 first, u32 end_row, u32 warp_rows) {
    count = first < end_row ? min(warp_rows, end_row - first) : 0;
    if (count == 0) return;
    row = first + min(static_cast<u32>(lane_id()), count - 1);
    begin = s.pattern.offsets[row];
    end = s.pattern.offsets[row + 1];
    unknown = s.unknown_of(row);
  }

  __device__ void load(const Substitution<V>& s) {
    if (count == 0) return;
    if (is_own()) b = s.b[unknown];
    if (s.inverse_diagonal != nullptr) factor = load_once(s.inverse_diagonal + unknown);
    load_chunk(s, from_lane(begin, 0), from_lane(end, warp_size - 1));
  }

  __device__ void substitute(const Substitution<V>& s, V* products) {
    if (count == 0) return;
    const u32 last = from_lane(end, warp_size - 1);
    V sum{};
    for (u32 base = from_lane(begin, 0); base < last;) {
#pragma unroll
      for (u32 k = 0; k < sweep_loads; ++k)
        values[k] = values[k] * (base + slot(k) < last ? s.x[columns[k]] : V{});
      if (count == 1) {
        sum += sum_of<sweep_loads>([&](int k) { return values[k]; });
      } else {
#pragma unroll
        for (u32 k = 0; k < sweep_loads; ++k) products[slot(k)] = values[k];
        __syncwarp();
        for (u32 entry = max(begin, base); entry < min(end, base + sweep_chunk); ++entry)
          sum += products[entry - base];
        __syncwarp();
      }
      base += sweep_chunk;
      if (base < last) load_chunk(s, base, last);
    }
    if (count == 1) sum = warp_sum(sum);
    if (is_own()) s.x[unknown] = s.inverse_diagonal != nullptr ? factor * (b - sum) : b - sum;
  }

  /// Of the rows and entries that lie so far from these.
  __device__ void prefetch(const Substitution<V>& s, std::int64_t rows,
                           std::int64_t entries) const {
    if (count == 0) return;
    prefetch_to_l2(s.pattern.offsets + row + rows);
    if (s.unknowns != nullptr) prefetch_to_l2(s.unknowns + row + rows);
    if (s.unknowns == nullptr) prefetch_to_l2(s.b + row + rows);
    if (s.unknowns == nullptr && s.inverse_diagonal != nullptr)
      prefetch_to_l2(s.inverse_diagonal + row + rows);
    // A lane for each sector of a chunk.
    const u32 entry = from_lane(begin, 0) + lane_id() * sweep_loads;
    if (entry >= from_lane(end, warp_size - 1)) return;
    prefetch_to_l2(s.pattern.columns + entry + entries);
    prefetch_to_l2(s.values + entry + entries);
  }

 private:
  __device__ static u32 slot(u32 k) { return k * warp_size + lane_id(); }
  __device__ bool is_own() const { return slot(0) < count; }

  __device__ void load_chunk(const Substitution<V>& s, u32 base, u32 last) {
#pragma unroll
    for (u32 k = 0; k < sweep_loads; ++k) {
      const u32 entry = base + slot(k);
      columns[k] = entry < last ? load_once(s.pattern.columns + entry) : 0;
      values[k] = entry < last ? load_once(s.values + entry) : V{};
    }
  }
};

/// A small level starts while the one before is still running, and fetches its entries meanwhile.
template <class V>
__global__ void __launch_bounds__(block_threads) level_kernel(Substitution<V> s, SweepStage stage) {
  __shared__ V products[block_warps][sweep_chunk];
  const u32 warp = threadIdx.x / warp_size;
  WarpRows<V> rows;
  rows.locate(s, stage.first_row + (blockIdx.x * block_warps + warp) * stage.warp_rows,
              stage.end_row, stage.warp_rows);
  if (gridDim.x <= few_blocks) rows.prefetch(s, 0, 0);
  await_previous_kernel();
  rows.load(s);
  rows.substitute(s, products[warp]);
}

/// No level has more rows than the block has threads. While one is solved, the next is loaded, the
/// one after is located, and those beyond come to L2.
template <class V>
__global__ void __launch_bounds__(run_warps* warp_size)
    run_of_levels_kernel(Substitution<V> s, SweepStage stage, const u32* starts,
                         Direction direction) {
  __shared__ V products[run_warps][sweep_chunk];
  const u32 warp = threadIdx.x / warp_size;
  const u32 levels = stage.end_level - stage.first_level;
  const bool forwards = direction == Direction::forwards;
  const auto located = [&](u32 step) {
    WarpRows<V> rows;
    if (step >= levels) return rows;
    const u32 level = forwards ? stage.first_level + step : stage.end_level - 1 - step;
    const u32 warp_rows = ceil_div(starts[level + 1] - starts[level], run_warps);
    rows.locate(s, starts[level] + warp * warp_rows, starts[level + 1], warp_rows);
    return rows;
  };
  WarpRows<V> now = located(0);
  WarpRows<V> next = located(1);
  await_previous_kernel();
  now.load(s);
  for (u32 step = 0; step < levels; ++step) {
    const WarpRows<V> later = located(step + 2);
    next.load(s);
    next.prefetch(s, forwards ? 2048 : -2048, forwards ? 16384 : -16384);
    now.substitute(s, products[warp]);
    __syncthreads();
    now = next;
    next = later;
  }
}

template <class V>
void run_stage(const Substitution<V>& s, SweepStage stage, const u32* starts, Direction direction,
               Gpu on) {
  if (stage.is_run()) {
    launch(run_of_levels_kernel<V>,
           {1, run_warps * warp_size, 0, prepare_once<run_of_levels_kernel<V>>()}, on.stream, s,
           stage, starts, direction);
  } else {
    const u32 blocks = ceil_div(stage.end_row - stage.first_row, stage.warp_rows * block_warps);
    launch(level_kernel<V>, {blocks, block_threads, 0, prepare_once<level_kernel<V>>()}, on.stream,
           s, stage);
  }
}

}  // namespace tamis::detail
