// The first half of building slices: which rows go in which slice, and on how many lanes.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/bands/layout.hpp"
#include "kernels/spmv/plan/slices/layout.hpp"

namespace tamis::detail {

struct Cut {
  u32 first_row;
  u32 row_starts;  ///< a bit for each lane on which a row starts
  u32 lanes;       ///< how many are in use
  u32 piece;       ///< `none` for whole rows
};

struct Cuts {
  u32 lane_entries;
  bool in_row_order;
  DeviceBuffer<Cut> cuts;  ///< in the order they should run
  DeviceBuffer<Piece> pieces;
  DeviceBuffer<u32> strip_cuts;  ///< where each strip's cuts begin, and the last one's end
};

/// The entry with which piece `index` begins. For one past a row's last piece, the row's end.
TAMIS_HOST_DEVICE inline u32 piece_begin(Pattern pattern, Piece piece, u32 index) {
  const u64 share = u64{pattern.length(piece.row)} * (index - piece.first) / piece.count;
  return pattern.offsets[piece.row] + static_cast<u32>(share);
}

// Packing rows into slices is serial, so each warp packs one chunk of rows, a slice at a time.
struct Cutter {
  Pattern pattern;
  const u8* taken;
  u32 strip_rows;
  u32 lane_entries;   // the most that a lane should take
  u32 piece_entries;  // a longer row is split
  u32 chunk_rows;

  TAMIS_HOST_DEVICE u32 chunks_per_strip() const { return ceil_div(strip_rows, chunk_rows); }

