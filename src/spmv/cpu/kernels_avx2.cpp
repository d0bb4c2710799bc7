// The kernels, compiled for AVX2.
#include "src/spmv/cpu/kernels.hpp"

namespace tamis::detail::cpu {

template Kernels<float> kernels_of_width<float, 32>();
template Kernels<double> kernels_of_width<double, 32>();
template PartKernel<Complex<float>> part_kernel_of_width<Complex<float>, 32>();
template PartKernel<Complex<double>> part_kernel_of_width<Complex<double>, 32>();

}  // namespace tamis::detail::cpu
