// The kernels, compiled for AVX-512.
#include "src/spmv/cpu/kernels.hpp"

namespace tamis::detail::cpu {

template Kernels<float> kernels_of_width<float, 64>();
template Kernels<double> kernels_of_width<double, 64>();
template Kernels<double> kernels_of_width<double, 64, Gather::by_instruction>();

}  // namespace tamis::detail::cpu
