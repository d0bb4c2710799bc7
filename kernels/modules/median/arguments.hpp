// The checks that both sides make.
#pragma once

#include "kernels/backend/rows.hpp"
#include "tamis/median.hpp"

namespace tamis::detail {

/// Throws ArgumentError.
template <Pixel T>
void require_median_operands(Rows<const T> image, Rows<T> out, MedianOptions options);

}  // namespace tamis::detail
