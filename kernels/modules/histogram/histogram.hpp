// The checks that both sides make, each of which throws ArgumentError, and the GPU's launch.
#pragma once

#include "kernels/backend/rows.hpp"
#include "src/runtime/arguments.hpp"
#include "tamis/histogram.hpp"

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

/// With the block size open, for the benchmark that sweeps it. `threads` is a multiple of 32, up to
/// 1024.
void histogram_in_blocks_of(unsigned threads, ByteSamples<Gpu> samples,
                            DeviceSpan<std::uint64_t> counts, Gpu gpu);

}  // namespace tamis::detail
