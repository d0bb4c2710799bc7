// What all layouts have: the pieces of their split rows, and a description.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>

#include "kernels/spmv/plan/pattern.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {

/// A row too long for one slice or panel is split into pieces, numbered in the order of their sum.
struct Piece {
  u32 row;
  u32 first;  ///< the row's first piece
  u32 count;  ///< how many pieces the row has
};

/// The pieces, and the scratch where they meet. Between products every arrival count is zero.
template <class V>
struct SplitRows {
  const Piece* pieces;
  V* sums;
  u32* arrivals;
};

/// What a layout says of itself in a plan's report.
struct Description {
  std::string name;
  std::string indices;  ///< how columns are coded
  std::string reason;   ///< what a region has that suits it
};

inline std::string percent_of(double part, double whole) {
  return std::to_string(std::lround(100 * part / whole)) + "%";
}

}  // namespace tamis::detail
