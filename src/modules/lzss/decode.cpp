// The decoder on the CPU. It copies from the output itself, and needs no ring.
#include <fmt/format.h>

#include <algorithm>
#include <array>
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

void copy_bytewise(std::uint8_t* out, std::size_t begin, std::size_t end, std::size_t distance,
                   std::uint8_t fill) {
  for (std::size_t i = begin; i < end; ++i) out[i] = i >= distance ? out[i - distance] : fill;
}

/// Any token fits, and later tokens overwrite the excess.
constexpr std::size_t wide_bytes = 32;

/// The ranges may overlap, and `memmove` would be a call.
void copy_wide(std::uint8_t* to, const std::uint8_t* from) {
  std::array<std::uint8_t, wide_bytes> bytes;
  std::memcpy(bytes.data(), from, wide_bytes);
  std::memcpy(to, bytes.data(), wide_bytes);
}

/// Copies the matches that overlap themselves, or reach before the start. Once a run of them is
/// under way, it finds the same bytes several periods back, clear of the latest stores.
class RunCopier {
 public:
  RunCopier(std::uint8_t* out, std::uint8_t fill) : out_(out), fill_(fill) {}

  void copy(std::size_t at, std::size_t distance, std::size_t length) {
    constexpr std::size_t clear_of_stores = 256;
    if (distance != period_ || at != end_) {
      period_ = reach_ = distance;
      begin_ = at;
    }
    end_ = at + length;
    while (reach_ < clear_of_stores && 2 * reach_ <= at - begin_) reach_ *= 2;
    if (distance == 1 && at > 0) {
      std::memset(out_ + at, out_[begin_ == 0 ? 0 : begin_ - 1], wide_bytes);
    } else if (length <= reach_ && reach_ <= at) {
      copy_wide(out_ + at, out_ + at - reach_);
    } else {
      copy_bytewise(out_, at, end_, distance, fill_);
    }
  }

 private:
  std::uint8_t* out_;
  std::uint8_t fill_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t period_ = 0;
  std::size_t reach_ = 0;  ///< A multiple of the period
};

struct Progress {
  std::size_t read;
  std::size_t written;
};

/// Decodes whole groups while both buffers have room to spare. A literal is a copy from the input,
/// so nearly all tokens take one path, and the processor has nothing to guess.
Progress decode_most(Bytes stream, std::span<std::uint8_t> output, std::uint8_t fill) {
  const std::uint8_t* in = stream.data();
  std::uint8_t* out = output.data();
  RunCopier runs(out, fill);
  std::size_t read = 0;
  std::size_t written = 0;
  while (read + longest_group + wide_bytes <= stream.size() &&
         written + most_output(longest_group) + wide_bytes <= output.size()) {
    const unsigned flags = in[read++];
    if (flags == 0xff) {
      std::memcpy(out + written, in + read, group_tokens);
      read += group_tokens;
      written += group_tokens;
      continue;
    }
#pragma GCC unroll 8
    for (unsigned token = 0; token < group_tokens; ++token) {
      const std::size_t if_match = std::size_t{flags >> token & 1} - 1;  // All ones, or none
      const Match match{in[read], in[read + 1]};
      const std::size_t length = 1 + (if_match & (match.length() - 1));
      const std::size_t distance = match.distance(static_cast<unsigned>(written));
      // A difference that wraps round sets the top bit.
      if ((if_match & ((distance - length) | (written - distance))) >> 63 != 0) [[unlikely]] {
        runs.copy(written, distance, length);
      } else {
        const std::uint8_t* sources[] = {in + read, out + written - (if_match & distance)};
        copy_wide(out + written, sources[if_match & 1]);
      }
      read += 1 + (if_match & 1);
      written += length;
    }
  }
  return {read, written};
}

/// Whether the tokens were whole, and filled `output` exactly.
bool decode_stream(Bytes stream, std::span<std::uint8_t> output, std::uint8_t fill) {
  const Progress most = decode_most(stream, output, fill);
  std::size_t written = most.written;
  const auto literal = [&](std::uint8_t byte) {
    if (written == output.size()) return false;
    output[written++] = byte;
    return true;
  };
  const auto match = [&](Match token) {
    const std::size_t end = written + token.length();
    if (end > output.size()) return false;
    copy_bytewise(output.data(), written, end, token.distance(written % ring_bytes), fill);
    written = end;
    return true;
  };
  return for_each_token(stream.subspan(most.read), literal, match) && written == output.size();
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
