// A slice of the matrix as a block of the persistent kernel holds it in shared memory.
#pragma once

#include "kernels/solvers/persistent/subdomains.hpp"
#include "kernels/spmv/plan/slices/kernel.cuh"

namespace tamis::detail::persistent {

/// What a lane of a slice does with its sum.
struct alignas(4) LaneRole {
  u16 row;        ///< among the block's own
  u8 length;      ///< its entries
  u8 lanes_left;  ///< on its row, with itself
};

/// Decoded, and padded so that every lane has the same number of steps.
template <class V>
struct LocalSlice {
  LocalColumns columns[warp_size];
  V values[short_lane_entries][warp_size];
  LaneRole roles[warp_size];
  u32 starts;      ///< the lanes that store a row
  u32 widest_row;  ///< in lanes
  u32 pieces;      ///< of the split row that this slice is the first piece of, or 0
  V piece_sum;

  /// A whole warp decodes slice `index`.
  __device__ void load(u32 index, SliceHead head, const Piece* all_pieces, AnyValues<V> codes,
                       const LocalColumns* local_columns, u32 first_row) {
    const int lane = lane_id();
    const u32 row_starts = lanes_where(head.lane.starts_row());
    columns[lane] = local_columns[index * warp_size + lane];
    V loaded[short_lane_entries];
    Cursor<u32> position{head.slice.first_value, lanes_below(lane)};
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i)
      loaded[i] = codes.load(position.advance(lanes_where(i < head.lane.length())));
    roles[lane] = {static_cast<u16>(row_of_lane(head, all_pieces) - first_row),
                   static_cast<u8>(head.lane.length()),
                   static_cast<u8>(run_end(row_starts, lane) - lane)};
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i) values[i][lane] = loaded[i];
    if (lane != 0) return;
    const Piece piece = head.slice.is_piece() ? all_pieces[head.slice.target] : Piece{};
    starts = head.slice.is_piece() ? 0 : row_starts;
    widest_row = head.slice.widest_row();
    pieces = piece.first == head.slice.target ? piece.count : 0;
  }

  /// A whole warp stores the slice's rows of y or, for a piece of a split row, its `piece_sum`.
  __device__ void multiply(const V* x, V* y) {
    const int lane = lane_id();
    const LaneRole role = roles[lane];
    const LocalColumns own = columns[lane];
    const u32 storing = starts;
    const u32 widest = from_lane(widest_row, 0);
    V left[short_lane_entries];
    V right[short_lane_entries];
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i) {
      left[i] = values[i][lane];
      right[i] = x[own.of_step[i]];
    }
    issue_loads();
    V sums[2]{};
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i) {
      if (i < role.length) sums[i % 2] += left[i] * right[i];
    }
    const V sum = join_lanes(sums[0] + sums[1], widest, role.lanes_left);
    if (has_lane(storing, lane)) y[role.row] = sum;
    if (storing == 0 && lane == 0) piece_sum = sum;
  }
};

}  // namespace tamis::detail::persistent
