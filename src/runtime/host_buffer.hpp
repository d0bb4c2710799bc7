// DeviceBuffer's counterpart on the host.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

#include "tamis/where.hpp"

namespace tamis::detail {

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = 2 << 20;

/// For `std::free` to release. Throws OutOfMemoryError.
void* allocate_on_host(std::size_t count, std::size_t element_bytes);

/// Uninitialised, aligned to a cache line, and on huge pages if it is large. The threads that first
/// write it take its page faults, so it lies near them. Move-only.
template <class T>
class HostBuffer {
 public:
  HostBuffer() = default;
  HostBuffer(std::size_t size, Cpu /*where*/)
      : memory_(static_cast<T*>(allocate_on_host(size, sizeof(T)))), size_(size) {}

  T* data() { return memory_.get(); }
  const T* data() const { return memory_.get(); }
  std::size_t size() const { return memory_ ? size_ : 0; }
  std::size_t size_bytes() const { return size() * sizeof(T); }
  bool empty() const { return size() == 0; }
  std::span<T> span() { return {data(), size()}; }
  std::span<const T> span() const { return {data(), size()}; }
  operator std::span<T>() & { return span(); }
  operator std::span<const T>() const { return span(); }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, Free> memory_;
  std::size_t size_ = 0;
};

}  // namespace tamis::detail
