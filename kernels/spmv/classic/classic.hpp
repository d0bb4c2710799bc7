// The classic kernels. Each is a function that puts a matrix into its format, and returns how to
// enqueue the product.
#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/backend/array.hpp"
#include "kernels/backend/scalar.hpp"
#include "tamis/kernel.hpp"

namespace tamis::detail::classic {

template <class T, class V = DeviceScalar<T>>
using Enqueue = std::function<void(const V* x, Output<V> output, Stream stream)>;

/// What a kernel keeps for as long as it lives.
struct Holdings {
  Gpu gpu;
  std::size_t bytes = 0;
  std::vector<std::shared_ptr<void>> objects{};

  template <class Object, class... Arguments>
  Object* make(Arguments&&... arguments) {
    objects.push_back(std::make_shared<Object>(std::forward<Arguments>(arguments)...));
    return static_cast<Object*>(objects.back().get());
  }

  template <class Element>
  DeviceScalar<Element>* allocate(std::size_t count) {
    bytes += count * sizeof(Element);
    return device_pointer(make<DeviceBuffer<Element>>(count, gpu)->data());
  }

  template <class Element>
  const DeviceScalar<Element>* copy(DeviceSpan<const Element> array) {
    auto* own = allocate<Element>(array.size());
    copy_elements(device_pointer(array.data()), array.size(), own, gpu);
    return own;
  }

  /// Synchronises, so that the host's array may go.
  template <class Element>
  const DeviceScalar<Element>* upload(const std::vector<Element>& array) {
    bytes += array.size() * sizeof(Element);
    return device_pointer(make<DeviceBuffer<Element>>(to_device(array, gpu))->data());
  }
};

template <Scalar T, Index I>
std::vector<KernelEntry<T, I>> kernels();

}  // namespace tamis::detail::classic
