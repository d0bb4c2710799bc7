// The checks that both sides make, and the GPU's launch.
#pragma once

#include "kernels/backend/rows.hpp"
#include "tamis/median.hpp"

namespace tamis::detail {

/// The largest window that a selection network takes. A larger one would outgrow the registers.
inline constexpr int largest_network = 9;

/// Throws ArgumentError.
template <Pixel T>
void require_median_operands(Rows<const T> image, Rows<T> out, MedianOptions options);

/// With the block size open, for the benchmark that sweeps it. `threads` is a multiple of 32, up to
/// 512. Only sizes 3, 5 and 7 use it.
void median_filter_in_blocks_of(unsigned threads, PitchedView<const std::uint8_t> image,
                                PitchedView<std::uint8_t> out, MedianOptions options, Gpu gpu);

}  // namespace tamis::detail

#define TAMIS_INSTANTIATE_MEDIAN(Where)            \
  TAMIS_INSTANTIATE_MEDIAN_OF(std::uint8_t, Where) \
  TAMIS_INSTANTIATE_MEDIAN_OF(std::uint16_t, Where) TAMIS_INSTANTIATE_MEDIAN_OF(float, Where)
#define TAMIS_INSTANTIATE_MEDIAN_OF(T, Where) \
  template void median_filter<T>(ImageOn<const T, Where>, ImageOn<T, Where>, MedianOptions, Where);
