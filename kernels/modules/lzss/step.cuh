// A step of the GPU's decoder: what it keeps in shared memory, and how it finds its tokens.
//
// A group's length follows from its flag byte, so each warp walks a segment of the input from all
// 17 bytes where its first group might start, a lane each. Chaining the segments then tells which
// walks were the true ones. A thread takes a group, and a scan of their lengths places them.
#pragma once

#include "kernels/backend/gpu/block_scan.cuh"
#include "kernels/modules/lzss/crc32.cuh"
#include "kernels/modules/lzss/tokens.hpp"

namespace tamis::detail::lzss {

inline constexpr unsigned threads = crc32::threads;
inline constexpr unsigned warps = threads / warp_size;

inline constexpr unsigned segment_bytes = 256;  ///< So that a place in a segment is its low byte
inline constexpr unsigned segment_groups = ceil_div(segment_bytes, shortest_group);
inline constexpr unsigned step_input = warps * segment_bytes + longest_group - 1;
inline constexpr unsigned step_output =
    ceil_div(most_output(step_input), packet_bytes) * packet_bytes;
inline constexpr unsigned step_runs = 256;
static_assert(warps * segment_groups < threads);

// The window is the step's input, then the last 4096 bytes of output, then the step's output.
inline constexpr unsigned history_at = step_input + packet_bytes;
inline constexpr unsigned output_at = history_at + ring_bytes;
static_assert(history_at % packet_bytes == 0);

struct WalkEnd {
  std::uint8_t groups;
  std::uint8_t overhang;  ///< Where the next segment's first group starts
};

/// Matches in a row that all copy from the same distance back, as places in the window. Its bytes
/// repeat those from `source` up to `begin`.
struct alignas(uint4) Run {
  unsigned source;
  unsigned begin;
  unsigned end;
  unsigned inverse;  ///< A shade over 2^31 / `distance()`

  __device__ unsigned distance() const { return begin - source; }
  __device__ unsigned periods_in(unsigned bytes) const { return __umulhi(2 * bytes, inverse); }

  /// The place before the run that holds the same byte as `place` in it.
  __device__ unsigned origin(unsigned place) const {
    return source + (place - begin) - periods_in(place - begin) * distance();
  }
};

struct Shared {
  alignas(uint4) std::uint8_t window[output_at + step_output];
  union {
    std::uint8_t group_starts[warps][segment_groups][longest_group];
    Run runs[step_runs];  ///< Once the groups are found
  };
  WalkEnd walk_ends[warps][longest_group];
  unsigned progress;
  unsigned best_prefix;
  unsigned run_count;
};

/// How far a step, or a part of one, gets. Both rise together, so the furthest is a packed maximum.
struct Progress {
  unsigned input;
  unsigned output;
};

/// The furthest of all the threads'. It ends with a barrier.
__device__ inline Progress furthest(Shared& shared, Progress own) {
  atomicMax(&shared.progress, own.input << 16 | own.output);
  __syncthreads();
  return {shared.progress >> 16, shared.progress & 0xffff};
}

/// Where this thread's group starts in the window, or `input_bytes` if it has none.
__device__ inline unsigned find_group(Shared& shared, unsigned input_bytes) {
  const unsigned warp = threadIdx.x / warp_size;
  if (const unsigned lane = lane_id(); lane < longest_group) {
    const unsigned end = (warp + 1) * segment_bytes;
    const unsigned stop = min(end, input_bytes);
    unsigned groups = 0;
    unsigned at = warp * segment_bytes + lane;
#pragma unroll
    for (; groups < segment_groups && at < stop; ++groups) {
      shared.group_starts[warp][groups][lane] = at;
      at += longest_group - __popc(shared.window[at]);
    }
    shared.walk_ends[warp][lane] = {static_cast<std::uint8_t>(groups),
                                    static_cast<std::uint8_t>(max(at, end) - end)};
  }
  __syncthreads();

  unsigned group = threadIdx.x;
  unsigned walk = 0;
  unsigned segment = 0;
#pragma unroll
  for (; segment < warps; ++segment) {
    const WalkEnd end = shared.walk_ends[segment][walk];
    if (group < end.groups) break;
    group -= end.groups;
    walk = end.overhang;
  }
  if (segment == warps) return input_bytes;
  return segment * segment_bytes + shared.group_starts[segment][group][walk];
}

/// Calls `visit(at, is_literal, match)` for each token of a group that starts before `input_bytes`,
/// and returns where the last one ends. That is past `input_bytes` if a match is cut short.
template <class Visit>
__device__ unsigned for_each_token(const std::uint8_t* window, unsigned group, unsigned input_bytes,
                                   Visit visit) {
  const unsigned flags = window[group];
  unsigned at = group + 1;
#pragma unroll
  for (unsigned token = 0; token < group_tokens; ++token) {
    if (at >= input_bytes) break;
    const bool is_literal = (flags >> token & 1) != 0;
    visit(at, is_literal, Match{window[at], window[at + 1]});
    at += is_literal ? 1 : 2;
  }
  return at;
}

/// This thread's part of a step.
struct Group {
  unsigned start;  ///< In the window
  bool exists;
  unsigned begin;  ///< Of its output, counted from the step's
  unsigned end;
  unsigned total;  ///< The output of all the groups
};

__device__ inline Group place_group(Shared& shared, unsigned input_bytes) {
  const unsigned start = find_group(shared, input_bytes);
  const bool exists = start < input_bytes;
  unsigned length = 0;
  if (exists) {
    for_each_token(shared.window, start, input_bytes, [&](unsigned, bool is_literal, Match match) {
      length += is_literal ? 1 : match.length();
    });
  }
  const auto [before, total] = block_prefix_sum<threads>(length);
  return {start, exists, before, before + length, total};
}

}  // namespace tamis::detail::lzss
