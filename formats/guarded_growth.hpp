#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "src/runtime/host_memory.hpp"

namespace tamis::detail {

/// Makes room for `more` elements in an array that grows as `file` is read. Throws
/// OutOfMemoryError.
template <class T>
void reserve_more(std::vector<T>& array, std::size_t more, const std::string& file) {
  if (array.size() + more <= array.capacity()) return;
  const std::size_t capacity = std::max(array.size() + more, 2 * array.size());
  require_host_memory(static_cast<double>(capacity) * sizeof(T), "reading " + file);
  array.reserve(capacity);
}

}  // namespace tamis::detail
