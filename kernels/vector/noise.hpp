// Vectors with no structure, to probe an operator with.
#pragma once

#include "kernels/backend/arithmetic.hpp"
#include "src/runtime/hash.hpp"

namespace tamis::detail::passes {

/// out[i] = x[i], or 1 if there is no x, times a number of either sign whose size is from 1/2 to
/// 3/2. That number depends on `first + i` alone.
template <class V>
struct FillWithNoise {
  u64 first;
  const V* x;
  V* out;

  TAMIS_HOST_DEVICE void operator()(std::int64_t i) const {
    const u64 bits = hash(first + i);
    const auto size = static_cast<RealPart<V>>(0.5F + static_cast<float>(bits >> 41) * 0x1p-23F);
    out[i] = ((bits & 1) != 0 ? -size : size) * (x != nullptr ? x[i] : as<V>(1.0));
  }
};

}  // namespace tamis::detail::passes
