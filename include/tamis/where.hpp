// Where code runs is a type: `Gpu` or `Cpu`.
#pragma once

#include <cstddef>
#include <span>

#include "tamis/device_span.hpp"
#include "tamis/stream.hpp"

namespace tamis {

/// The source of all device memory that Tamis uses. Derive from it to supply your own.
class DeviceAllocator {
 public:
  virtual ~DeviceAllocator() = default;

  /// Memory on the current device, aligned to 256 bytes, for work enqueued on `stream` from now on.
  /// Never asked for 0 bytes. Throws OutOfMemoryError.
  virtual void* allocate(std::size_t bytes, Stream stream) = 0;

  /// Work already enqueued on `stream` may still be using the memory.
  virtual void deallocate(void* memory, std::size_t bytes, Stream stream) noexcept = 0;
};

/// A stream-ordered pool for each device. It keeps up to an eighth of the device's memory for
/// reuse. On a card without pools it uses cudaMalloc.
DeviceAllocator& default_device_allocator();

/// Run on `stream`, on the current device. The stream and the allocator must outlive every object
/// made with them.
struct Gpu {
  template <class T>
  using Span = DeviceSpan<T>;

  Stream stream{};
  DeviceAllocator* allocator = &default_device_allocator();
};

/// Run on OpenMP threads. 0 means OpenMP's default, or one thread for short work while other
/// programs hold the cores.
struct Cpu {
  template <class T>
  using Span = std::span<T>;

  int threads = 0;
};

/// `DeviceSpan<T>` for `Gpu`, `std::span<T>` for `Cpu`.
template <class T, class Where>
using SpanOn = Where::template Span<T>;

}  // namespace tamis
