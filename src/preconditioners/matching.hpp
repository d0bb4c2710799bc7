// Moving large entries onto the diagonal.
#pragma once

#include <span>
#include <vector>

#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// Once scaled, the matched entries are near 1 and none is much larger. Scales are powers of two.
struct Matching {
  std::vector<u32> row_of_column;
  std::vector<double> row_scales;
  std::vector<double> column_scales;
};

/// Pairs each row of a square matrix with a column, so that the product of the entries' sizes is
/// greatest. Rows that can't be paired with a finite, nonzero entry get the columns left over.
Matching match_rows(CsrPattern<u32> pattern, std::span<const double> sizes);

}  // namespace tamis::detail
