// The kernels, compiled for any processor.
#include "kernels/backend/scalar.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/spmv/cpu/kernels.hpp"

namespace tamis::detail::cpu {

#define TAMIS_INSTANTIATE(T)                                                     \
  template void multiply_part<DeviceScalar<T>, 16>(const Part&, DeviceScalar<T>, \
                                                   const DeviceScalar<T>*, DeviceScalar<T>*);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
