// Whether a count fits an index type.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "tamis/error.hpp"
#include "tamis/types.hpp"

namespace tamis::detail {

template <Index I>
inline constexpr std::int64_t max_index = std::numeric_limits<I>::max();

/// Throws ArgumentError if `matrix` has more `things` than `limit`, the largest index.
inline void require_indexable(std::string_view matrix, std::int64_t count, std::string_view things,
                              std::int64_t limit) {
  if (count <= limit) return;
  throw ArgumentError(std::string(matrix) + " has " + std::to_string(count) + ' ' +
                      std::string(things) +
                      ", too many for 32-bit indices; use std::int64_t as the index type");
}

}  // namespace tamis::detail
