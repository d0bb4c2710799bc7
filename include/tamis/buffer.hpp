// Owners of device memory and pinned host memory, and copies between them.
#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "tamis/device_span.hpp"
#include "tamis/where.hpp"

namespace tamis {
namespace detail {

struct FreeOnDevice {
  DeviceAllocator* allocator = nullptr;
  Stream stream{};
  std::size_t bytes = 0;
  int device = 0;
  void operator()(void* memory) const noexcept;
};
struct FreePinned {
  void operator()(void* memory) const noexcept;
};
using DeviceMemory = std::unique_ptr<void, FreeOnDevice>;
using PinnedMemory = std::unique_ptr<void, FreePinned>;

DeviceMemory allocate_on_device(std::size_t count, std::size_t element_bytes, Gpu gpu);
PinnedMemory allocate_pinned(std::size_t count, std::size_t element_bytes);
void copy_bytes(const void* from, std::size_t from_bytes, void* to, std::size_t to_bytes,
                Stream stream);
void zero_bytes(void* memory, std::size_t bytes, Stream stream);
/// Whether it is ordinary host memory, which CUDA knows nothing of.
bool is_pageable(const void* memory);
/// Takes a fresh block's page faults on all threads. They cost far more than filling it.
void map_pages(void* block, std::size_t bytes);

// These copy in the order of `stream`, and synchronise.
void upload(const void* from, std::size_t bytes, void* to, Stream stream);
void download(const void* from, std::size_t bytes, void* to, Stream stream);

template <class From, class To>
concept SameElements =
    std::is_same_v<std::remove_cvref_t<decltype(*std::declval<const From&>().data())>,
                   std::remove_reference_t<decltype(*std::declval<To&>().data())>>;

}  // namespace detail

/// Uninitialised device memory, allocated and freed in the order of one stream. Move-only.
template <class T>
class DeviceBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  DeviceBuffer() = default;
  /// Allocates; doesn't synchronise. Throws OutOfMemoryError or NoDeviceError.
  DeviceBuffer(std::size_t size, Gpu gpu)
      : memory_(detail::allocate_on_device(size, sizeof(T), gpu)) {}

  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  std::size_t size() const { return size_bytes() / sizeof(T); }
  std::size_t size_bytes() const { return memory_ ? memory_.get_deleter().bytes : 0; }
  bool empty() const { return !memory_; }

  DeviceSpan<T> span() { return {data(), size()}; }
  DeviceSpan<const T> span() const { return {data(), size()}; }
  operator DeviceSpan<T>() & { return span(); }
  operator DeviceSpan<const T>() const { return span(); }

 private:
  detail::DeviceMemory memory_;
};

/// `DeviceBuffer<T>` for `Gpu`, `std::vector<T>` for `Cpu`.
template <class T, class Where>
using BufferOn = std::conditional_t<std::is_same_v<Where, Gpu>, DeviceBuffer<T>, std::vector<T>>;

/// Uninitialised page-locked host memory, which copies reach at full speed. Move-only.
template <class T>
class PinnedBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PinnedBuffer() = default;
  /// Allocates, and may synchronise the device. Throws OutOfMemoryError or NoDeviceError.
  explicit PinnedBuffer(std::size_t size)
      : memory_(detail::allocate_pinned(size, sizeof(T))), size_(size) {}

  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  std::size_t size() const { return memory_ ? size_ : 0; }
  T* begin() { return data(); }
  T* end() { return data() + size(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }

 private:
  detail::PinnedMemory memory_;
  std::size_t size_ = 0;
};

/// Enqueues a copy between any two of: a device buffer or span, a pinned buffer, a host container
/// or span. Host memory must stay valid until the stream gets there. Throws ArgumentError if the
/// lengths differ.
template <class From, class To>
  requires detail::SameElements<From, To>
void copy(const From& from, To&& to, Stream stream) {
  constexpr std::size_t element_bytes = sizeof(*from.data());
  detail::copy_bytes(from.data(), from.size() * element_bytes, to.data(), to.size() * element_bytes,
                     stream);
}

/// Enqueues setting every byte of a device span to zero.
template <class T>
void fill_zero(DeviceSpan<T> span, Stream stream) {
  detail::zero_bytes(span.data(), span.size_bytes(), stream);
}

template <class T>
void fill_zero(DeviceBuffer<T>& buffer, Stream stream) {
  fill_zero(buffer.span(), stream);
}

/// A device copy of a host container. Allocates and synchronises. This and `to_host` copy a large
/// array on OpenMP threads, through 32 MiB that they pin for good.
template <std::ranges::contiguous_range Host>
DeviceBuffer<std::ranges::range_value_t<Host>> to_device(const Host& host, Gpu gpu = {}) {
  DeviceBuffer<std::ranges::range_value_t<Host>> buffer(std::ranges::size(host), gpu);
  detail::upload(std::ranges::data(host), buffer.size_bytes(), buffer.data(), gpu.stream);
  return buffer;
}

/// A host copy of device memory, once `stream` has finished its work. Allocates and synchronises.
template <class T>
std::vector<std::remove_const_t<T>> to_host(DeviceSpan<T> span, Stream stream) {
  std::vector<std::remove_const_t<T>> host;
  host.reserve(span.size());
  detail::map_pages(host.data(), span.size_bytes());
  host.resize(span.size());
  detail::download(span.data(), span.size_bytes(), host.data(), stream);
  return host;
}

/// The same for a whole buffer.
template <class T>
std::vector<T> to_host(const DeviceBuffer<T>& buffer, Stream stream) {
  return to_host(buffer.span(), stream);
}

}  // namespace tamis
