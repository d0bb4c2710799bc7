// The one layout behind the padded formats: rows in slices, each slice column-major and as wide as
// its longest row. ELL is one slice of all the rows. Padded CSR is slices of one row, with their
// widths rounded up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tamis/formats.hpp"

namespace tamis::detail {

struct Slicing {
  std::int64_t rows = 0;
  std::int64_t height = 1;
  std::vector<std::int64_t> offsets{0};  ///< Each slice's first slot, then the total
  std::vector<std::int64_t> order{};     ///< The row at each position; empty if they are the same

  std::int64_t slots() const { return offsets.back(); }
  std::int64_t row_at(std::int64_t position) const {
    return order.empty() ? position : order[position];
  }
};

/// What tells one padded format from another.
struct PaddedFormat {
  const char* name;
  SliceOptions slices;
  std::int64_t width_multiple = 1;
  bool stores_offsets = true;

  static PaddedFormat ell(std::int64_t rows) {
    return {"ELL", {std::max<std::int64_t>(rows, 1)}, 1, false};
  }
  static PaddedFormat padded_csr(std::int64_t width) { return {"padded CSR", {1}, width}; }
  static PaddedFormat sliced_ell(SliceOptions options) { return {"sliced ELL", options}; }
};

/// Throws ArgumentError for malformed arrays or options, and UnsuitableFormatError, with the figure
/// and a better format, if this one blows up.
template <Scalar T, Index I>
Slicing suitable_slicing(CsrView<T, I> matrix, const PaddedFormat& format, double max_growth);

/// Throws ArgumentError unless a slicing from a caller is consistent and covers `slots` slots.
void validate(const Slicing& slicing, std::int64_t slots);

}  // namespace tamis::detail
