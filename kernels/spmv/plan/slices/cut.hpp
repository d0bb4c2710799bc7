// The first half of building slices: which rows go in which slice, and on how many lanes.
#pragma once

#include "kernels/spmv/plan/slices/layout.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {

struct Cut {
  u32 first_row;
  u32 row_starts;  ///< a bit for each lane on which a row starts
  u32 lanes;       ///< how many are in use
  u32 piece;       ///< `none` for whole rows
};

struct Cuts {
  u32 lane_entries;
  DeviceBuffer<Cut> cuts;  ///< in the order they should run
  DeviceBuffer<Piece> pieces;
  DeviceBuffer<u32> strip_cuts;  ///< where each strip's cuts begin, and the last one's end
};

/// The entry with which piece `index` begins. For one past a row's last piece, the row's end.
TAMIS_HOST_DEVICE inline u32 piece_begin(Pattern pattern, Piece piece, u32 index) {
  const u64 share = u64{pattern.length(piece.row)} * (index - piece.first) / piece.count;
  return pattern.offsets[piece.row] + static_cast<u32>(share);
}

Cuts cut_into_slices(Pattern pattern, u32 strips, TakenRows taken, Machine machine, Gpu gpu);

}  // namespace tamis::detail
