// Substitution through many narrow levels, in one launch. x itself says what is solved: it starts
// out marked as pending, and a warp loads its entries and then waits for just the elements that
// they name. A level then costs one store and one load. Those meet in L2, or much sooner in L1 if
// the levels are narrow enough for one block.
//
// Threads: a warp takes a share of a level's rows, and a row has a lane for every four entries.
// Bytes: the entries and the offsets once, and x gathered.
// Weak: levels take their time however few rows they have; and one warp takes a long row's chunks
// in turn.
#pragma once

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/pending.cuh"
#include "kernels/sparse/sweep.hpp"

namespace tamis::detail {

/// A lane's part of a warp's share. It comes from the pattern alone.
struct LaneRow {
  u32 entry, end, unknown, lanes;
  bool leads;

  template <class V>
  __device__ LaneRow(const Substitution<V>& s, WarpShare share) : lanes(share.lanes) {
    const u32 nth = lane_id() >> __popc(lanes - 1);
    const u32 part = lane_id() & (lanes - 1);
    const bool exists = nth < share.rows;
    const u32 row = share.first_row + (exists ? nth : 0);
    entry = s.pattern.offsets[row] + part;
    end = s.pattern.offsets[exists ? row + 1 : row];
    unknown = s.unknown_of(row);
    leads = exists && part == 0;
  }
};

/// A lane's entries of one chunk.
template <class V>
struct LaneTerms {
  static constexpr u32 none = ~0U;

  u32 columns[sweep_loads];
  V values[sweep_loads];

  __device__ void load(const Substitution<V>& s, LaneRow row) {
#pragma unroll
    for (u32 k = 0; k < sweep_loads; ++k) {
      const u32 entry = row.entry + k * row.lanes;
      columns[k] = entry < row.end ? load_once(s.pattern.columns + entry) : none;
      values[k] = entry < row.end ? load_once(s.values + entry) : V{};
    }
  }

  /// Their product with x, once the whole warp has its elements.
  template <Among Warps>
  __device__ V times(V* x) const {
    V gathered[sweep_loads];
#pragma unroll
    for (u32 k = 0; k < sweep_loads; ++k) gathered[k] = columns[k] != none ? pending<V>() : V{};
    for (u32 polls = 0;; keep_waiting<Warps>(++polls)) {
#pragma unroll
      for (u32 k = 0; k < sweep_loads; ++k) {
        if (is_pending(gathered[k])) gathered[k] = look_up<Warps>(x + columns[k]);
      }
      bool waits = false;
#pragma unroll
      for (const V& element : gathered) waits |= is_pending(element);
      if (!__any_sync(all_lanes, waits)) break;
    }
    return sum_of<sweep_loads>([&](int k) { return values[k] * gathered[k]; });
  }
};

/// A row's first lane gets the sum of its lanes.
template <class V>
__device__ V sum_row_lanes(V sum, u32 lanes) {
  if constexpr (std::is_same_v<V, double>) {
    if (lanes >= 8) return sum_for_all_lanes(sum, lanes);
  }
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    if (distance >= static_cast<int>(lanes)) break;
    sum += from_lane_above(sum, distance);
  }
  return sum;
}

/// Calls `meanwhile()` once its first loads are on their way.
template <Among Warps, class V, class Meanwhile>
__device__ void substitute_rows(const Substitution<V>& s, LaneRow row, Meanwhile meanwhile) {
  LaneTerms<V> terms, next;
  terms.load(s, row);
  const V b = s.b[row.unknown];
  const V factor =
      s.inverse_diagonal != nullptr ? load_once(s.inverse_diagonal + row.unknown) : V{};
  meanwhile();
  V sum{};
  for (;; terms = next) {
    row.entry += sweep_chunk;
    const bool goes_on = __any_sync(all_lanes, row.entry < row.end);
    if (goes_on) next.load(s, row);
    sum += terms.template times<Warps>(s.x);
    if (!goes_on) break;
  }
  const V rest = b - sum_row_lanes(sum, row.lanes);
  if (row.leads)
    publish<Warps>(s.x + row.unknown, s.inverse_diagonal != nullptr ? factor * rest : rest);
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
    levels_in_grid_kernel(Substitution<V> s, const WarpShare* shares, u32 count) {
  constexpr u32 prefetched_chunks = 32;
  const u32 turn = warp_in_starting_order();
  if (turn >= count) return;
  const WarpShare share = shares[turn];
  const LaneRow row(s, share);
  V* gate = share.gate != WarpShare::no_gate ? s.x + s.unknown_of(share.gate) : nullptr;
  await_previous_kernel();
  substitute_rows<Among::grid>(s, row, [&] {
    const u32 last = min(row.end, row.entry + prefetched_chunks * sweep_chunk);
    // A lane for each sector of a long row's later chunks.
    for (u32 entry = row.entry + sweep_chunk + lane_id() * (sweep_loads - 1); entry < last;
         entry += sweep_chunk) {
      prefetch_to_l2(s.pattern.columns + entry);
      prefetch_to_l2(s.values + entry);
    }
    while (gate != nullptr && is_pending(look_up(gate))) keep_waiting();
  });
}

/// More would take the multiprocessor's time from those whose turn it is.
inline constexpr u32 one_block_warps = 16;

/// The warps take the shares in rotation. Each reads its next two ahead of time.
template <class V>
__global__ void __launch_bounds__(one_block_warps* warp_size)
    levels_in_block_kernel(Substitution<V> s, const WarpShare* shares, u32 count) {
  u32 turn = warp_in_block();
  const auto share_after = [&](u32 turns) {
    return shares[min(turn + turns * one_block_warps, count - 1)];
  };
  LaneRow next(s, share_after(0));
  WarpShare later = share_after(1);
  await_previous_kernel();
  for (; turn < count; turn += one_block_warps) {
    substitute_rows<Among::block>(s, next, [&] {
      next = {s, later};
      later = share_after(2);
    });
  }
}

template <class V>
void solve_narrow_levels(Substitution<V> s, DeviceSpan<const WarpShare> shares, u32 levels,
                         Gpu on) {
  launch(mark_pending_kernel<V>,
         {ceil_div(s.pattern.rows, block_threads), block_threads, 0,
          prepare_once<mark_pending_kernel<V>>()},
         on.stream, s);
  if (s.b == s.x) s.b = s.spare;
  const auto count = static_cast<u32>(shares.size());
  // One block gets through so many chunks in the time that the grid takes for a level.
  constexpr u64 chunks_a_level = 6;
  if (std::max(count, s.pattern.entries / sweep_chunk) <= chunks_a_level * levels) {
    return launch(levels_in_block_kernel<V>,
                  {1, one_block_warps * warp_size, 0, prepare_once<levels_in_block_kernel<V>>()},
                  on.stream, s, shares.data(), count);
  }
  launch(levels_in_grid_kernel<V>,
         {ceil_div(count, block_warps), block_threads, 0, prepare_once<levels_in_grid_kernel<V>>()},
         on.stream, s, shares.data(), count);
}

}  // namespace tamis::detail
