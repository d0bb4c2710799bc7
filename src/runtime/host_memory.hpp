// Large host arrays. Linux grants more memory than it has and kills the process that then uses it,
// so sizes are checked first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/buffer.hpp"

namespace tamis::detail {

/// Throws OutOfMemoryError, naming `what`, unless `bytes` more are available. The count is a double
/// so that no product of sizes can wrap on its way here.
void require_host_memory(double bytes, std::string_view what);

[[noreturn]] void throw_allocation_failed(double bytes);

/// Empty, with room for `count` elements. Throws OutOfMemoryError.
template <class T>
std::vector<T> reserved_on_host(std::uint64_t count) {
  const double bytes = static_cast<double>(count) * sizeof(T);
  require_host_memory(bytes, "an array");
  std::vector<T> array;
  try {
    array.reserve(count);
  } catch (const std::bad_alloc&) {
    throw_allocation_failed(bytes);
  }
  map_pages(array.data(), count * sizeof(T));
  return array;
}

/// `count` copies of `value`. Throws OutOfMemoryError.
template <class T>
std::vector<T> host_array(std::uint64_t count, T value = {}) {
  auto array = reserved_on_host<T>(count);
  array.assign(count, value);
  return array;
}

/// A copy. Throws OutOfMemoryError.
template <class T>
std::vector<T> host_array_of(std::span<const T> elements) {
  auto array = reserved_on_host<T>(elements.size());
  array.assign(elements.begin(), elements.end());
  return array;
}

}  // namespace tamis::detail
