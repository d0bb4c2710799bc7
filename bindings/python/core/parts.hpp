// The parts of the module `tamis._core`, which only the package itself calls.
#pragma once

#include "bindings/python/core/arrays.hpp"
#include "src/dynamic/matrix.hpp"

namespace tamis::python {

/// It keeps alive the arrays that it borrows.
struct HeldMatrix {
  dynamic::Matrix matrix;
  Input row_offsets{};
  Input columns{};
  Input values{};
};

void bind_matrices(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_modules(nb::module_& module);

}  // namespace tamis::python
