// The first half of building panels: how many slots each row gets, and which panel holds them.
#pragma once

#include <vector>

#include "kernels/spmv/plan/panels/layout.hpp"

namespace tamis::detail {

struct PanelCuts {
  DeviceBuffer<u32> row_slots;
  std::vector<Panel> panels;  ///< without their rounds
  std::vector<Piece> pieces;
  u32 most_slots = 0;
};

/// Cuts panels of equal work, in the fewest waves over the multiprocessors that `slot_limit`
/// allows.
PanelCuts cut_into_panels(Pattern pattern, u32 slot_limit, Machine machine, Gpu gpu);

}  // namespace tamis::detail
