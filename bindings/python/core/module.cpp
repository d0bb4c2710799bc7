// The module, and how errors and processes cross into Python.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <omp.h>
#include <pthread.h>

#include <cstring>

#include "bindings/python/core/parts.hpp"
#include "tamis/device.hpp"

namespace tamis::python {
namespace {

/// A message may quote a file, whose bytes need not be UTF-8.
void raise_as(PyObject* type, const Error& error) {
  const char* text = error.what();
  const auto length = static_cast<Py_ssize_t>(std::strlen(text));
  PyErr_SetObject(type, nb::steal(PyUnicode_DecodeUTF8(text, length, "backslashreplace")).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ArgumentError& error) {
    raise_as(PyExc_ValueError, error);
  } catch (const ParseError& error) {
    raise_as(PyExc_ValueError, error);
  } catch (const IoError& error) {
    raise_as(PyExc_OSError, error);
  } catch (const OutOfMemoryError& error) {
    raise_as(PyExc_MemoryError, error);
  } catch (const Error& error) {
    raise_as(PyExc_RuntimeError, error);
  }
}

}  // namespace
}  // namespace tamis::python

NB_MODULE(_core, module) {
  using namespace tamis::python;
  using namespace nb::literals;
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);  // Objects that a traceback keeps until exit are no fault.
  // A child of `multiprocessing` would wait for OpenMP threads that a fork doesn't copy.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

  module.attr("version") = TAMIS_VERSION;
  module.def("why_no_gpu", tamis::why_no_gpu);
  module.def("current_device", tamis::detail::current_device);
  nb::class_<Place>(module, "Place")
      .def(nb::init<int, std::uintptr_t, int>(), "device"_a, "stream"_a, "threads"_a = 0)
      .def_ro("device", &Place::device)
      .def_ro("stream", &Place::stream);

  bind_matrices(module);
  bind_solvers(module);
  bind_modules(module);
}
