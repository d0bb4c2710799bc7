#include "src/runtime/architectures.hpp"

#include <array>

namespace tamis::detail {
namespace {

__global__ void empty_kernel() {}

}  // namespace

std::span<const int> built_architectures() {
  static const auto built = [] {
    std::array all{__CUDA_ARCH_LIST__};
    for (int& architecture : all) architecture /= 10;
    return all;
  }();
  return built;
}

bool kernels_load() {
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, empty_kernel) == cudaSuccess) return true;
  cudaGetLastError();
  return false;
}

}  // namespace tamis::detail
