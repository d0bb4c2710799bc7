// The second half of building panels: sort each panel's entries by column, and deal them to rounds.
#include <algorithm>
#include <bit>
#include <cub/block/block_scan.cuh>
#include <utility>
#include <vector>

#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/arranger.hpp"
#include "kernels/spmv/plan/panels/cut.cuh"

namespace tamis::detail {
namespace {

// A sort key holds, from the top: panel, column, and the slot, which only rides along.
struct KeyFormat {
  int column_bits;

  __device__ u64 make(u32 panel, u32 column, u32 slot) const {
    return (u64{panel} << column_bits | column) << PanelEntry::slot_bits | slot;
  }
  __device__ u32 panel(u64 key) const { return key >> PanelEntry::slot_bits >> column_bits; }
  __device__ u32 column(u64 key) const {
    return (key >> PanelEntry::slot_bits) % (u64{1} << column_bits);
  }
  __device__ static u32 slot(u64 key) { return key % (1U << PanelEntry::slot_bits); }
};

DeviceBuffer<u64> keys_of_entries(Pattern pattern, const u32* row_slots,
                                  DeviceSpan<const Panel> panels, KeyFormat format, Gpu gpu) {
  return tabulate<u64>(pattern.entries, gpu, [=] __device__(u32 entry) {
    const u32 row = pattern.row_of(entry);
    const u32 slots = row_slots[row + 1] - row_slots[row];
    const u32 slot = row_slots[row] + (entry - pattern.offsets[row]) % slots;
    const u32 panel = first_where(0U, static_cast<u32>(panels.size()),
                                  [&](u32 i) { return panels.data()[i].end_slot > slot; });
    return format.make(panel, pattern.columns[entry], slot - panels.data()[panel].first_slot);
  });
}

struct SortedEntries {
  const u64* keys;
  const u32* origins;
  u32 count;
  KeyFormat format;

  __device__ u32 first_in(u32 panel) const {
    return first_where(0U, count, [&](u32 i) { return format.panel(keys[i]) >= panel; });
  }
};

// Null while the rounds are only being counted.
struct Rounds {
  PanelEntry* entries = nullptr;
  u32* bases = nullptr;
  u32* sources = nullptr;
};

// The entries that may go in one round, by rising column, and the groups that they form.
struct Candidates {
  u32 columns[round_entries];
  u32 group_starts[round_groups + 1];

