// The checks that both sides make, and the GPU's launch.
#pragma once

#include "kernels/backend/rows.hpp"
#include "tamis/median.hpp"

namespace tamis::detail {

/// Throws ArgumentError.
template <Pixel T>
void require_median_operands(Rows<const T> image, Rows<T> out, MedianOptions options);

/// With the block size open, for the benchmark that sweeps it. `threads` is a multiple of 32, up to
/// 512.
void median_filter_in_blocks_of(unsigned threads, PitchedView<const std::uint8_t> image,
                                PitchedView<std::uint8_t> out, MedianOptions options, Gpu gpu);

}  // namespace tamis::detail
