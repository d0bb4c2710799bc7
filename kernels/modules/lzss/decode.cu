// A thread block decodes a block of data, in steps of up to 2 KiB of input and 4 KiB of output. All
// that a step needs is in shared memory, whatever the block's size.
//
//   1. Find the groups. A group's length follows from its flag byte, so each warp walks a segment
//      of the input from all 17 bytes where its first group might start, a lane each. Chaining the
//      segments then tells which walks were the true ones.
//   2. Place the tokens. A thread takes a group, a scan of their lengths places them, and each
//      token marks its first byte of output with the distance back to its source. A literal's
//      source is the input itself, so from here on it is a match like any other.
//   3. Find each byte's source. A thread spreads the marks over a piece of 16 bytes. Then a warp
//      jumps the pointers of any row of 32 that copies from itself, until they all leave the row.
//   4. Copy. One warp does the rows in order. That is a chain of one load and one store a row, and
//      the multiprocessor's other blocks fill the wait.
//
// Reads the input about once and writes the output once; the checksum reads it back from L2. Shared
// memory's bandwidth sets the pace. It is weak on a few large blocks, which leave the GPU idle, and
// long runs cost it as much as text.
#include <limits>

#include "kernels/backend/gpu/block_scan.cuh"
#include "kernels/backend/gpu/byte_packets.cuh"
#include "kernels/backend/gpu/launch.cuh"
#include "kernels/modules/lzss/crc32.cuh"
#include "kernels/modules/lzss/tokens.hpp"

namespace tamis {
namespace detail::lzss {
namespace {

constexpr unsigned threads = crc32::threads;
constexpr unsigned warps = threads / warp_size;

// Blocks on a multiprocessor. Not every GPU has the threads and the shared memory for eight.
#if __CUDA_ARCH__ == 900
constexpr unsigned resident = 8;
#else
constexpr unsigned resident = 4;
#endif

constexpr unsigned segment_bytes = 256;  ///< So that a place in a segment is its low byte
constexpr unsigned segment_groups = ceil_div(segment_bytes, shortest_group);
constexpr unsigned step_input = warps * segment_bytes + longest_group - 1;
constexpr unsigned piece_bytes = 16;
constexpr unsigned step_output = threads * piece_bytes;
constexpr unsigned rows_at_once = 8;
static_assert(warps * segment_groups <= threads && step_output % (rows_at_once * warp_size) == 0);
static_assert(threads * packet_bytes == ring_bytes, "a thread moves one packet of the history");

// The window is the step's input, then the last 4096 bytes of output, then the step's output.
constexpr unsigned history_at = step_input + packet_bytes;
constexpr unsigned output_at = history_at + ring_bytes;
static_assert(history_at % packet_bytes == 0);

struct WalkEnd {
  std::uint8_t groups;
  std::uint8_t overhang;  ///< Where the next segment's first group starts
};

struct Shared {
  alignas(uint4) std::uint8_t window[output_at + step_output];
  /// For each byte of output: 0, then the marks of step 2, then its source's place in the window.
  alignas(uint4) std::uint16_t sources[step_output];
  std::uint8_t group_starts[warps][segment_groups][longest_group];
  WalkEnd walk_ends[warps][longest_group];
  unsigned progress;
};

/// How far a step, or a part of one, gets. Both rise together, so the furthest is a packed maximum.
struct Progress {
  unsigned input;
  unsigned output;

