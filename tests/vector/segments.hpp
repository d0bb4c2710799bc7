// Segmentations that are hard to share out evenly.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/seeded.hpp"

namespace tamis::test {

struct Segments {
  std::string name;
  std::vector<std::int64_t> offsets;
  std::int64_t values = 0;
};

inline Segments segments_of(const std::string& name, std::int64_t count,
                            const std::function<std::int64_t(std::int64_t)>& length_at) {
  Segments segments{name, {0}};
  for (std::int64_t s = 0; s < count; ++s) {
    segments.offsets.push_back(segments.values += length_at(s));
  }
  return segments;
}

/// Each has about `size` values or segments.
inline std::vector<Segments> awkward_segments(std::int64_t size) {
  Seeded random(size);
  std::vector<Segments> all{
      segments_of("one", 1, [&](auto) { return size; }),
      segments_of("all empty", size, [](auto) { return 0; }),
      segments_of("tiny", size / 2, [&](auto) { return random.below(4); }),
      segments_of("skewed", size / 8, [&](auto) { return random.skewed(size / 4 + 1); }),
      segments_of("huge among empty", size / 4, [&](auto s) { return s == size / 8 ? size : 0; }),
      {"inner values only", {size / 3, size / 2, size / 2, size - size / 4}, size},
      {"offsets outside the values", {-5, -1, size / 2, size + 1, size + 700}, size},
  };
  for (const int length : {1, 16, 127, 128, 256, 511, 513, 2100}) {
    all.push_back(
        segments_of("of " + std::to_string(length), size / length, [&](auto) { return length; }));
  }
  return all;
}

}  // namespace tamis::test
