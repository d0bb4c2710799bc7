// What is left of y = alpha A x + beta y when A or alpha is zero.
#pragma once

#include "tamis/types.hpp"
#include "tamis/where.hpp"

namespace tamis::detail {

/// Enqueues y = beta y. With a beta of 0, y is not read.
template <Scalar T, class Where>
void scale(T beta, SpanOn<T, Where> y, Where where);

}  // namespace tamis::detail