  __device__ unsigned pack() const { return input << 16 | output; }
  static __device__ Progress unpack(unsigned word) { return {word >> 16, word & 0xffff}; }
};

/// Where this thread's group starts in the window, or `input_bytes` if it has none.
__device__ unsigned find_group(Shared& shared, unsigned input_bytes) {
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

/// Marks the tokens of the groups whose output fits in this step. The others wait for the next.
__device__ Progress place_tokens(Shared& shared, unsigned group, unsigned input_bytes,
                                 unsigned written) {
  const bool has_group = group < input_bytes;
  unsigned length = 0;
  if (has_group) {
    for_each_token(shared.window, group, input_bytes, [&](unsigned, bool is_literal, Match match) {
      length += is_literal ? 1 : match.length();
    });
  }
  unsigned place = block_prefix_sum<threads>(length).before;
  Progress progress{};
  if (has_group && place + length <= step_output) {
    progress.input = for_each_token(
        shared.window, group, input_bytes, [&](unsigned at, bool is_literal, Match match) {
          const unsigned back =
              is_literal ? output_at + place - at : match.distance(written + place);
          const unsigned end = place + (is_literal ? 1 : match.length());
          shared.sources[place] = back;
          // With a mark at the start of every piece, pieces need nothing from each other in step 3.
          const unsigned next_piece = (place | (piece_bytes - 1)) + 1;
          if (next_piece < end) shared.sources[next_piece] = back;
          if (next_piece + piece_bytes < end) shared.sources[next_piece + piece_bytes] = back;
          place = end;
        });
    progress.output = place;
  }
  atomicMax(&shared.progress, progress.pack());
  __syncthreads();
  return Progress::unpack(shared.progress);
}

/// Turns the marks of this thread's piece into sources, and returns the latest of those.
__device__ unsigned spread_marks(Shared& shared) {
  struct alignas(uint4) Piece {
    unsigned pairs[piece_bytes / 2];
  };
  Piece& home = reinterpret_cast<Piece*>(shared.sources)[threadIdx.x];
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

__device__ void find_sources(Shared& shared) {
  const unsigned own_row = threadIdx.x * piece_bytes / warp_size * warp_size;
  unsigned pieces = __ballot_sync(all_lanes, spread_marks(shared) >= output_at + own_row);
  __syncwarp();
  // A row is two pieces.
  for (pieces = (pieces | pieces >> 1) & 0x55555555; pieces != 0; pieces &= pieces - 1) {
    const unsigned row = (threadIdx.x - lane_id() + __ffs(pieces) - 1) * piece_bytes;
    // Counted from the row's start, so a source in the row is the number of its lane.
    int source = shared.sources[row + lane_id()] - static_cast<int>(output_at + row);
    do {
      const int further = from_lane(source, source);
      if (source >= 0) source = further;
    } while (__any_sync(all_lanes, source >= 0));
    shared.sources[row + lane_id()] = output_at + row + source;
  }
}

/// By one warp. Bytes past the end get values that nothing reads.
__device__ void copy_rows(Shared& shared, unsigned output_bytes) {
  for (unsigned row = 0; row < output_bytes; row += rows_at_once * warp_size) {
    const unsigned first = row + lane_id();
    unsigned sources[rows_at_once];
#pragma unroll
    for (unsigned i = 0; i < rows_at_once; ++i) sources[i] = shared.sources[first + i * warp_size];
#pragma unroll
    for (unsigned i = 0; i < rows_at_once; ++i) {
      shared.window[output_at + first + i * warp_size] = shared.window[sources[i]];
      __syncwarp();
    }
  }
}

/// Whether the tokens were whole, and made exactly `output_bytes`.
__device__ bool decode_tokens(const std::uint8_t* input, unsigned input_bytes, std::uint8_t* output,
                              unsigned output_bytes, std::uint8_t fill) {
  __shared__ Shared shared;
  const unsigned filler = fill * 0x01010101U;
  uint4 history{filler, filler, filler, filler};
  unsigned written = 0;
  while (input_bytes > 0) {
    const unsigned staged = min(input_bytes, step_input);
    block_copy<threads>(shared.window, input, staged);
    reinterpret_cast<uint4*>(shared.window + history_at)[threadIdx.x] = history;
#pragma unroll
    for (unsigned i = 0; i < sizeof shared.sources / packet_bytes; i += threads) {
      reinterpret_cast<uint4*>(shared.sources)[i + threadIdx.x] = {};
    }
    if (threadIdx.x == 0) shared.progress = 0;
    __syncthreads();

    const Progress step = place_tokens(shared, find_group(shared, staged), staged, written);
    if (step.input > input_bytes || step.output > output_bytes - written) return false;
    find_sources(shared);
    __syncthreads();
    if (threadIdx.x < warp_size) copy_rows(shared, step.output);
    __syncthreads();

    block_copy<threads>(output + written, shared.window + output_at, step.output);
    const unsigned kept = history_at + step.output + threadIdx.x * packet_bytes;
    history = StraddledPacket(shared.window + kept).join();
    input += step.input;
    input_bytes -= step.input;
    written += step.output;
    __syncthreads();
  }
  return written == output_bytes;
}

/// The result is in thread 0.
__device__ LzssStatus decode_block(const LzssBlock& block, const std::uint8_t* input,
                                   std::uint8_t* output) {
  if (block.verbatim) {
    if (block.input_bytes != block.output_bytes) return LzssStatus::wrong_size;
    block_copy<threads>(output, input, block.output_bytes);
  } else if (!decode_tokens(input, block.input_bytes, output, block.output_bytes, block.fill)) {
    return LzssStatus::wrong_size;
  }
  if (!block.has_checksum) return LzssStatus::ok;
  __shared__ crc32::Scratch scratch;
  const bool agrees = crc32::of_range(output, block.output_bytes, scratch) == block.checksum;
  return agrees ? LzssStatus::ok : LzssStatus::wrong_checksum;
}

__global__ void __launch_bounds__(threads, resident)
    decode_blocks(DeviceSpan<const std::uint8_t> input, const LzssBlock* blocks,
                  DeviceSpan<std::uint8_t> output, LzssStatus* statuses) {
  const LzssBlock block = blocks[blockIdx.x];
  const LzssStatus status = in_range(block, input.size(), output.size())
                                ? decode_block(block, input.data() + block.input_offset,
                                               output.data() + block.output_offset)
                                : LzssStatus::out_of_range;
  if (threadIdx.x == 0) statuses[blockIdx.x] = status;
}

}  // namespace
}  // namespace detail::lzss

void lzss_decode_blocks(DeviceSpan<const std::uint8_t> input, DeviceSpan<const LzssBlock> blocks,
                        DeviceSpan<std::uint8_t> output, DeviceSpan<LzssStatus> statuses, Gpu gpu) {
  using namespace detail::lzss;
  require_batch(input, blocks, output, statuses);
  if (blocks.size() > std::numeric_limits<int>::max()) {
    throw ArgumentError("too many blocks for one launch");
  }
  detail::launch(decode_blocks, {static_cast<unsigned>(blocks.size()), threads}, gpu.stream, input,
                 blocks.data(), output, statuses.data());
}

}  // namespace tamis
