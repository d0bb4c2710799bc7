// The vector operations that an iteration around SpMV is made of.
#pragma once

#include "tamis/hidden.hpp"
#include "tamis/types.hpp"
#include "tamis/where.hpp"

namespace tamis {

/// A number in `Where`'s memory, which is read when the operation runs: one element of T, or of its
/// real type.
template <Scalar T, class Where>
class StoredScalar {
 public:
  StoredScalar() = default;
  template <std::convertible_to<SpanOn<const T, Where>> One>
  StoredScalar(One&& one) : values_(one) {}  // NOLINT(bugprone-forwarding-reference-overload)
  template <std::convertible_to<SpanOn<const RealOf<T>, Where>> One>
    requires ComplexScalar<T>
  StoredScalar(One&& one) : reals_(one) {}  // NOLINT(bugprone-forwarding-reference-overload)

  SpanOn<const T, Where> values() const { return values_; }
  SpanOn<const RealOf<T>, Where> reals() const { return reals_; }

 private:
  SpanOn<const T, Where> values_{};
  SpanOn<const RealOf<T>, Where> reals_{};
};

/// factor * numerator / denominator, where a part that is left empty counts as 1. That covers the
/// step lengths of most iterations, so they need no kernel of their own and no trip to the host.
template <Scalar T, class Where>
struct Coefficient {
  Coefficient(T value, StoredScalar<T, Where> times = {}, StoredScalar<T, Where> over = {})
      : factor(value), numerator(times), denominator(over) {}
  Coefficient(RealOf<T> value)
    requires ComplexScalar<T>
      : factor(value) {}

  T factor;
  StoredScalar<T, Where> numerator{};
  StoredScalar<T, Where> denominator{};
};

enum class Norm { one, two, max };

/// Vector operations on a stream or on OpenMP threads. Move-only.
///
/// No call allocates. On the GPU each is one launch that can be captured in a graph, except those
/// that return a number, which synchronise. Sums are taken in double precision, and have the same
/// bits every time, at any alignment and any thread count. Threads may share the object; graphs
/// that share it must not run at once.
///
/// An output may be one of the inputs. Each call throws ArgumentError if it overlaps one in any
/// other way, or if lengths disagree.
template <Scalar T, class Where>
class VectorOps {
 public:
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;
  using Real = RealOf<T>;

  /// Allocates the scratch memory for sums; doesn't synchronise. Throws OutOfMemoryError,
  /// NoDeviceError, or ArgumentError for a negative count of threads.
  explicit VectorOps(Where where);

  /// y = a x + b y. A vector whose coefficient is 0 is not read.
  void axpby(Coefficient<T, Where> a, In x, Coefficient<T, Where> b, Out y) const;
  /// x = a x. With a = 0, x is not read.
  void scale(Coefficient<T, Where> a, Out x) const { axpby(T{0}, x, a, x); }
  /// out[i] = x[i] y[i].
  void multiply_elements(In x, In y, Out out) const;

  /// result[0] = conj(x) . y.
  void dot(In x, In y, Out result) const;
  T dot(In x, In y) const;

  /// result[0] = the norm of x, which overflows or underflows only if the norm itself is out of
  /// range. It is NaN if an element is.
  void norm(In x, SpanOn<Real, Where> result, Norm kind = Norm::two) const;
  Real norm(In x, Norm kind = Norm::two) const;

 private:
  struct State;
  detail::Hidden<State> state_;
};

}  // namespace tamis
