// The classic token stream, and the checks that both decoders make.
//
// A group is a flag byte and 8 tokens, low bit first: 1 for a literal byte, and 0 for a match of
// two bytes. A match names a place in a ring that holds the last 4096 bytes, and a fill byte
// before those.
#pragma once

#include <cstdint>

#include "src/runtime/arguments.hpp"
#include "src/runtime/host_device.hpp"
#include "tamis/lzss.hpp"

namespace tamis::detail::lzss {

inline constexpr unsigned ring_bytes = 4096;
inline constexpr unsigned shortest_match = 3;
inline constexpr unsigned longest_match = 18;
inline constexpr unsigned ring_start = ring_bytes - longest_match;  ///< The first byte's place

inline constexpr unsigned group_tokens = 8;
inline constexpr unsigned shortest_group = 1 + group_tokens;
inline constexpr unsigned longest_group = 1 + 2 * group_tokens;

/// No `input_bytes` decode to more than this.
TAMIS_HOST_DEVICE constexpr std::uint64_t most_output(std::uint64_t input_bytes) {
  return input_bytes * group_tokens * longest_match / longest_group;
}

struct Match {
  std::uint8_t first;
  std::uint8_t second;

  /// `position` is where it stands in the output. Only its remainder by the ring's size matters.
  static constexpr Match at(unsigned position, unsigned distance, unsigned length) {
    const unsigned place = (ring_start + position - distance) % ring_bytes;
    return {static_cast<std::uint8_t>(place),
            static_cast<std::uint8_t>((place >> 8 << 4) | (length - shortest_match))};
  }

  TAMIS_HOST_DEVICE constexpr unsigned ring_place() const { return first | (second & 0xf0U) << 4; }
  TAMIS_HOST_DEVICE constexpr unsigned length() const { return (second & 15U) + shortest_match; }

  /// How far back its source is, from 1 to 4096.
  TAMIS_HOST_DEVICE constexpr unsigned distance(unsigned position) const {
    return (ring_start + position - ring_place() - 1) % ring_bytes + 1;
  }
};

TAMIS_HOST_DEVICE constexpr bool in_range(const LzssBlock& block, std::uint64_t input_bytes,
                                          std::uint64_t output_bytes) {
  return block.input_offset <= input_bytes &&
         block.input_bytes <= input_bytes - block.input_offset &&
         block.output_offset <= output_bytes &&
         block.output_bytes <= output_bytes - block.output_offset &&
         block.output_bytes <= largest_lzss_block;
}

/// Throws ArgumentError.
template <class Input, class Blocks, class Output, class Statuses>
void require_batch(Input input, Blocks blocks, Output output, Statuses statuses) {
  require_length("statuses", statuses.size(), blocks.size());
  require_disjoint("the output", output, "the input", input);
  require_disjoint("the output", output, "blocks", blocks);
  require_disjoint("statuses", statuses, "the input", input);
  require_disjoint("statuses", statuses, "blocks", blocks);
  require_disjoint("statuses", statuses, "the output", output);
}

}  // namespace tamis::detail::lzss
