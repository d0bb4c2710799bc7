// Giving each entry of a tile its code, in the matrix's own order.
#pragma once

#include "kernels/spmv/plan/tiles/graph.hpp"
#include "kernels/spmv/plan/tiles/layout.hpp"
#include "kernels/spmv/plan/tiles/place.hpp"

namespace tamis::detail {

inline constexpr u32 max_halo = 3560;

struct TileCodes {
  /// In place of a code: the entry is on the diagonal, or its twin is stored.
  static constexpr u16 not_stored = 0xffff;

  DeviceBuffer<u16> codes;       ///< of each entry
  DeviceBuffer<u32> halo_sizes;  ///< of each tile, and a spare
  DeviceBuffer<u8> slots_used;   ///< at each place
};

/// A tile whose halo is larger than `max_halo` gets such a size, and no codes.
TileCodes encode_tiles(NodeGraph graph, TileShape shape, const Placement& placement, Gpu gpu);

}  // namespace tamis::detail
