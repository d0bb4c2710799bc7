// What the layout builders are given.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/sparse/reorder.hpp"

namespace tamis::detail {

/// In place of an index: there is no such thing.
inline constexpr u32 none = 0xffffffffU;

/// Where one region's entries are, on the device.
using Pattern = CsrPattern<u32>;
using ReorderedPattern = Reordered<u32, Gpu>;

/// All that a plan may know of the device.
struct Machine {
  u32 multiprocessors = 0;
  std::size_t shared_bytes = 0;
};

/// What a layout may know of the values, whatever their type.
struct ValueBits {
  const u32* words = nullptr;
  u32 words_each = 0;
  u32 code_bytes = 0;
  bool fixed = true;  ///< values that may change are never constant
};

struct Arranger;

}  // namespace tamis::detail
