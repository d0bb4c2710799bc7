// Panels: the layout for rows whose columns are scattered.
//
// A panel is one block's work: as many consecutive rows as shared memory holds sums for. Its
// entries are sorted by column, so that a warp's gathers fall in a few cache lines, and each
// product is added to its row's slot. A long row deals its entries in turn to several slots.
//
// The block takes a round of entries at a time, with a barrier between rounds. No two entries of a
// round have the same slot: set-up puts the later one off to a later round. That fixes the order of
// every sum, with no atomics.
#pragma once

#include "kernels/spmv/plan/layout.hpp"

namespace tamis::detail {

inline constexpr u32 panel_threads = 1024;
inline constexpr int panel_batch = 2;  ///< a thread's entries in a round
inline constexpr u32 round_entries = panel_batch * panel_threads;
inline constexpr u32 group_entries = panel_batch * warp_size;  ///< a warp's entries in a round
inline constexpr u32 round_groups = round_entries / group_entries;

/// Each group has a base that the columns of its entries count from.
struct PanelEntry {
  static constexpr int slot_bits = 16;
  static constexpr u32 max_offset = 0xffff;
  static constexpr u32 padding = 0xffff;  ///< in place of a slot
  u32 bits;

  static TAMIS_HOST_DEVICE PanelEntry make(u32 offset, u32 slot) {
    return {offset << slot_bits | slot};
  }
  TAMIS_HOST_DEVICE u32 offset() const { return bits >> slot_bits; }
  TAMIS_HOST_DEVICE u32 slot() const { return bits & padding; }
};

/// Panels are cut for balance, also in the middle of a row; each part of such a row is a piece.
struct Panel {
  u32 first_row;  ///< of the rows that are wholly here
  u32 end_row;
  u32 first_slot;
  u32 end_slot;
  u32 first_round;
  u32 end_round;
  u32 head_piece;  ///< of the row that an earlier panel began, or `none`
  u32 tail_piece;  ///< of the row that begins here and ends in a later panel, or `none`
};

struct PanelLayout {
  DeviceBuffer<Panel> panels;
  DeviceBuffer<u32> row_slots;  ///< where each row's slots begin, and the last one's end
  DeviceBuffer<PanelEntry> entries;
  DeviceBuffer<u32> bases;
  DeviceBuffer<Piece> pieces;
  u32 most_slots = 0;  ///< in one panel

  u32 count() const { return static_cast<u32>(panels.size()); }
  u32 warps() const { return count() * (panel_threads / warp_size); }
  std::size_t bytes() const {
    return panels.size_bytes() + row_slots.size_bytes() + entries.size_bytes() +
           bases.size_bytes() + pieces.size_bytes();
  }
};

/// Takes all the rows, or returns false if the rounds would be much padded.
bool try_panels(Arranger& rows);

Description describe(const PanelLayout& layout);

}  // namespace tamis::detail
