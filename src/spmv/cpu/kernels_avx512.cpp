// The kernels, compiled for AVX-512.
#include "src/spmv/cpu/kernels.hpp"

namespace tamis::detail::cpu {

template void multiply_part<float, 64>(const Part&, float, const float*, float*);
template void multiply_part<double, 64>(const Part&, double, const double*, double*);

}  // namespace tamis::detail::cpu
