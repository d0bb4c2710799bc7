// What a matrix looks like, in few enough bytes to keep with its records.
#pragma once

#include "tamis/bench.hpp"

namespace tamis::bench {

inline constexpr std::int64_t max_picture_cells = 64;  ///< On each side

/// One pass over a valid matrix's indices, on OpenMP threads.
template <Index I>
Structure structure_of(std::int64_t rows, std::int64_t cols, std::span<const I> row_offsets,
                       std::span<const I> columns);

}  // namespace tamis::bench
