// Elementary functions from plain arithmetic, good to nine digits. The C library's differ in their
// last bits from one machine to another, and a generated matrix must not.
#pragma once

#include <cmath>
#include <numbers>

namespace tamis::detail::portable {

inline double sin(double x) {
  constexpr double turn = 2 * std::numbers::pi;
  x -= turn * std::floor(x / turn + 0.5);
  double sum = 1;
#pragma GCC unroll 10
  for (int k = 21; k > 1; k -= 2) sum = 1 - sum * (x * x * (1.0 / (k * (k - 1))));
  return x * sum;
}

inline double cos(double x) { return sin(x + std::numbers::pi / 2); }

inline double exp(double x) {
  const double doublings = std::floor(x / std::numbers::ln2);
  x -= doublings * std::numbers::ln2;
  double sum = 1;
#pragma GCC unroll 11
  for (int k = 11; k > 0; --k) sum = 1 + sum * (x * (1.0 / k));
  return std::ldexp(sum, static_cast<int>(doublings));
}

/// Of a positive number.
inline double log(double x) {
  int doublings = 0;
  const double mantissa = 2 * std::frexp(x, &doublings);
  const double z = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
#pragma GCC unroll 10
  for (int k = 19; k > 0; k -= 2) sum = 1.0 / k + sum * (z * z);
  return 2 * z * sum + (doublings - 1) * std::numbers::ln2;
}

}  // namespace tamis::detail::portable
