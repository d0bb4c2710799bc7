// The histogram with its block size open, for the benchmark that sweeps it.
#pragma once

#include "tamis/histogram.hpp"

namespace tamis::detail {

/// `threads` is a multiple of 32, up to 1024.
void histogram_in_blocks_of(unsigned threads, ByteSamples<Gpu> samples,
                            DeviceSpan<std::uint64_t> counts, Gpu gpu);

}  // namespace tamis::detail
