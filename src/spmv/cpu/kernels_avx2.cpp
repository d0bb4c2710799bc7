// The kernels, compiled for AVX2.
#include "src/spmv/cpu/kernels.hpp"

namespace tamis::detail::cpu {

template void multiply_part<float, 32>(const Part&, float, const float*, float*);
template void multiply_part<double, 32>(const Part&, double, const double*, double*);

}  // namespace tamis::detail::cpu
