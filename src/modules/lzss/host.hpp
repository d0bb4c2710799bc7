// What the host's encoder, decoder and container share.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <span>
#include <string>

#include "tamis/lzss.hpp"

namespace tamis::detail::lzss {

using Bytes = std::span<const std::uint8_t>;

inline std::uint32_t checksum_of(Bytes bytes) { return crc32_z(0, bytes.data(), bytes.size()); }

/// The size of a container's data, from its header alone. Throws ParseError.
std::uint64_t declared_size(Bytes container);

/// Throws ParseError.
[[noreturn]] void refuse(const std::string& cause);

/// Throws ParseError, naming the block and its fault, unless `status` is ok.
void require_block_ok(std::uint64_t block, LzssStatus status);

}  // namespace tamis::detail::lzss
