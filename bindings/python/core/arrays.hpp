// Python's arrays, as Tamis's views. They arrive by DLPack, and are never copied here.
#pragma once

#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <cstdint>
#include <optional>
#include <type_traits>

#include "src/dynamic/types.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/interruption.hpp"

namespace tamis::python {

namespace nb = nanobind;

using Input = nb::ndarray<nb::ro>;
using Output = nb::ndarray<>;

inline Stream stream_at(std::uintptr_t handle) {
  return reinterpret_cast<CUstream_st*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

/// While it lives, other Python threads run, and Ctrl-C stops this one.
class LongCall {
  static void check_signals() {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  nb::gil_scoped_release released_;
  detail::InterruptionScope interruption_{check_signals};
};

/// Where a call runs.
struct Place {
  int device = -1;  ///< of a GPU; -1 is the CPU
  std::uintptr_t stream = 0;
  int threads = 0;

  /// Calls `work(side)` on that device, as a LongCall.
  auto run(auto work) const {
    const LongCall call;
    std::optional<detail::DeviceScope> scope;
    if (device < 0) return work(dynamic::Side(Cpu{threads}));
    scope.emplace(device);
    if (detail::current_device() != device)
      throw NoDeviceError(fmt::format("there is no GPU {}", device));
    return work(dynamic::Side(Gpu{stream_at(stream)}));
  }

  /// The same with a `Cpu` or a `Gpu`.
  void visit(auto work) const {
    run([&](dynamic::Side side) { std::visit(work, side); });
  }
};

template <class Array>
bool is_on_gpu(const Array& array) {
  return array.device_type() == nb::device::cuda::value ||
         array.device_type() == nb::device::cuda_managed::value;
}

/// Whether its elements are consecutive, with the last index or the first one running fastest.
template <class Array>
bool is_packed(const Array& array, Order order) {
  std::int64_t expected = 1;
  for (std::size_t i = 0; i < array.ndim() && array.size() > 1; ++i) {
    const std::size_t axis = order == Order::row_major ? array.ndim() - 1 - i : i;
    if (array.shape(axis) > 1 && array.stride(axis) != expected) return false;
    expected *= static_cast<std::int64_t>(array.shape(axis));
  }
  return true;
}

/// Throws TypeError unless it is a packed array of T on that side.
template <class T, class Where, class Array>
SpanOn<T, Where> span_of(const Array& array) {
  if (array.dtype() != nb::dtype<std::remove_const_t<T>>() || !is_packed(array, Order::row_major) ||
      is_on_gpu(array) != std::is_same_v<Where, Gpu>)
    throw nb::type_error("an array has the wrong type, strides or device");
  return {static_cast<T*>(array.data()), array.size()};
}

/// Calls `use` with a zero of the array's type. Throws TypeError if that is none of `T`.
template <class... T, class Array>
void with_element_type(const Array& array, auto use) {
  if (!((array.dtype() == nb::dtype<T>() ? use(T{}), true : false) || ...))
    throw nb::type_error("an array's type is not one that this function takes");
}

/// A vector, or one in each column. Throws TypeError unless it is packed.
template <class Array>
auto vectors_of(const Array& array) {
  dynamic::Vectors<std::remove_pointer_t<decltype(array.data())>> vectors{array.data()};
  with_element_type<float, double, std::complex<float>, std::complex<double>>(
      array, [&]<class T>(T) { vectors.type = dynamic::value_type_of<T>; });
  vectors.order = is_packed(array, Order::row_major) ? Order::row_major : Order::column_major;
  if (array.ndim() < 1 || array.ndim() > 2 || !is_packed(array, vectors.order))
    throw nb::type_error("an array must be contiguous, with one or two dimensions");
  vectors.on_gpu = is_on_gpu(array);
  vectors.length = static_cast<std::int64_t>(array.shape(0));
  vectors.count = array.ndim() == 2 ? static_cast<std::int64_t>(array.shape(1)) : 1;
  return vectors;
}

inline dynamic::In vectors_of(const std::optional<Input>& array) {
  return array ? vectors_of(*array) : dynamic::In{};
}

}  // namespace tamis::python
