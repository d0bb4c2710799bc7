// The checks that both sides make. Each throws ArgumentError.
#pragma once

#include <span>

#include "kernels/backend/rows.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis::detail {

/// The rows of `samples`, joined into one if nothing lies between them.
template <class Samples, class Counts>
auto checked_sample_rows(Samples samples, Counts counts) {
  auto rows = rows_of(samples);
  require_disjoint("counts", counts.data(), counts.size_bytes(), "the samples", rows.data,
                   rows.extent_bytes());
  if (rows.pitch_bytes == rows.row_bytes()) {
    rows = {rows.data, rows.width * rows.height, 1, rows.extent_bytes()};
  }
  return rows;
}

void require_shares(std::span<const double> shares);

template <class Counts, class Bins>
void require_quantile_operands(Counts counts, std::span<const double> shares, Bins bins) {
  require_shares(shares);
  require_length("bins", bins.size(), std::ssize(shares));
  require_disjoint("bins", bins, "counts", counts);
}

}  // namespace tamis::detail
