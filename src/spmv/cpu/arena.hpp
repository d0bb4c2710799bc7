// Where a plan's arrays live.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "src/runtime/host_buffer.hpp"
#include "src/runtime/host_device.hpp"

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
  void* allocate_bytes(std::size_t bytes) {
    constexpr std::size_t small_page = 4 << 10;
    bytes = ceil_div(bytes, cache_line) * cache_line;
    if (bytes > free_bytes_) {
      const std::size_t wanted = std::max(bytes, std::min(used_bytes_, 8 * huge_page));
      const std::size_t page = wanted >= huge_page ? huge_page : small_page;
      free_bytes_ = ceil_div(wanted, page) * page;
      next_ = chunks_.emplace_back(free_bytes_, Cpu{}).data();
    }
    free_bytes_ -= bytes;
    used_bytes_ += bytes;
    return std::exchange(next_, next_ + bytes);
  }

  std::vector<HostBuffer<std::byte>> chunks_;
  std::byte* next_ = nullptr;
  std::size_t free_bytes_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace tamis::detail::cpu
