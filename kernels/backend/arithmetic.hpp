// The arithmetic of the passes, on real and complex numbers and on short runs of them.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/backend/scalar.hpp"

namespace tamis::detail {

template <class V>
inline constexpr bool is_real = std::is_floating_point_v<V>;

/// Sums and scalars are held in double precision, where no product of two floats overflows.
template <class V>
using Wide = std::conditional_t<is_real<V>, double, Complex<double>>;

template <class V>
TAMIS_HOST_DEVICE auto real_part(V value) {
  if constexpr (is_real<V>) {
    return value;
  } else {
    return value.re;
  }
}

template <class V>
using RealPart = decltype(real_part(V{}));

template <class V>
inline constexpr double epsilon = std::numeric_limits<RealPart<V>>::epsilon();

/// Changes the precision, or makes a real number complex.
template <class To, class From>
TAMIS_HOST_DEVICE To as(From value) {
  using Real = RealPart<To>;
  if constexpr (is_real<To>) {
    return static_cast<Real>(value);
  } else if constexpr (is_real<From>) {
    return {static_cast<Real>(value), 0};
  } else {
    return {static_cast<Real>(value.re), static_cast<Real>(value.im)};
  }
}

template <class V>
TAMIS_HOST_DEVICE Wide<V> widen(V value) {
  return as<Wide<V>>(value);
}

template <class Real>
TAMIS_HOST_DEVICE Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class Real>
TAMIS_HOST_DEVICE Complex<Real> operator*(Real a, Complex<Real> b) {
  return {a * b.re, a * b.im};
}

template <class V>
TAMIS_HOST_DEVICE bool is_finite(V value) {
  if constexpr (is_real<V>) {
    return std::isfinite(value);
  } else {
    return std::isfinite(value.re) && std::isfinite(value.im);
  }
}

TAMIS_HOST_DEVICE inline double magnitude(double value) { return std::fabs(value); }
TAMIS_HOST_DEVICE inline double magnitude(Complex<double> value) {
  return std::isnan(value.re) || std::isnan(value.im) ? value.re + value.im
                                                      : std::hypot(value.re, value.im);
}

TAMIS_HOST_DEVICE inline double squared(double value) { return value * value; }
TAMIS_HOST_DEVICE inline double squared(Complex<double> value) {
  return squared(value.re) + squared(value.im);
}

/// The greater; NaN if either is.
TAMIS_HOST_DEVICE inline double greater_of(double a, double b) {
  return a > b || std::isnan(a) ? a : b;
}

/// Smith's division, which doesn't square its divisor.
TAMIS_HOST_DEVICE inline Complex<double> operator/(Complex<double> a, Complex<double> b) {
  if (std::fabs(b.re) < std::fabs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const double ratio = b.im / b.re;
  const double divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

template <class V>
TAMIS_HOST_DEVICE V reciprocal(V value) {
  return as<V>(as<Wide<V>>(1.0) / widen(value));
}

/// Inf and NaN don't count: a solve reports them as it does anywhere else in the matrix.
template <class V>
TAMIS_HOST_DEVICE bool is_too_small_to_invert(V value) {
  return is_finite(value) && !is_finite(reciprocal(value));
}

/// The e for which a normal number's size is at least 2^(e - 1) and below 2^e.
TAMIS_HOST_DEVICE inline int exponent_of(double value) {
  return static_cast<int>(__builtin_bit_cast(u64, value) >> 52 & 0x7ff) - 1022;
}

/// 2^exponent, or the nearest power that is a normal number in V, as its inverse is.
template <class V>
TAMIS_HOST_DEVICE double power_of_two(int exponent) {
  constexpr int most = std::numeric_limits<RealPart<V>>::max_exponent - 2;
  const int within = exponent > most ? most : exponent < -most ? -most : exponent;
  return __builtin_bit_cast(double, static_cast<u64>(within + 1023) << 52);
}

/// A power of two near 1 / `size`, so that scaling by it rounds nothing; 1 for 0, Inf or NaN.
template <class V>
TAMIS_HOST_DEVICE double normalizer(double size) {
  return size != 0 && is_finite(size) ? power_of_two<V>(-exponent_of(size)) : 1;
}

/// The elements of one vector that a thread holds at once.
template <class V, int N>
struct Pack {
  V values[N];

  template <class Function>
  TAMIS_HOST_DEVICE static Pack generate(Function value_of) {
    Pack result;
    for (int i = 0; i < N; ++i) result.values[i] = value_of(i);
    return result;
  }

  TAMIS_HOST_DEVICE V operator[](int i) const { return values[i]; }

  friend TAMIS_HOST_DEVICE Pack operator+(const Pack& a, const Pack& b) {
    return generate([&](int i) { return a[i] + b[i]; });
  }
  friend TAMIS_HOST_DEVICE Pack operator-(const Pack& a, const Pack& b) {
    return generate([&](int i) { return a[i] - b[i]; });
  }
  friend TAMIS_HOST_DEVICE Pack operator*(const Pack& a, const Pack& b) {
    return generate([&](int i) { return a[i] * b[i]; });
  }
  template <class Factor>
  friend TAMIS_HOST_DEVICE Pack operator*(Factor a, const Pack& b) {
    return generate([&](int i) { return a * b[i]; });
  }
};

/// term(0) + ... + term(N - 1), as a tree, so that a CPU can take the terms side by side.
template <int N, int First = 0, int Stride = 1, class Term>
TAMIS_HOST_DEVICE auto sum_of(Term term) {
  if constexpr (Stride == N) {
    return term(First);
  } else {
    return sum_of<N, First, 2 * Stride>(term) + sum_of<N, First + Stride, 2 * Stride>(term);
  }
}

/// conj(a) . b
template <class V, int N>
TAMIS_HOST_DEVICE Wide<V> dot(const Pack<V, N>& a, const Pack<V, N>& b) {
  return sum_of<N>([&](int i) { return conjugate(widen(a[i])) * widen(b[i]); });
}

template <class V, int N>
TAMIS_HOST_DEVICE double squared_norm(const Pack<V, N>& a) {
  return sum_of<N>([&](int i) { return squared(widen(a[i])); });
}

/// A 2-norm that neither overflows nor underflows (Blue, 1978): very large and very small numbers
/// are scaled before they are squared, and summed apart. Unlike a running scale, the three sums add
/// across threads and processes like any other.
struct SafeSquares {
  static constexpr double small_below = 0x1p-511;
  static constexpr double small_scale = 0x1p537;
  static constexpr double large_above = 0x1p486;
  static constexpr double large_scale = 0x1p-538;

  double small;
  double middle;
  double large;

  template <class V, int N>
  TAMIS_HOST_DEVICE void add(const Pack<V, N>& pack) {
    const double plain = squared_norm(pack);
    if constexpr (std::is_same_v<RealPart<V>, double>) {
      // Beside a sum in this range, whatever underflowed was negligible.
      if (!(plain > 0x1p-900 && plain < 0x1p900)) {
        bool all_zero = true;  // as in most first guesses
        for (const V value : pack.values) all_zero &= value == V{};
        if (all_zero) return;
        for (const V value : pack.values) add_one(value);
        return;
      }
    }
    middle += plain;
  }

  TAMIS_HOST_DEVICE double root() const {
    if (large > 0) return std::sqrt(large + middle * large_scale * large_scale) / large_scale;
    return std::hypot(std::sqrt(middle), std::sqrt(small) / small_scale);
  }

 private:
  TAMIS_HOST_DEVICE void add_one(Complex<double> value) {
    add_one(value.re);
    add_one(value.im);
  }
  TAMIS_HOST_DEVICE void add_one(double value) {
    if (std::fabs(value) > large_above) {
      large += squared(value * large_scale);
    } else if (std::fabs(value) < small_below) {
      small += squared(value * small_scale);
    } else {
      middle += squared(value);
    }
  }
};

}  // namespace tamis::detail
