// Where a plan's arrays live.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "src/runtime/host_buffer.hpp"

namespace tamis::detail::cpu {

/// Memory that one thread fills and that is freed all at once. It grows in chunks, the larger of
/// them on huge pages; the filling thread touches them first, so they lie near it.
class Arena {
 public:
  /// Uninitialised, and aligned to a cache line. Throws OutOfMemoryError.
  template <class Element>
  Element* allocate(std::size_t count) {
    return static_cast<Element*>(allocate_bytes(count * sizeof(Element)));
  }

  template <class Elements>
  const auto* copy(const Elements& elements) {
    auto* stored = allocate<typename Elements::value_type>(elements.size());
    std::uninitialized_copy(elements.begin(), elements.end(), stored);
    return stored;
  }

  std::size_t used_bytes() const { return used_bytes_; }

 private:
  void* allocate_bytes(std::size_t bytes);

  std::vector<HostBuffer<std::byte>> chunks_;
  std::byte* next_ = nullptr;
  std::size_t free_bytes_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace tamis::detail::cpu
