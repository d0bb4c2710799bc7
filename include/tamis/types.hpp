// The value and index types that the library is compiled for.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

#include "tamis/require_cpp20.hpp"

namespace tamis {

template <class T>
concept ComplexScalar =
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || ComplexScalar<T>;

template <class Idx>
concept Index = std::same_as<Idx, std::int32_t> || std::same_as<Idx, std::int64_t>;

/// `float` for `float` and `std::complex<float>`, `double` for the other two.
template <Scalar T>
using RealOf = decltype(std::real(T{}));

}  // namespace tamis
