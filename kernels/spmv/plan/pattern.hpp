// What the layout builders are given.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/sparse/reorder.hpp"
#include "src/runtime/hash.hpp"

namespace tamis::detail {

/// In place of an index: there is no such thing.
inline constexpr u32 none = 0xffffffffU;

/// Where one region's entries are, on the device.
using Pattern = CsrPattern<u32>;
using ReorderedPattern = Reordered<u32, Gpu>;

/// A pattern, and those of its arrays that had to be made for it.
struct HeldPattern {
  Pattern pattern;
  DeviceBuffer<u32> offsets;
  DeviceBuffer<u32> columns;
};

/// How many entries stand for all, where a share is enough to choose by.
inline constexpr u32 sample_entries = 8192;

/// Spread evenly over the matrix, with a jitter that no period of its own can match.
TAMIS_HOST_DEVICE inline u32 sampled_entry(Pattern pattern, u32 sample) {
  return static_cast<u32>((u64{sample} * pattern.entries + hash(sample) % pattern.entries) /
                          sample_entries);
}

/// All that a plan may know of the device, and may use of it.
struct Machine {
  u32 multiprocessors = 0;
  std::size_t shared_bytes = 0;
  bool wants_short_slices = false;  ///< each of which a product can list in shared memory

  /// A product with so few entries is all latency, and its plan's set-up all launches and waits.
  bool is_small(std::int64_t entries) const {
    return entries < std::int64_t{10000} * multiprocessors;
  }
};

/// What a layout may know of the values, whatever their type.
struct ValueBits {
  const u32* words = nullptr;
  u32 words_each = 0;
  u32 code_bytes = 0;
  bool fixed = true;  ///< values that may change never share storage
  bool complex = false;

  /// Whether two entries have the same bits or, if `conjugated`, those of each other's conjugate.
  TAMIS_HOST_DEVICE bool match(u32 entry, u32 other, bool conjugated = false) const {
    const u32* a = words + u64{entry} * words_each;
    const u32* b = words + u64{other} * words_each;
    u32 difference = a[words_each - 1] ^ b[words_each - 1] ^ (conjugated ? 1U << 31 : 0);
    for (u32 word = 0; word + 1 < words_each; ++word) difference |= a[word] ^ b[word];
    return difference == 0;
  }
};

template <class V>
ValueBits bits_of_values(const V* values, u32 code_bytes = sizeof(V), bool fixed = true) {
  return {reinterpret_cast<const u32*>(values), sizeof(V) / sizeof(u32), code_bytes, fixed,
          !std::is_floating_point_v<V>};
}

struct Arranger;

}  // namespace tamis::detail
