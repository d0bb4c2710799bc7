// The median filter of a build without CUDA.
#include "src/runtime/no_cuda.hpp"

#include "kernels/modules/median/pixels.hpp"

namespace tamis {

template <Pixel T>
void median_filter(PitchedView<const std::type_identity_t<T>>, PitchedView<T>, MedianOptions, Gpu) {
  detail::throw_no_cuda();
}

TAMIS_INSTANTIATE_MEDIAN(Gpu)

}  // namespace tamis
