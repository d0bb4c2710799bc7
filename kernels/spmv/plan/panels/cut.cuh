// The first half of building panels: how many slots each row gets, and which panel holds them.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/panels/layout.hpp"

namespace tamis::detail {

struct PanelCuts {
  DeviceBuffer<u32> row_slots;
  std::vector<Panel> panels;  ///< without their rounds
  std::vector<Piece> pieces;
  u32 most_slots = 0;
};

// Where one panel ends and the next begins.
struct PanelBorder {
  u32 row;
  u32 slot;
  bool inside_row;
};

inline std::vector<PanelBorder> even_borders(Pattern pattern, const u32* row_slots, u32 panels,
                                             Gpu gpu) {
  const auto borders =
      tabulate<PanelBorder>(panels + 1, gpu, [=] __device__(u32 panel) -> PanelBorder {
        // Clearing and summing a slot costs about as much as an entry does, and so does writing a
        // row.
        const auto work_before = [&](u32 row) {
          return u64{pattern.offsets[row]} + row_slots[row] + row;
        };
        const u64 work = work_before(pattern.rows) * panel / panels;
        const u32 row =
            first_where(0U, pattern.rows, [&](u32 r) { return work_before(r + 1) > work; });
        if (row == pattern.rows) return {row, row_slots[row], false};
        const auto slots_in =
            static_cast<u32>((row_slots[row + 1] - row_slots[row]) * (work - work_before(row)) /
                             (work_before(row + 1) - work_before(row)));
        return {row, row_slots[row] + slots_in, slots_in > 0};
      });
  return to_host(borders, gpu.stream);
}

inline u32 most_slots_between(const std::vector<PanelBorder>& borders) {
  u32 most = 0;
  for (std::size_t i = 1; i < borders.size(); ++i) {
    most = std::max(most, borders[i].slot - borders[i - 1].slot);
  }
  return most;
}

inline void list_panels(const std::vector<PanelBorder>& borders, PanelCuts& cuts) {
  std::vector<Piece>& pieces = cuts.pieces;
  for (std::size_t i = 1; i < borders.size(); ++i) {
    const PanelBorder begin = borders[i - 1];
    const PanelBorder end = borders[i];
    Panel panel{begin.row, end.row, begin.slot, end.slot, 0, 0, none, none};
    if (begin.inside_row) {
      panel.first_row = begin.row + 1;
      panel.head_piece = static_cast<u32>(pieces.size());
      const u32 first = pieces.back().first;
      pieces.push_back({begin.row, first, 0});
      ++pieces[first].count;
    }
    if (end.inside_row && panel.first_row <= end.row) {
      panel.tail_piece = static_cast<u32>(pieces.size());
      pieces.push_back({end.row, panel.tail_piece, 1});
    }
    cuts.panels.push_back(panel);
  }
  for (Piece& piece : pieces) piece.count = pieces[piece.first].count;
}

// The most entries that a slot may have. With few slots in a panel, a round's entries would meet
// often, and many would be put off.
inline u32 entries_per_slot(u32 entries, u32 panels, u32 slot_limit) {
  const u32 ample_slots = std::min(slot_limit / 2, 3 * round_entries);
  return std::clamp<u32>(entries / panels / ample_slots, 4, 128);
}

/// Cuts panels of equal work, in the fewest waves over the multiprocessors that `slot_limit`
/// allows.
inline PanelCuts cut_into_panels(Pattern pattern, u32 slot_limit, Machine machine, Gpu gpu) {
  PanelCuts cuts;
  for (u32 waves = 1;;) {
    const u32 panels = waves * machine.multiprocessors;
    const u32 slot_entries = entries_per_slot(pattern.entries, panels, slot_limit);
    cuts.row_slots = tabulate<u32>(pattern.rows + 1, gpu, [=] __device__(u32 row) {
      return row < pattern.rows ? ceil_div(pattern.length(row), slot_entries) : 0;
    });
    const u32 slots = counts_to_offsets(cuts.row_slots, gpu);
    const auto borders = even_borders(pattern, cuts.row_slots.data(), panels, gpu);
    cuts.most_slots = most_slots_between(borders);
    if (cuts.most_slots <= slot_limit) {
      list_panels(borders, cuts);
      return cuts;
    }
    waves =
        std::max(waves + ceil_div(waves, 8), ceil_div(slots, slot_limit * machine.multiprocessors));
  }
}

}  // namespace tamis::detail
