// The decoder on the CPU. It copies from the output itself, and needs no ring.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "kernels/modules/lzss/tokens.hpp"
#include "src/modules/lzss/host.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace detail::lzss {
namespace {

/// Calls `literal(byte)` or `match(Match)` for each token while they return true. Returns whether
/// they all did, and the last token was whole.
bool for_each_token(Bytes stream, auto literal, auto match) {
  for (std::size_t at = 0; at < stream.size();) {
    // The added bit marks the end of the group.
    for (unsigned flags = stream[at++] | 1U << group_tokens; flags > 1 && at < stream.size();
         flags >>= 1) {
      if ((flags & 1) != 0) {
        if (!literal(stream[at++])) return false;
      } else {
        if (at + 1 == stream.size() || !match(Match{stream[at], stream[at + 1]})) return false;
        at += 2;
      }
    }
  }
  return true;
}

/// Whether the tokens were whole, and filled `output` exactly.
bool decode_stream(Bytes stream, std::span<std::uint8_t> output, std::uint8_t fill) {
  std::size_t written = 0;
  const auto literal = [&](std::uint8_t byte) {
    if (written == output.size()) return false;
    output[written++] = byte;
    return true;
  };
  const auto match = [&](Match token) {
    const std::size_t distance = token.distance(written % ring_bytes);
    const std::size_t end = written + token.length();
    if (distance >= longest_match && distance <= written &&
        written + longest_match <= output.size()) {
      // A copy of a fixed size has no branch, and later tokens overwrite its excess.
      std::memcpy(&output[written], &output[written - distance], longest_match);
    } else {
      if (end > output.size()) return false;
      for (std::size_t i = written; i < end; ++i) {
        output[i] = i >= distance ? output[i - distance] : fill;
      }
    }
    written = end;
    return true;
  };
  return for_each_token(stream, literal, match) && written == output.size();
}

LzssStatus decode_block(const LzssBlock& block, Bytes input, std::span<std::uint8_t> output) {
  if (!in_range(block, input.size(), output.size())) return LzssStatus::out_of_range;
  input = input.subspan(block.input_offset, block.input_bytes);
  output = output.subspan(block.output_offset, block.output_bytes);
  if (block.verbatim) {
    if (input.size() != output.size()) return LzssStatus::wrong_size;
    std::ranges::copy(input, output.begin());
  } else if (!decode_stream(input, output, block.fill)) {
    return LzssStatus::wrong_size;
  }
  const bool agrees = !block.has_checksum || checksum_of(output) == block.checksum;
  return agrees ? LzssStatus::ok : LzssStatus::wrong_checksum;
}

}  // namespace

void refuse(const std::string& cause) { throw ParseError("LZSS input", 0, cause); }

void require_block_ok(std::uint64_t block, LzssStatus status) {
  switch (status) {
    case LzssStatus::ok:
      return;
    case LzssStatus::out_of_range:
      refuse(fmt::format("block {} reaches past the input or the output, or is too large", block));
    case LzssStatus::wrong_size:
      refuse(fmt::format("block {} is damaged: it doesn't decode to its size", block));
    case LzssStatus::wrong_checksum:
      refuse(fmt::format("block {} is damaged: its checksum is wrong", block));
  }
  refuse(fmt::format("block {} has no status", block));
}

}  // namespace detail::lzss

using namespace detail::lzss;

std::uint64_t lzss_decoded_size(Bytes stream) {
  std::uint64_t size = 0;
  const auto add = [&](unsigned length) {
    size += length;
    return true;
  };
  if (!for_each_token(
          stream, [&](std::uint8_t) { return add(1); },
          [&](Match token) { return add(token.length()); })) {
    refuse("the stream is cut short: it ends inside a match");
  }
  return size;
}

std::vector<std::uint8_t> lzss_decode(Bytes stream, std::uint8_t fill) {
  auto output = detail::host_array<std::uint8_t>(lzss_decoded_size(stream));
  decode_stream(stream, output, fill);
  return output;
}

void lzss_decode_blocks(Bytes input, std::span<const LzssBlock> blocks,
                        std::span<std::uint8_t> output, std::span<LzssStatus> statuses, Cpu cpu) {
  require_batch(input, blocks, output, statuses);
  detail::parallel_for(cpu, std::ssize(blocks), 1, [&](std::size_t block, std::size_t /*end*/) {
    statuses[block] = decode_block(blocks[block], input, output);
  });
}

void lzss_require_ok(std::span<const LzssStatus> statuses) {
  for (std::size_t block = 0; block < statuses.size(); ++block) {
    require_block_ok(block, statuses[block]);
  }
}

}  // namespace tamis