  // A group ends when it is full, or where its base reaches no further.
  __device__ void form_groups(u32 count) {
    u32 begin = group_starts[0] = 0;
    for (u32 group = 0; group < round_groups; ++group) {
      const auto out_of_reach = [&](u32 i) {
        return columns[i] - columns[begin] > PanelEntry::max_offset;
      };
      const u32 end = min(begin + group_entries, count);
      if (begin < end) begin = out_of_reach(end - 1) ? first_where(begin, end, out_of_reach) : end;
      group_starts[group + 1] = begin;
    }
  }
  __device__ u32 taken() const { return group_starts[round_groups]; }
  __device__ u32 group_of(u32 rank) const {
    return first_where(0U, u32{round_groups},
                       [&](u32 group) { return group_starts[group + 1] > rank; });
  }
};

// A block takes a panel, round by round, and sets its `end_round`. It looks at a window of the
// entries not yet placed. Of those the earliest in each slot may go, and the first that may fill
// the round. `claims` is `none` for every slot, before and after.
// Bytes: an entry's key and its slot's claim in each round that it waits, and 8 written. Weak: it
// runs twice, to count rounds and to fill them, and one thread forms each round's groups.
__global__ void __launch_bounds__(panel_threads)
    deal_rounds_kernel(SortedEntries sorted, Panel* panels, u32* claims, Rounds rounds) {
  constexpr int each = 4;
  constexpr u32 window = each * panel_threads;
  using Scan = cub::BlockScan<u32, panel_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scan_storage;
  __shared__ u32 put_off[window];
  __shared__ Candidates candidates;

  claims += panels[blockIdx.x].first_slot;
  u32 round = panels[blockIdx.x].first_round;
  u32 next = sorted.first_in(blockIdx.x);
  const u32 end = sorted.first_in(blockIdx.x + 1);
  for (u32 waiting = 0; waiting > 0 || next < end; ++round) {
    const u32 fresh = min(u32{window} - waiting, end - next);
    u32 entries[each];
    u32 columns[each];
    u32 slots[each];
    for (int k = 0; k < each; ++k) {
      const u32 i = threadIdx.x * each + k;
      entries[k] = i < waiting ? put_off[i] : i < waiting + fresh ? next + i - waiting : none;
      const u64 key = entries[k] != none ? sorted.keys[entries[k]] : 0;
      columns[k] = sorted.format.column(key);
      slots[k] = KeyFormat::slot(key);
      if (entries[k] != none) atomicMin(claims + slots[k], entries[k]);
    }
    next += fresh;
    __syncthreads();

    u32 goes[each];
    u32 ranks[each];
    for (int k = 0; k < each; ++k) {
      goes[k] = entries[k] != none && __ldcg(claims + slots[k]) == entries[k];
    }
    u32 going = 0;
    Scan(scan_storage).ExclusiveSum(goes, ranks, going);
    for (int k = 0; k < each; ++k) {
      if (goes[k] && ranks[k] < round_entries) candidates.columns[ranks[k]] = columns[k];
    }
    __syncthreads();
    if (threadIdx.x == 0) candidates.form_groups(going);
    __syncthreads();

    u32 stays[each];
    for (int k = 0; k < each; ++k) {
      const bool placed = goes[k] && ranks[k] < candidates.taken();
      stays[k] = entries[k] != none && !placed;
      if (placed) claims[slots[k]] = none;
      if (!placed || rounds.entries == nullptr) continue;
      const u32 group = candidates.group_of(ranks[k]);
      const u32 start = candidates.group_starts[group];
      const u32 base = candidates.columns[start];
      const u32 position = round * round_entries + group * group_entries + ranks[k] - start;
      rounds.entries[position] = PanelEntry::make(columns[k] - base, slots[k]);
      rounds.sources[position] = sorted.origins[entries[k]];
      if (ranks[k] == start) rounds.bases[position / group_entries] = base;
    }
    Scan(scan_storage).ExclusiveSum(stays, ranks, waiting);
    for (int k = 0; k < each; ++k) {
      if (stays[k]) put_off[ranks[k]] = entries[k];
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) panels[blockIdx.x].end_round = round;
}

// A panel ends in a few thin rounds, for the entries that were put off last.
u64 affordable_rounds(u32 entries, u32 panels) {
  const u64 full_rounds = entries / round_entries;
  return full_rounds + full_rounds / 8 + std::min(u64{5} * panels, full_rounds);
}

Strips strips_for_panels(const Arranger& rows, u32 slot_limit) {
  const Pattern pattern = rows.pattern;
  const u32 multiprocessors = rows.machine.multiprocessors;
  // Strips make each panel taller and narrower, so that more of its gathers share a sector. They
  // pay while its columns are over a sector and a half apart, and the slots have room.
  const u64 room = u64{slot_limit} * multiprocessors * 15 / 16 / pattern.rows;
  const u64 gap_bytes = rows.value_bytes() * pattern.cols * multiprocessors / pattern.entries;
  const u64 wanted =
      std::clamp<u64>(std::min(room, ceil_div(gap_bytes, 48)), 1, rows.affordable_strips());
  return even_strips(pattern.cols, static_cast<u32>(wanted));
}

}  // namespace

bool try_panels(Arranger& rows) {
  const Gpu gpu = rows.gpu;
  // What shared memory takes, L1 loses, and L1 holds the loads in flight.
  const std::size_t slot_bytes = std::min<std::size_t>(rows.machine.shared_bytes, 192 << 10);
  const auto slot_limit =
      static_cast<u32>(std::min<std::size_t>(slot_bytes / rows.value_bytes(), PanelEntry::padding));
  const Strips strips = strips_for_panels(rows, slot_limit);
  const ReorderedPattern stacked = stack_strips(rows.pattern, strips, ColumnOrigin::matrix, gpu);
  const Pattern pattern = stacked.pattern;

  PanelCuts cuts = cut_into_panels(pattern, slot_limit, rows.machine, gpu);
  PanelLayout layout;
  layout.panels = to_device(cuts.panels, gpu);
  layout.row_slots = std::move(cuts.row_slots);
  layout.pieces = to_device(cuts.pieces, gpu);
  layout.most_slots = cuts.most_slots;
  const KeyFormat format{static_cast<int>(std::bit_width(pattern.cols - 1))};
  const int key_bits =
      PanelEntry::slot_bits + format.column_bits + static_cast<int>(std::bit_width(layout.count()));
  if (key_bits > 64) return false;
  auto keys = keys_of_entries(pattern, layout.row_slots.data(), layout.panels, format, gpu);
  const auto origins = sort_keys(keys, PanelEntry::slot_bits, key_bits, gpu);

  const SortedEntries sorted{keys.data(), origins.data(), pattern.entries, format};
  auto claims = filled(cuts.panels.back().end_slot, none, gpu);
  const auto deal = [&](Rounds rounds) {
    launch(deal_rounds_kernel, {layout.count(), panel_threads}, gpu.stream, sorted,
           layout.panels.data(), claims.data(), rounds);
  };
  deal({});
  std::vector<Panel> panels = to_host(layout.panels, gpu.stream);
  u32 rounds = 0;
  for (Panel& panel : panels) panel.first_round = std::exchange(rounds, rounds + panel.end_round);
  if (rounds > affordable_rounds(pattern.entries, layout.count())) return false;

  const std::size_t positions = std::size_t{rounds} * round_entries;
  layout.panels = to_device(panels, gpu);
  layout.bases = zeroed<u32>(positions / group_entries, gpu);
  layout.entries = filled(positions, PanelEntry::make(0, PanelEntry::padding), gpu);
  auto sources = filled(positions, none, gpu);
  deal({layout.entries.data(), layout.bases.data(), sources.data()});
  stacked.trace_back(sources, 0, gpu);
  rows.add(std::move(layout), pattern.entries, std::move(sources), strips);
  return true;
}

Description describe(const PanelLayout& /*layout*/) {
  return {"panels", "32 bits for row and column together",
          "short rows, so y is held in shared memory and gathers are sorted"};
}

}  // namespace tamis::detail
