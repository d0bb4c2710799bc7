// The beta of a product.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/backend/scalar.hpp"

namespace tamis::detail::cpu {

/// y = beta y, without reading y if beta is 0.
template <class V>
void scale(V beta, V* y, std::int64_t count) {
  if (beta == V{}) {
    std::fill_n(y, count, V{});
  } else if (beta != one<V>) {
    for (std::int64_t i = 0; i < count; ++i) y[i] = beta * y[i];
  }
}

}  // namespace tamis::detail::cpu
