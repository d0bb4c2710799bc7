// Value types, sides and vectors that are known only at run time.
#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <type_traits>
#include <variant>

#include "tamis/multi_vector.hpp"
#include "tamis/solve.hpp"

namespace tamis::dynamic {

using Side = std::variant<Cpu, Gpu>;

/// `Of<T, Where>` for each value type and side.
template <template <class, class> class Of>
using Any = std::variant<Of<float, Cpu>, Of<double, Cpu>, Of<std::complex<float>, Cpu>,
                         Of<std::complex<double>, Cpu>, Of<float, Gpu>, Of<double, Gpu>,
                         Of<std::complex<float>, Gpu>, Of<std::complex<double>, Gpu>>;

/// Bit 0 is for double precision, and bit 1 for complex numbers.
enum class ValueType : std::uint8_t { float32, float64, complex64, complex128 };

template <Scalar T>
inline constexpr auto value_type_of = static_cast<ValueType>(
    (std::is_same_v<RealOf<T>, double> ? 1 : 0) + (ComplexScalar<T> ? 2 : 0));

/// Whether `type` has every value that `other` has.
constexpr bool holds(ValueType type, ValueType other) {
  return (static_cast<int>(other) & ~static_cast<int>(type)) == 0;
}

/// Calls `use` with a zero of that type.
auto with_value_type(ValueType type, auto use) {
  if (type == ValueType::float32) return use(float{});
  if (type == ValueType::float64) return use(double{});
  if (type == ValueType::complex64) return use(std::complex<float>{});
  return use(std::complex<double>{});
}

inline std::size_t bytes_of(ValueType type) {
  return with_value_type(type, [](auto zero) { return sizeof zero; });
}

/// Someone else's vectors, with nothing between them.
template <class Void>
struct Vectors {
  Void* data = nullptr;
  ValueType type = ValueType::float64;
  bool on_gpu = false;
  std::int64_t length = 0;
  std::int64_t count = 1;
  Order order = Order::column_major;

  template <class T>
  static Vectors of(std::span<T> span) {
    return {span.data(), value_type_of<std::remove_const_t<T>>, false, std::ssize(span)};
  }
  template <class T>
  static Vectors of(DeviceSpan<T> span) {
    return {span.data(), value_type_of<std::remove_const_t<T>>, true, std::ssize(span)};
  }

  std::size_t size() const { return static_cast<std::size_t>(length) * count; }

  template <class T, class Where>
  SpanOn<T, Where> span() const {
    return {static_cast<T*>(data), size()};
  }
  /// The same shape, with these elements.
  template <class Where, class Span>
  auto view_of(Span elements) const {
    return MultiVectorView<std::remove_pointer_t<decltype(elements.data())>, Where>{
        elements, length, count, order};
  }
};

using In = Vectors<const void>;
using Out = Vectors<void>;

/// Calls `use` with all the elements of both as spans on `where`. Two on the host are copied there,
/// and `out` back. Throws ArgumentError for any other mix of types or sides.
template <class T, class Where>
void with_operands(Where where, In in, Out out, bool reads_out, auto use) {
  constexpr bool on_gpu = std::is_same_v<Where, Gpu>;
  if (in.type != value_type_of<T> || out.type != in.type)
    throw ArgumentError("both vectors must have the matrix's value type");
  if (in.on_gpu != out.on_gpu || (in.on_gpu && !on_gpu))
    throw ArgumentError("both vectors must be where the matrix is, or both on the host");
  if (in.on_gpu == on_gpu) return use(in.span<const T, Where>(), out.span<T, Where>());
  detail::with_vectors_on(where, in.span<const T, Cpu>(), out.span<T, Cpu>(), use, reads_out);
}

}  // namespace tamis::dynamic
