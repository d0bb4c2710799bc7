// Which tile each node belongs to.
#pragma once

#include "kernels/sparse/cluster.hpp"
#include "kernels/spmv/plan/pattern.hpp"

namespace tamis::detail {

/// Node i of tile t has place `t * tile_nodes + i`.
struct Placement {
  DeviceBuffer<u32> nodes;   ///< at each place, or `none`
  DeviceBuffer<u32> places;  ///< of each node; `none` for one that is left out
  double inside_share;  ///< of a sample of the entries, those whose column is in their own tile
  bool clustered;
};

/// Takes consecutive nodes if the caller's order keeps neighbours together, and clusters otherwise.
Placement place_nodes(Pattern graph, u32 tile_nodes, FlaggedRows left_out, Gpu gpu);

}  // namespace tamis::detail
