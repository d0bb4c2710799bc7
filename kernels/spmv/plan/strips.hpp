// Strips: cutting a region's columns, so that a block meets only a part of x.
//
// The strips are stacked into one taller matrix, which either layout then takes as it would any
// other. Its product is a partial sum for each strip and row, which a second kernel adds up.
#pragma once

#include "kernels/spmv/plan/pattern.hpp"

namespace tamis::detail {

struct Strips {
  u32 count = 1;
  u32 width = 0;

  /// How many lanes add up a row's partial sums.
  u32 lanes_a_row() const { return count < 16 ? 1 : count < 256 ? 8 : 32; }
};

/// `count` strips that cover `cols`, or fewer where that many would leave some empty.
inline Strips even_strips(u32 cols, u32 count) {
  const u32 width = ceil_div(cols, count);
  return {ceil_div(cols, width), width};
}

enum class ColumnOrigin { matrix, strip };

/// Row r of strip s is row `s * rows + r` of the result.
ReorderedPattern stack_strips(Pattern pattern, Strips strips, ColumnOrigin origin, Gpu gpu);

}  // namespace tamis::detail
