// Data for LZSS, and the classic decoder to compare with.
#pragma once

#include <array>
#include <optional>

#include "tests/modules/sides.hpp"

namespace tamis::test {

/// With a ring, as the format defines it. Its last 18 places start as `last_places`, and the rest
/// as `fill`. Gives nothing if the stream ends inside a match.
inline std::optional<Bytes> classic_decode(const Bytes& stream, std::uint8_t last_places = ' ',
                                           std::uint8_t fill = ' ') {
  std::array<std::uint8_t, 4096> ring{};
  ring.fill(last_places);
  std::fill_n(ring.begin(), 4078, fill);
  Bytes out;
  const auto put = [&](std::uint8_t byte) {
    ring[(4078 + out.size()) % 4096] = byte;
    out.push_back(byte);
  };
  for (std::size_t at = 0; at < stream.size();) {
    const int flags = stream[at++];
    for (int bit = 0; bit < 8 && at < stream.size(); ++bit) {
      const std::uint8_t first = stream[at++];
      if ((flags >> bit & 1) != 0) {
        put(first);
        continue;
      }
      if (at == stream.size()) return std::nullopt;
      const int second = stream[at++];
      for (int k = 0; k < (second & 15) + 3; ++k)
        put(ring[((first | (second & 0xf0) << 4) + k) % 4096]);
    }
  }
  return out;
}

/// Noise, spaces, and copies from near and far.
inline Bytes repetitive_bytes(std::size_t size, Seeded& random) {
  Bytes bytes(random.below(30), ' ');
  while (bytes.size() < size) {
    const std::size_t distance = 1 + (random.below(3) == 0 ? random.below(40) : random.below(4200));
    const bool noise = distance > bytes.size() || random.below(3) == 0;
    for (auto count = 1 + random.below(noise ? 6 : 40); count > 0; --count) {
      bytes.push_back(noise ? random.below(256) : bytes[bytes.size() - distance]);
    }
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace tamis::test
