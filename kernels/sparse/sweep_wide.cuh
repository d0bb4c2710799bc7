// Substitution with a launch for each level, which suits a few wide ones.
//
// Threads: a warp takes up to 32 consecutive rows. Its lanes read their entries side by side and
// leave the products in shared memory, where a lane then sums each row.
// Bytes: the entries and the offsets once, and x gathered.
// Weak: one warp takes a long row's chunks in turn.
#pragma once

#include <algorithm>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/sparse/sweep.hpp"

namespace tamis::detail {

/// So many are resident at once on a large GPU.
inline constexpr u32 few_blocks = 512;

/// A warp's share of a level, in three steps. Only the last needs the levels before.
template <class V>
struct WarpRows {
  u32 count = 0;  ///< 1 to 32
  u32 row = 0, begin = 0, end = 0, unknown = 0;
  V b{}, factor{};
  u32 columns[sweep_loads]{};
  V values[sweep_loads]{};

  /// Reads only the pattern.
  __device__ WarpRows(const Substitution<V>& s, u32 first, u32 rows)
      : count(rows),
        row(first + min(static_cast<u32>(lane_id()), rows - 1)),
        begin(s.pattern.offsets[row]),
        end(s.pattern.offsets[row + 1]),
        unknown(s.unknown_of(row)) {}

  __device__ void load(const Substitution<V>& s) {
    if (is_own()) b = s.b[unknown];
    if (s.inverse_diagonal != nullptr) factor = load_once(s.inverse_diagonal + unknown);
    load_chunk(s, first_entry(), end_entry());
  }

  __device__ void substitute(const Substitution<V>& s, V* products) {
    const u32 last = end_entry();
    V sum{};
    for (u32 base = first_entry(); base < last;) {
      multiply_chunk(s.x, base, last);
      const u32 own_begin = max(begin, base);
      const u32 own_end = min(end, base + sweep_chunk);
      const bool has_all = own_begin == base && own_end == min(last, base + sweep_chunk);
      if (__any_sync(all_lanes, has_all)) {
        const V total =
            from_lane(warp_sum(sum_of<sweep_loads>([&](int k) { return values[k]; })), 0);
        if (has_all) sum += total;
      } else {
#pragma unroll
        for (u32 k = 0; k < sweep_loads; ++k) products[slot(k)] = values[k];
        __syncwarp();
        for (u32 entry = own_begin; entry < own_end; ++entry) sum += products[entry - base];
        __syncwarp();
      }
      base += sweep_chunk;
      if (base < last) load_chunk(s, base, last);
    }
    if (is_own()) s.x[unknown] = s.inverse_diagonal != nullptr ? factor * (b - sum) : b - sum;
  }

  /// Brings to L2 what `load` reads.
  __device__ void prefetch(const Substitution<V>& s) const {
    prefetch_to_l2(s.b + unknown);
    if (s.inverse_diagonal != nullptr) prefetch_to_l2(s.inverse_diagonal + unknown);
    // A lane for each sector of a chunk.
    if (const u32 entry = first_entry() + lane_id() * sweep_loads, last = end_entry();
        entry < last) {
      prefetch_to_l2(s.pattern.columns + entry);
      prefetch_to_l2(s.values + entry);
    }
  }

 private:
  __device__ static u32 slot(u32 k) { return k * warp_size + lane_id(); }
  __device__ bool is_own() const { return slot(0) < count; }
  __device__ u32 first_entry() const { return from_lane(begin, 0); }
  __device__ u32 end_entry() const { return from_lane(end, warp_size - 1); }

  __device__ void load_chunk(const Substitution<V>& s, u32 base, u32 last) {
#pragma unroll
    for (u32 k = 0; k < sweep_loads; ++k) {
      const u32 entry = base + slot(k);
      columns[k] = entry < last ? load_once(s.pattern.columns + entry) : 0;
      values[k] = entry < last ? load_once(s.values + entry) : V{};
    }
  }

  __device__ void multiply_chunk(const V* x, u32 base, u32 last) {
    V gathered[sweep_loads];
#pragma unroll
    for (u32 k = 0; k < sweep_loads; ++k)
      gathered[k] = base + slot(k) >= last ? V{} : x[columns[k]];
#pragma unroll
    for (u32 k = 0; k < sweep_loads; ++k) values[k] = values[k] * gathered[k];
  }
};

/// A small level starts while the one before is still running, and fetches its entries meanwhile.
template <class V>
__global__ void __launch_bounds__(block_threads)
    level_kernel(Substitution<V> s, u32 first_row, u32 end_row, u32 warp_rows) {
  __shared__ V products[block_warps][sweep_chunk];
  const u32 warp = threadIdx.x / warp_size;
  const u32 first = first_row + (blockIdx.x * block_warps + warp) * warp_rows;
  if (first >= end_row) return;
  WarpRows<V> rows(s, first, min(warp_rows, end_row - first));
  if (gridDim.x <= few_blocks) rows.prefetch(s);
  await_previous_kernel();
  rows.load(s);
  rows.substitute(s, products[warp]);
}

template <class V>
void solve_level(const Substitution<V>& s, u32 first_row, u32 rows, u32 entries, Direction,
                 Gpu on) {
  const u32 warp_rows = std::clamp<u64>(u64{2} * sweep_chunk * rows / (entries + 1), 1, warp_size);
  launch(
      level_kernel<V>,
      {ceil_div(rows, warp_rows * block_warps), block_threads, 0, prepare_once<level_kernel<V>>()},
      on.stream, s, first_row, first_row + rows, warp_rows);
}

}  // namespace tamis::detail
