// The arithmetic that kernels do on values.
#pragma once

#include <cmath>
#include <complex>
#include <type_traits>

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

/// Laid out and aligned as std::complex, which CUDA's own complex types are not.
template <class Real>
struct Complex {
  Real re;
  Real im;

  friend TAMIS_HOST_DEVICE Complex operator+(Complex a, Complex b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend TAMIS_HOST_DEVICE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend TAMIS_HOST_DEVICE bool operator==(Complex a, Complex b) {
    return a.re == b.re && a.im == b.im;
  }
  TAMIS_HOST_DEVICE Complex& operator+=(Complex other) { return *this = *this + other; }
};

template <class Real>
TAMIS_HOST_DEVICE Real conjugate(Real value) {
  return value;
}
template <class Real>
TAMIS_HOST_DEVICE Complex<Real> conjugate(Complex<Real> value) {
  return {value.re, -value.im};
}

template <class V>
inline constexpr V one = 1;
template <class Real>
inline constexpr Complex<Real> one<Complex<Real>> = {1, 0};

template <class T>
struct DeviceScalarOf {
  using Type = T;
};
template <class Real>
struct DeviceScalarOf<std::complex<Real>> {
  using Type = Complex<Real>;
};

/// What a kernel calls the API's value type T.
template <class T>
using DeviceScalar = DeviceScalarOf<T>::Type;

template <class T>
DeviceScalar<T> device_value(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return {value.real(), value.imag()};
  }
}

template <class T>
DeviceScalar<T>* device_pointer(T* pointer) {
  return reinterpret_cast<DeviceScalar<T>*>(pointer);
}
template <class T>
const DeviceScalar<T>* device_pointer(const T* pointer) {
  return reinterpret_cast<const DeviceScalar<T>*>(pointer);
}

/// Where a row's sum goes: y = alpha sum + beta y, without reading y if beta is 0.
template <class V>
struct Output {
  V alpha;
  V beta;
  V* y;

  template <class I>
  TAMIS_HOST_DEVICE V store(I row, V sum) const {
    return y[row] = beta == V{} ? alpha * sum : alpha * sum + beta * y[row];
  }
};

template <class T>
Output<DeviceScalar<T>> device_output(T alpha, T beta, T* y) {
  return {device_value(alpha), device_value(beta), device_pointer(y)};
}

}  // namespace tamis::detail

#define TAMIS_FOR_EACH_DEVICE_SCALAR(X) X(float) X(double) X(Complex<float>) X(Complex<double>)
