// The kernels, compiled for any processor.
#include "kernels/backend/scalar.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/spmv/cpu/kernels.hpp"

namespace tamis::detail::cpu {

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TAMIS_INSTANTIATE(T) \
  template Kernels<DeviceScalar<T>> kernels_of_width<DeviceScalar<T>, 16>();
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
