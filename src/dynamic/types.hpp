// Value types, sides and vectors that are known only at run time.
#pragma once

#include <complex>
#include <span>
#include <type_traits>
#include <variant>

#include "tamis/solve.hpp"

namespace tamis::dynamic {

using Side = std::variant<Cpu, Gpu>;

/// `Of<T, Where>` for each value type and side.
template <template <class, class> class Of>
using Any = std::variant<Of<float, Cpu>, Of<double, Cpu>, Of<std::complex<float>, Cpu>,
                         Of<std::complex<double>, Cpu>, Of<float, Gpu>, Of<double, Gpu>,
                         Of<std::complex<float>, Gpu>, Of<std::complex<double>, Gpu>>;

template <class T, class Where>
using ConstSpanOn = SpanOn<const T, Where>;

/// Someone else's vectors.
using In = Any<ConstSpanOn>;
using Out = Any<SpanOn>;

/// Calls `use` with both vectors as spans on `where`. Two on the host are copied there and back.
/// Throws ArgumentError for any other mix of types or sides.
template <class T, class Where>
void with_operands(Where where, In in, Out out, auto use) {
  const auto* own_in = std::get_if<SpanOn<const T, Where>>(&in);
  const auto* own_out = std::get_if<SpanOn<T, Where>>(&out);
  if (own_in && own_out) return use(*own_in, *own_out);
  const auto* host_in = std::get_if<std::span<const T>>(&in);
  const auto* host_out = std::get_if<std::span<T>>(&out);
  if (host_in && host_out) return detail::with_vectors_on(where, *host_in, *host_out, use);
  throw ArgumentError(
      "both vectors must have the matrix's value type, and be where it is or on the host");
}

}  // namespace tamis::dynamic
