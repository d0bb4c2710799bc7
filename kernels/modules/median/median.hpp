// The median filter with its block size open, for the benchmark that sweeps it.
#pragma once

#include "tamis/median.hpp"

namespace tamis::detail {

/// `threads` is a multiple of 32, up to 512.
void median_filter_in_blocks_of(unsigned threads, PitchedView<const std::uint8_t> image,
                                PitchedView<std::uint8_t> out, MedianOptions options, Gpu gpu);

}  // namespace tamis::detail
