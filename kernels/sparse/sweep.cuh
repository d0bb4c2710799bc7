// Substitution on the GPU. A warp takes up to 32 consecutive rows of a level. Its lanes read their
// entries side by side and leave the products in shared memory, where a lane then sums each row.
//
// A few wide levels are a launch each. Many narrow ones share a launch, in which x itself says what
// is solved: it starts out marked as pending, and a warp loads its entries and then waits for just
// the elements that they name. A level then costs one store to L2 and one load from it.
//
// Moves the entries and the offsets once, and gathers x. Weak where levels are many, and for a long
// row, whose chunks one warp takes in turn.
#pragma once

#include <algorithm>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/pending.cuh"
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

  /// With `Waits`, other warps of this launch are solving for x.
  template <bool Waits>
  __device__ void substitute(const Substitution<V>& s, V* products) {
    const u32 last = end_entry();
    V sum{};
    for (u32 base = first_entry(); base < last;) {
      multiply_chunk<Waits>(s.x, base, last);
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
    if (!is_own()) return;
    const V solved = s.inverse_diagonal != nullptr ? factor * (b - sum) : b - sum;
    if constexpr (Waits) {
      publish(s.x + unknown, solved);
    } else {
      s.x[unknown] = solved;
    }
  }

  /// Brings to L2 what `load` reads, and the entries beyond.
  __device__ void prefetch(const Substitution<V>& s, u32 chunks) const {
    prefetch_to_l2(s.b + unknown);
    if (s.inverse_diagonal != nullptr) prefetch_to_l2(s.inverse_diagonal + unknown);
    const u32 first = first_entry();
    const u32 last = min(end_entry(), first + chunks * sweep_chunk);
    // A lane for each sector of a chunk.
    for (u32 entry = first + lane_id() * sweep_loads; entry < last; entry += sweep_chunk) {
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

  template <bool Waits>
  __device__ void multiply_chunk(const V* x, u32 base, u32 last) {
    V gathered[sweep_loads];
#pragma unroll
    for (u32 k = 0; k < sweep_loads; ++k)
      gathered[k] = base + slot(k) >= last ? V{} : Waits ? pending<V>() : x[columns[k]];
    for (bool waits = Waits; waits;) {
#pragma unroll
      for (u32 k = 0; k < sweep_loads; ++k) {
        if (is_pending(gathered[k])) gathered[k] = look_up(x + columns[k]);
      }
      waits = false;
#pragma unroll
      for (const V& element : gathered) waits = waits || is_pending(element);
      if (waits) keep_waiting();
    }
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
  if (gridDim.x <= few_blocks) rows.prefetch(s, 1);
  await_previous_kernel();
  rows.load(s);
  rows.template substitute<false>(s, products[warp]);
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

/// Sets b aside if it is x.
template <class V>
__global__ void mark_pending_kernel(Substitution<V> s) {
  const std::int64_t i = global_thread();
  await_previous_kernel();
  if (i >= s.pattern.rows) return;
  if (s.b == s.x) s.spare[i] = s.b[i];
  s.x[i] = pending<V>();
}

/// Thousands of warps are resident long before their turn. Each watches only its gate until then,
/// which leaves L2 to those whose turn it is.
template <class V>
__global__ void __launch_bounds__(block_threads)
    all_levels_kernel(Substitution<V> s, const WarpShare* shares, u32 count, Direction direction) {
  constexpr u32 prefetched_chunks = 32;
  __shared__ V products[block_warps][sweep_chunk];
  const u32 turn = warp_in_starting_order();
  if (turn >= count) return;
  const WarpShare* share = shares + (direction == Direction::forwards ? turn : count - 1 - turn);
  WarpRows<V> rows(s, share->first_row, share[1].first_row - share->first_row);
  const V* gate = share->gate != WarpShare::no_gate ? s.x + s.unknown_of(share->gate) : nullptr;
  await_previous_kernel();
  rows.load(s);
  rows.prefetch(s, prefetched_chunks);
  while (gate != nullptr && is_pending(look_up(gate))) keep_waiting();
  rows.template substitute<true>(s, products[threadIdx.x / warp_size]);
}

template <class V>
void solve_all_levels(Substitution<V> s, DeviceSpan<const WarpShare> shares, Direction direction,
                      Gpu on) {
  launch(mark_pending_kernel<V>,
         {ceil_div(s.pattern.rows, block_threads), block_threads, 0,
          prepare_once<mark_pending_kernel<V>>()},
         on.stream, s);
  if (s.b == s.x) s.b = s.spare;
  const auto count = static_cast<u32>(shares.size() - 1);
  launch(all_levels_kernel<V>,
         {ceil_div(count, block_warps), block_threads, 0, prepare_once<all_levels_kernel<V>>()},
         on.stream, s, shares.data(), count, direction);
}

}  // namespace tamis::detail