  // Calls `on_rows(cut)` for each slice of whole rows, and `on_split(row, pieces)` for the others.
  template <class OnRows, class OnSplit>
  __device__ void walk(u32 chunk, OnRows on_rows, OnSplit on_split) const {
    const u32 strip_begin = chunk / chunks_per_strip() * strip_rows;
    const u32 begin = strip_begin + chunk % chunks_per_strip() * chunk_rows;
    const u32 end = std::min(begin + chunk_rows, strip_begin + strip_rows);
    // A row much longer than its neighbours takes more lanes, so as not to keep them waiting.
    const u32 mean = (pattern.offsets[end] - pattern.offsets[begin]) / (end - begin);
    const u32 per_lane = std::min(lane_entries, mean + mean / 2 + 4);

    for (u32 first = begin; first < end;) {
      const u32 row = first + lane_id();
      const bool is_open = row < end && (taken == nullptr || taken[row / Band::rows] == 0);
      const u32 length = is_open ? pattern.length(row) : 0;
      const u32 lanes = !is_open || length > piece_entries
                            ? warp_size + 1
                            : std::clamp(ceil_div(length, per_lane), 1U, 32U);
      const u32 end_lane = sum_through_lane(lanes);
      const bool fits = end_lane <= warp_size;
      if (const int rows = __popc(lanes_where(fits)); rows > 0) {
        const u32 row_starts = warp_total(fits ? 1U << (end_lane - lanes) : 0);
        on_rows(Cut{first, row_starts, from_lane(end_lane, rows - 1), none});
        first += rows;
      } else if (const u32 split_length = from_lane(length, 0); split_length > 0) {
        on_split(first++, ceil_div(split_length, piece_entries));
      } else {
        first += Band::rows;
      }
    }
  }
};

// A small matrix is all latency, so it is spread as thinly as the device allows.
inline u32 entries_per_lane(u32 entries, Machine machine) {
  const u32 lanes_to_fill = machine.multiprocessors * 4096;
  if (machine.wants_short_slices) return short_lane_entries;
  return std::clamp<u32>(entries / lanes_to_fill, short_lane_entries, long_lane_entries);
}

// Long rows make many slices, so a chunk of them would take a warp too long. A small matrix has no
// other chunks to hide that behind.
inline u32 rows_per_chunk(Pattern pattern, TakenRows taken, Machine machine) {
  const u32 mean = ceil_div(pattern.entries + 1, pattern.rows);
  if (machine.is_small(pattern.entries) && taken.groups == nullptr)
    return std::clamp(std::bit_floor(2048U / mean), 8U, 4 * Band::rows);
  return mean > 256 ? Band::rows : 4 * Band::rows;
}

// A split row's pieces run beside the slices that read the same part of x, which is then in cache.
inline void order_by_column(Cuts& result, Pattern pattern, Gpu gpu) {
  const Cut* cuts = result.cuts.data();
  const Piece* pieces = result.pieces.data();
  const auto count = static_cast<u32>(result.cuts.size());
  auto columns = tabulate<u64>(count, gpu, [=] __device__(u32 i) -> u64 {
    const Cut cut = cuts[i];
    if (cut.piece == none) return u64{cut.first_row} * pattern.cols / pattern.rows;
    return pattern.columns[piece_begin(pattern, pieces[cut.piece], cut.piece)];
  });
  const auto origins = sort_keys(columns, 0, static_cast<int>(std::bit_width(pattern.cols)), gpu);
  result.cuts = tabulate<Cut>(
      count, gpu, [=, origin = origins.data()] __device__(u32 i) { return cuts[origin[i]]; });
}

inline Cuts cut_into_slices(Pattern pattern, u32 strips, TakenRows taken, Machine machine,
                            Gpu gpu) {
  const u32 lane_entries = entries_per_lane(pattern.entries - taken.entries, machine);
  const Cutter cutter{pattern,
                      taken.groups,
                      pattern.rows / strips,
                      lane_entries,
                      warp_size * lane_entries,
                      rows_per_chunk(pattern, taken, machine)};
  const u32 chunks = strips * cutter.chunks_per_strip();

  // Cuts are counted in the low half, and pieces in the high one.
  DeviceBuffer<u64> offsets(chunks + 1, gpu);
  u64* of_chunk = offsets.data();
  for_each<warp_size>(chunks, gpu, [=] __device__(u32 chunk) {
    u64 counts = 0;
    cutter.walk(
        chunk, [&](Cut) { ++counts; }, [&](u32, u64 count) { counts += count << 32 | count; });
    if (lane_id() == 0) of_chunk[chunk] = counts;
  });
  const u64 totals = counts_to_offsets(offsets, gpu);

  Cuts result;
  result.lane_entries = lane_entries;
  result.cuts = DeviceBuffer<Cut>(static_cast<u32>(totals), gpu);
  result.pieces = DeviceBuffer<Piece>(totals >> 32, gpu);
  result.strip_cuts = DeviceBuffer<u32>(strips + 1, gpu);
  u32* strip_cuts = result.strip_cuts.data();
  Cut* cuts = result.cuts.data();
  Piece* pieces = result.pieces.data();
  for_each<warp_size>(chunks, gpu, [=] __device__(u32 chunk) {
    auto next_cut = static_cast<u32>(of_chunk[chunk]);
    auto next_piece = static_cast<u32>(of_chunk[chunk] >> 32);
    if (lane_id() == 0 && chunk % cutter.chunks_per_strip() == 0)
      strip_cuts[chunk / cutter.chunks_per_strip()] = next_cut;
    if (lane_id() == 0 && chunk == 0) strip_cuts[strips] = static_cast<u32>(totals);
    const auto add_rows = [&](Cut cut) {
      if (lane_id() == 0) cuts[next_cut] = cut;
      ++next_cut;
    };
    const auto add_pieces = [&](u32 row, u32 count) {
      for (u32 k = lane_id(); k < count; k += warp_size) {
        pieces[next_piece + k] = {row, next_piece, count};
        cuts[next_cut + k] = {row, 1, warp_size, next_piece + k};
      }
      next_piece += count;
      next_cut += count;
    };
    cutter.walk(chunk, add_rows, add_pieces);
  });

  // That order scatters a row's pieces in time, so it pays only where they are much of a large
  // matrix.
  const bool many_pieces = result.pieces.size() * cutter.piece_entries > pattern.entries / 4;
  result.in_row_order = strips > 1 || !many_pieces || machine.is_small(pattern.entries);
  if (!result.in_row_order) order_by_column(result, pattern, gpu);
  return result;
}

}  // namespace tamis::detail
