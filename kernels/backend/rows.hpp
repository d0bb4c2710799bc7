// Spans and images of either side, as kernels see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

template <class T>
struct Rows {
  using Element = std::remove_const_t<T>;

  T* data;
  std::size_t width;
  std::size_t height;
  std::size_t pitch_bytes;

  TAMIS_HOST_DEVICE T* row(std::size_t y) const {
    using Byte = std::conditional_t<std::is_const_v<T>, const std::uint8_t, std::uint8_t>;
    return reinterpret_cast<T*>(reinterpret_cast<Byte*>(data) + y * pitch_bytes);
  }

  bool empty() const { return width == 0 || height == 0; }
  std::size_t row_bytes() const { return width * sizeof(T); }

  /// From the first element to the end of the last.
  std::size_t extent_bytes() const {
    return empty() ? 0 : (height - 1) * pitch_bytes + row_bytes();
  }
};

/// A span is one row.
template <class View>
auto rows_of(View view) {
  using T = std::remove_pointer_t<decltype(view.data())>;
  if constexpr (requires { view.pitch_bytes(); }) {
    return Rows<T>{view.data(), view.width(), view.height(), view.pitch_bytes()};
  } else {
    return Rows<T>{view.data(), view.size(), 1, view.size_bytes()};
  }
}

}  // namespace tamis::detail
