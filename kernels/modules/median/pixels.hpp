// How pixels are ordered, and which one stands for a place past the edge.
#pragma once

#include <cstdint>
#include <type_traits>

#include "src/runtime/host_device.hpp"
#include "tamis/median.hpp"

namespace tamis::detail {

/// A pixel's bits as an unsigned integer.
template <Pixel T>
using PixelBits = std::conditional_t<std::is_integral_v<T>, T, std::uint32_t>;

/// So many NaNs have each sign.
inline constexpr std::uint32_t nans_of_a_sign = 0x7fffff;

/// An unsigned integer that sorts as the pixel does. A float's is its place in IEEE's total order,
/// turned so that the negative NaNs wrap round to the top.
template <Pixel T>
TAMIS_HOST_DEVICE constexpr PixelBits<T> key_of(PixelBits<T> bits) {
  if constexpr (std::is_integral_v<T>) {
    return bits;
  } else {
    return (bits >> 31 != 0 ? ~bits : bits | 0x80000000) - nans_of_a_sign;
  }
}

template <Pixel T>
TAMIS_HOST_DEVICE constexpr PixelBits<T> bits_of(PixelBits<T> key) {
  if constexpr (std::is_integral_v<T>) {
    return key;
  } else {
    key += nans_of_a_sign;
    return key >> 31 != 0 ? key & 0x7fffffff : ~key;
  }
}

/// The row or column, from 0 to `size` - 1, that is seen at `place`.
TAMIS_HOST_DEVICE constexpr int inside(int place, int size, Border border) {
  // A window that is larger than the image is reflected more than once.
  while (place < 0 || place >= size) {
    if (border == Border::replicate) return place < 0 ? 0 : size - 1;
    place = place < 0 ? -1 - place : 2 * size - 1 - place;
  }
  return place;
}

}  // namespace tamis::detail
