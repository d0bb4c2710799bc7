// The product of panels.
//
// Threads: a block a panel, one block on a multiprocessor; a thread takes two entries a round.
// Bytes: 4 an entry and its value's code, 4 a row and y. Each panel reads from L2 every sector of x
// that it touches, once.
// Weak: bound by L1, which serves the gathers and the slots' bank conflicts alike. It gains little
// where a panel has far fewer entries than x has sectors.
#pragma once

#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/gpu/launch.cuh"
#include "kernels/spmv/plan/call.cuh"
#include "kernels/spmv/plan/panels/layout.hpp"
#include "kernels/spmv/plan/split_rows.cuh"
#include "kernels/spmv/plan/values.cuh"

namespace tamis::detail {

template <class Values, class V = Values::Value>
struct PanelReader {
  const Panel* panels;
  const u32* row_slots;
  const PanelEntry* entries;
  const u32* bases;
  Values values;

  /// A thread's entries in one round.
  struct Indices {
    PanelEntry entries[panel_batch];
    u32 base;
  };
  /// The same, with its values and its part of x on their way.
  struct Operands {
    u32 slots[panel_batch];
    Values::Code codes[panel_batch];
    V gathered[panel_batch];
  };

  __device__ static u32 group(u32 round) { return round * round_groups + threadIdx.x / warp_size; }
  __device__ static u32 position(u32 round) { return group(round) * group_entries + lane_id(); }

  __device__ Indices load_indices(u32 round) const {
    Indices indices;
    indices.base = __ldg(bases + group(round));
    const PanelEntry* first = entries + position(round);
#pragma unroll
    for (int i = 0; i < panel_batch; ++i) {
      indices.entries[i].bits = load_once(&first[i * std::ptrdiff_t{warp_size}].bits);
    }
    return indices;
  }

  /// Padding loads too, from its group's base, and its product is dropped.
  __device__ Operands load_operands(u32 round, const Indices& indices, Strided<V> x) const {
    Operands operands;
    const auto codes = values.codes + position(round);
#pragma unroll
    for (int i = 0; i < panel_batch; ++i) {
      operands.slots[i] = indices.entries[i].slot();
      operands.codes[i] = values.load(codes + i * warp_size);
      operands.gathered[i] = x[indices.base + indices.entries[i].offset()];
    }
    return operands;
  }

  /// No two entries share a slot, so all may be read before any is written.
  __device__ void add_round(const Operands& operands, V* slots) const {
    V sums[panel_batch];
#pragma unroll
    for (int i = 0; i < panel_batch; ++i) {
      sums[i] = operands.slots[i] != PanelEntry::padding ? slots[operands.slots[i]] : V{};
    }
#pragma unroll
    for (int i = 0; i < panel_batch; ++i) {
      sums[i] += values.decode(operands.codes[i]) * operands.gathered[i];
      if (operands.slots[i] != PanelEntry::padding) slots[operands.slots[i]] = sums[i];
    }
  }

  /// Across each barrier, the next round's operands and the indices after that are in flight.
  __device__ void accumulate(Panel panel, Strided<V> x, V* slots) const {
    if (panel.first_round == panel.end_round) return;
    const auto clamped = [&](u32 round) { return min(round, panel.end_round - 1); };
    Operands operands = load_operands(panel.first_round, load_indices(panel.first_round), x);
    Indices indices = load_indices(clamped(panel.first_round + 1));
#pragma unroll 1
    for (u32 round = panel.first_round; round < panel.end_round; ++round) {
      add_round(operands, slots);
      operands = load_operands(clamped(round + 1), indices, x);
      indices = load_indices(clamped(round + 2));
      __syncthreads();
    }
  }

  /// A whole warp sums a run of slots into lane 0.
  __device__ static V sum_slots(const V* slots, u32 begin, u32 end) {
    V sum{};
    for (u32 slot = begin + lane_id(); slot < end; slot += warp_size) sum += slots[slot];
    return warp_sum(sum);
  }

  /// A lane sums its row's slots; the whole warp helps with a row that has many.
  __device__ static V sum_row(const V* slots, u32 begin, u32 end) {
    constexpr u32 few_slots = 16;
    const bool many = end - begin > few_slots;
    V sum{};
#pragma unroll 1
    for (u32 slot = begin; slot < end && !many; ++slot) sum += slots[slot];
    for (u32 waiting = lanes_where(many); waiting != 0; waiting &= waiting - 1) {
      const int lane = lowest_lane(waiting);
      const V total = from_lane(sum_slots(slots, from_lane(begin, lane), from_lane(end, lane)), 0);
      if (lane_id() == lane) sum = total;
    }
    return sum;
  }

  __device__ void write_rows(Panel panel, const V* slots, RowWriter<V> writer) const {
    constexpr int rows_at_once = 4;
    constexpr u32 stride = rows_at_once * panel_threads;
    V terms{};
    for (u32 first = panel.first_row; first < panel.end_row; first += stride) {
      u32 begin[rows_at_once];
      u32 end[rows_at_once];
#pragma unroll
      for (int i = 0; i < rows_at_once; ++i) {
        const u32 row = first + i * panel_threads + threadIdx.x;
        begin[i] = __ldg(row_slots + min(row, panel.end_row)) - panel.first_slot;
        end[i] = __ldg(row_slots + min(row + 1, panel.end_row)) - panel.first_slot;
      }
#pragma unroll
      for (int i = 0; i < rows_at_once; ++i) {
        const u32 row = first + i * panel_threads + threadIdx.x;
        const V sum = sum_row(slots, begin[i], end[i]);
        if (row < panel.end_row) terms += writer.store(row, sum);
      }
    }
    writer.finish_warp(warp_in_grid(), terms);
  }

  /// The first warp hands in the piece before the panel's whole rows, the second the one after.
  __device__ void write_pieces(Panel panel, const V* slots, SplitRows<V> split,
                               RowWriter<V> writer) const {
    const u32 warp = threadIdx.x / warp_size;
    const u32 piece = warp == 0 ? panel.head_piece : panel.tail_piece;
    if (warp > 1 || piece == none) return;
    const u32 row = split.pieces[piece].row;
    const u32 begin = max(row_slots[row], panel.first_slot) - panel.first_slot;
    const u32 end = min(row_slots[row + 1], panel.end_slot) - panel.first_slot;
    hand_in_piece(split, piece, sum_slots(slots, begin, end), writer);
  }
};

template <class Values, class V = Values::Value>
__global__ void __launch_bounds__(panel_threads, 1)
    panels_kernel(PanelReader<Values> reader, Strided<V> x, SplitRows<V> split,
                  RowWriter<V> writer) {
  V* slots = dynamic_shared<V>();
  const Panel panel = reader.panels[blockIdx.x];
  const u32 slot_count = panel.end_slot - panel.first_slot;
  for (u32 i = threadIdx.x; i < slot_count; i += panel_threads) slots[i] = V{};
  __syncthreads();
  await_previous_kernel();
  reader.accumulate(panel, x, slots);
  reader.write_pieces(panel, slots, split, writer);
  reader.write_rows(panel, slots, writer);
}

template <class Values, class V, class Use>
void with_kernel(const PanelLayout& layout, const RegionCall<Values, V>& call, Use use) {
  use(panels_kernel<Values>, Launch{layout.count(), panel_threads, layout.most_slots * sizeof(V)},
      PanelReader<Values>{layout.panels.data(), layout.row_slots.data(), layout.entries.data(),
                          layout.bases.data(), call.values},
      call.x, call.split(layout.pieces), call.writer);
}

}  // namespace tamis::detail
