// Makes up to 4 KiB of a step's output byte by byte, at a cost that doesn't depend on the tokens.
//
//   1. Each token marks its first byte of output with the distance back to its source. A literal's
//      source is the input itself, so from here on it is a match like any other.
//   2. A thread spreads the marks over a piece of 16 bytes. Then a warp jumps the pointers of any
//      row of 32 that copies from itself, until they all leave the row.
//   3. One warp copies the rows in order. That is a chain of one load and one store a row, and the
//      multiprocessor's other blocks fill the wait.
//
// Shared memory's bandwidth sets the pace.
#pragma once

#include "kernels/modules/lzss/step.cuh"

namespace tamis::detail::lzss {

inline constexpr unsigned piece_bytes = 16;
inline constexpr unsigned traced_bytes = threads * piece_bytes;
inline constexpr unsigned rows_at_once = 8;
static_assert(traced_bytes % (rows_at_once * warp_size) == 0 && 3 * traced_bytes <= step_output);

/// For each byte of output: 0, then its mark, then its source's place in the window. They lie in
/// the part of the window that so short a step leaves free.
__device__ inline std::uint16_t* sources_in(Shared& shared) {
  return reinterpret_cast<std::uint16_t*>(shared.window + output_at + traced_bytes);
}

/// A barrier must come between this and `decode_by_bytes`.
__device__ inline void clear_marks(Shared& shared) {
#pragma unroll
  for (unsigned i = 0; i < traced_bytes * sizeof(std::uint16_t) / packet_bytes; i += threads) {
    reinterpret_cast<uint4*>(sources_in(shared))[i + threadIdx.x] = {};
  }
}

/// Marks the tokens of the groups whose output fits. The others wait for the next step.
__device__ inline Progress mark_tokens(Shared& shared, const Group& group, unsigned input_bytes,
                                       unsigned written) {
  if (!group.exists || group.end > traced_bytes) return {};
  std::uint16_t* marks = sources_in(shared);
  unsigned place = group.begin;
  const unsigned read = for_each_token(
      shared.window, group.start, input_bytes, [&](unsigned at, bool is_literal, Match match) {
        const unsigned back = is_literal ? output_at + place - at : match.distance(written + place);
        const unsigned end = place + (is_literal ? 1 : match.length());
        marks[place] = back;
        // With a mark at the start of every piece, pieces need nothing from each other.
        const unsigned next_piece = (place | (piece_bytes - 1)) + 1;
        if (next_piece < end) marks[next_piece] = back;
        if (next_piece + piece_bytes < end) marks[next_piece + piece_bytes] = back;
        place = end;
      });
  return {read, place};
}

/// Turns the marks of this thread's piece into sources, and returns the latest of those.
__device__ inline unsigned spread_marks(Shared& shared) {
  struct alignas(uint4) Piece {
    unsigned pairs[piece_bytes / 2];
  };
  Piece& home = reinterpret_cast<Piece*>(sources_in(shared))[threadIdx.x];
  Piece piece = home;
  const unsigned place = output_at + threadIdx.x * piece_bytes;
  unsigned places = place | (place + 1) << 16;
  unsigned back = ring_bytes;  // Harmless, for a piece past the end.
  unsigned latest = 0;
#pragma unroll
  for (unsigned& pair : piece.pairs) {
    const unsigned first_back = (pair & 0xffff) != 0 ? pair & 0xffff : back;
    back = pair >> 16 != 0 ? pair >> 16 : first_back;
    pair = places - (first_back + (back << 16));
    latest = __vmaxu2(latest, pair);
    places += 0x20002;
  }
  home = piece;
  return max(latest & 0xffff, latest >> 16);
}

__device__ inline void find_sources(Shared& shared) {
  const unsigned own_row = threadIdx.x * piece_bytes / warp_size * warp_size;
  unsigned pieces = __ballot_sync(all_lanes, spread_marks(shared) >= output_at + own_row);
  __syncwarp();
  // A row is two pieces.
  for (pieces = (pieces | pieces >> 1) & 0x55555555; pieces != 0; pieces &= pieces - 1) {
    const unsigned row = (threadIdx.x - lane_id() + __ffs(pieces) - 1) * piece_bytes;
    // Counted from the row's start, so a source in the row is the number of its lane.
    int source = sources_in(shared)[row + lane_id()] - static_cast<int>(output_at + row);
    do {
      const int further = from_lane(source, source);
      if (source >= 0) source = further;
    } while (__any_sync(all_lanes, source >= 0));
    sources_in(shared)[row + lane_id()] = output_at + row + source;
  }
}

/// By one warp. Bytes past the end get values that nothing reads.
__device__ inline void copy_rows(Shared& shared, unsigned output_bytes) {
  for (unsigned row = 0; row < output_bytes; row += rows_at_once * warp_size) {
    const unsigned first = row + lane_id();
    unsigned sources[rows_at_once];
#pragma unroll
    for (unsigned i = 0; i < rows_at_once; ++i)
      sources[i] = sources_in(shared)[first + i * warp_size];
#pragma unroll
    for (unsigned i = 0; i < rows_at_once; ++i) {
      shared.window[output_at + first + i * warp_size] = shared.window[sources[i]];
      __syncwarp();
    }
  }
}

/// A barrier must follow.
__device__ inline Progress decode_by_bytes(Shared& shared, const Group& group, unsigned input_bytes,
                                           unsigned written) {
  const Progress step = furthest(shared, mark_tokens(shared, group, input_bytes, written));
  find_sources(shared);
  __syncthreads();
  if (threadIdx.x < warp_size) copy_rows(shared, step.output);
  return step;
}

}  // namespace tamis::detail::lzss
