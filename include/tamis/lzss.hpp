// LZSS with the classic token stream (Okumura, 1989): bare streams, batches of blocks, and a
// container of blocks. docs/reference/modules.md has the formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tamis/buffer.hpp"

namespace tamis {

/// The most bytes that a block may decode to, on the GPU and on the CPU.
inline constexpr std::size_t largest_lzss_block = std::size_t{1} << 30;

/// The byte that the classic ring starts full of. Some encoders use zero instead.
inline constexpr std::uint8_t classic_lzss_fill = ' ';

// Bare streams, of any length. Each call allocates its result, and throws OutOfMemoryError. A
// stream doesn't record its `fill`, so its decoder must be given the encoder's.

/// The result doesn't depend on the number of threads.
std::vector<std::uint8_t> lzss_encode(std::span<const std::uint8_t> data, Cpu cpu = {},
                                      std::uint8_t fill = classic_lzss_fill);

/// On one thread. A bare stream has no size or checksum, so the only damage that shows is a stream
/// that ends inside a match: that throws ParseError.
std::vector<std::uint8_t> lzss_decode(std::span<const std::uint8_t> stream,
                                      std::uint8_t fill = classic_lzss_fill);

/// The size of `lzss_decode(stream)`, with the same ParseError. Doesn't allocate.
std::uint64_t lzss_decoded_size(std::span<const std::uint8_t> stream);

// Batches of blocks.

/// Where a block lies in the input, and where it goes in the output.
struct LzssBlock {
  std::uint64_t input_offset = 0;
  std::uint64_t output_offset = 0;
  std::uint32_t input_bytes = 0;
  std::uint32_t output_bytes = 0;
  std::uint32_t checksum = 0;  ///< The CRC-32 of the decoded bytes, as zlib computes it
  bool has_checksum = false;
  bool verbatim = false;                  ///< The input is the bytes themselves, not tokens
  std::uint8_t fill = classic_lzss_fill;  ///< What its ring starts full of
};

enum class LzssStatus : std::uint8_t {
  ok,
  out_of_range,  ///< The block reaches past the input or the output, or is too large
  wrong_size,    ///< Its input ends inside a match, or doesn't make exactly `output_bytes`
  wrong_checksum,
};

/// Decodes each block and sets its status. Whatever the input holds, a block reads and writes only
/// its own ranges; its output is unspecified if it fails, or overlaps another's. Throws
/// ArgumentError unless there is a status for each block, and the output and the statuses overlap
/// nothing else. Doesn't allocate.
///
/// Enqueues its work on the stream, never synchronises, and can be captured in a graph.
void lzss_decode_blocks(DeviceSpan<const std::uint8_t> input, DeviceSpan<const LzssBlock> blocks,
                        DeviceSpan<std::uint8_t> output, DeviceSpan<LzssStatus> statuses, Gpu gpu);

/// The same on the CPU, a thread a block.
void lzss_decode_blocks(std::span<const std::uint8_t> input, std::span<const LzssBlock> blocks,
                        std::span<std::uint8_t> output, std::span<LzssStatus> statuses, Cpu cpu);

/// Throws ParseError, naming the first block that failed and its fault, if any did.
void lzss_require_ok(std::span<const LzssStatus> statuses);

// Containers. Each call allocates its result, and throws OutOfMemoryError. Those that read one
// throw ParseError if it is damaged, naming the block where one is at fault.

/// Whether the bytes start with a container's signature. Doesn't allocate or throw.
bool is_lzss_container(std::span<const std::uint8_t> bytes);

struct LzssOptions {
  std::size_t block_bytes = std::size_t{32} << 10;  ///< From 1 to `largest_lzss_block`
};

/// The result doesn't depend on the number of threads. Throws ArgumentError for a wrong block size.
std::vector<std::uint8_t> lzss_compress(std::span<const std::uint8_t> data,
                                        LzssOptions options = {}, Cpu cpu = {});

std::vector<std::uint8_t> lzss_decompress(std::span<const std::uint8_t> container, Cpu cpu = {});

/// Uploads a container from the host and decodes it. Synchronises.
DeviceBuffer<std::uint8_t> lzss_decompress(std::span<const std::uint8_t> container, Gpu gpu);

/// One block, counted from 0. Reads only the header, that block's entry and its bytes. Throws
/// ArgumentError if there is no such block.
std::vector<std::uint8_t> lzss_decompress_block(std::span<const std::uint8_t> container,
                                                std::uint64_t block);

/// What `lzss_decode_blocks` needs, with the whole container as its input.
struct LzssIndex {
  std::uint64_t output_bytes = 0;  ///< Less than 9 times the container's size
  std::vector<LzssBlock> blocks{};
};

LzssIndex lzss_index(std::span<const std::uint8_t> container);

}  // namespace tamis
