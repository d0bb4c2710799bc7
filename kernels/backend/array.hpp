// Arrays on either side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "src/runtime/host_buffer.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {

template <class Where>
inline constexpr bool is_gpu = std::is_same_v<Where, Gpu>;

/// Uninitialised and move-only; made from a size and a `Where`.
template <class T, class Where>
using Array = std::conditional_t<is_gpu<Where>, DeviceBuffer<T>, HostBuffer<T>>;

/// The kind of array that callers are given.
template <class T, class Where>
BufferOn<T, Where> new_buffer(std::size_t size, Where where) {
  if constexpr (is_gpu<Where>) {
    return {size, where};
  } else {
    return host_array<T>(size);
  }
}

inline void synchronize(Gpu gpu) { gpu.stream.synchronize(); }
inline void synchronize(Cpu) {}

/// Either end may be the host. On a GPU it is only enqueued.
template <class T>
void copy_elements(const T* from, std::size_t count, T* to, Gpu gpu) {
  copy_bytes(from, count * sizeof(T), to, count * sizeof(T), gpu.stream);
}
template <class T>
void copy_elements(const T* from, std::size_t count, T* to, Cpu cpu) {
  parallel_for(cpu, count, cheap_items_per_task, [&](std::int64_t begin, std::int64_t end) {
    std::copy(from + begin, from + end, to + begin);
  });
}

template <class T>
void clear(T* elements, std::size_t count, Gpu gpu) {
  zero_bytes(elements, count * sizeof(T), gpu.stream);
}
template <class T>
void clear(T* elements, std::size_t count, Cpu cpu) {
  parallel_for(cpu, count, cheap_items_per_task, [&](std::int64_t begin, std::int64_t end) {
    std::fill(elements + begin, elements + end, T{});
  });
}

template <class T, class Where>
Array<T, Where> zeroed(std::size_t size, Where where) {
  Array<T, Where> array(size, where);
  clear(array.data(), size, where);
  return array;
}

template <class Span, class Where>
auto copy_of(Span elements, Where where) {
  if constexpr (is_gpu<Where>) {
    DeviceBuffer<std::remove_cvref_t<decltype(*elements.data())>> copy(elements.size(), where);
    copy_elements(elements.data(), elements.size(), copy.data(), where);
    return copy;
  } else {
    // A vector's elements are first written by one thread, so more would not help.
    return host_array_of<std::remove_cvref_t<decltype(*elements.data())>>(elements);
  }
}

/// The elements, on the host. Synchronises.
template <class T, class Where>
std::vector<T> host_copy(const T* elements, std::size_t count, Where where) {
  if constexpr (is_gpu<Where>) {
    require_host_memory(1.0 * count * sizeof(T), "an array");
    return to_host(DeviceSpan<const T>(elements, count), where.stream);
  } else {
    return copy_of(std::span(elements, count), where);
  }
}

/// The host's elements, on `where`. Synchronises.
template <class T, class Where>
Array<T, Where> array_of(const std::vector<T>& host, Where where) {
  if constexpr (is_gpu<Where>) {
    return to_device(host, where);
  } else {
    HostBuffer<T> array(host.size(), where);
    copy_elements(host.data(), host.size(), array.data(), where);
    return array;
  }
}

/// One element, on the host. Synchronises.
template <class T, class Where>
T read_back(const T* element, Where where) {
  T value;
  copy_elements(element, 1, &value, where);
  synchronize(where);
  return value;
}

}  // namespace tamis::detail
