// What a solver may know of Tamis's own operators, beyond what they do to a vector.
#pragma once

#include <cstdint>
#include <functional>

#include "kernels/backend/scalar.hpp"
#include "tamis/operator.hpp"

namespace tamis::detail {

template <class V>
struct Region;

/// Wraps an operator's `apply` to say that it enqueues nothing but Tamis's own launches, so that a
/// graph of them can be built node by node. A caller who replaces `apply` thereby withdraws that.
template <Scalar T, class Where>
struct OwnLaunches : decltype(Operator<T, Where>::apply) {
  /// For a costly operator: the same, but if `*stop` isn't 0 when its turn comes, it does nothing.
  std::function<void(SpanOn<const T, Where> x, SpanOn<T, Where> y, const std::int64_t* stop,
                     Where on)>
      unless{};
  /// If all that it does is to multiply by these, which a solver can then do in its own passes.
  const DeviceScalar<T>* factors = nullptr;
  /// If it multiplies by these slices of a GPU plan, which a persistent kernel can then read.
  const Region<DeviceScalar<T>>* slices = nullptr;

  static bool are_all_of(const Operator<T, Where>& op) {
    return op.apply.template target<OwnLaunches>() != nullptr && !op.distribution.all_reduce;
  }
};

}  // namespace tamis::detail
