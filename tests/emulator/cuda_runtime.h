// Stands in for CUDA's header: the part of the language that the plan's kernels use.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "cuda_runtime_api.h"
#include "tests/emulator/block.hpp"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the names are CUDA's
#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(...)

inline const emulator::Index& threadIdx = emulator::thread_index;
inline const emulator::Index& blockIdx = emulator::block_index;
inline const emulator::Index& blockDim = emulator::block_size;
inline const emulator::Index& gridDim = emulator::grid_size;

struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) double2 {
  double x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

using std::max;
using std::memcpy;
using std::min;
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __clz(int bits) { return std::countl_zero(static_cast<unsigned>(bits)); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) >> shift % 32;
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned picked = 0;
  for (int i = 0; i < 4; ++i) picked |= (bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
  return picked;
}
inline float __fdividef(float a, float b) { return a / b; }
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
  return sum;
}
inline unsigned __vminu2(unsigned a, unsigned b) {
  return min(a >> 16, b >> 16) << 16 | min(a & 0xffff, b & 0xffff);
}
inline unsigned __vmaxu2(unsigned a, unsigned b) { return ~__vminu2(~a, ~b); }

template <class T>
T __ldg(const T* address) {
  return *address;
}
#define __ldcs __ldg
#define __ldcg __ldg

inline void __threadfence() {}
inline void __syncwarp() { emulator::exchange(0); }
inline void __syncthreads() { emulator::barrier(false); }
inline bool __syncthreads_or(bool flag) { return emulator::barrier(flag); }

template <class T>
T __shfl_sync(unsigned /*lanes*/, T value, int lane) {
  std::uint64_t word = 0;
  memcpy(&word, &value, sizeof value);
  memcpy(&value, &emulator::exchange(word)[lane & 31], sizeof value);
  return value;
}
template <class T>
T __shfl_down_sync(unsigned lanes, T value, int distance) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  return __shfl_sync(lanes, value, lane + distance < 32 ? lane + distance : lane);
}
template <class T>
T __shfl_up_sync(unsigned lanes, T value, int distance) {
  const int lane = static_cast<int>(threadIdx.x % 32);
  return __shfl_sync(lanes, value, lane >= distance ? lane - distance : lane);
}
inline unsigned __ballot_sync(unsigned /*lanes*/, bool condition) {
  const auto& votes = emulator::exchange(condition ? 1 : 0);
  unsigned lanes = 0;
  for (int lane = 0; lane < 32; ++lane) lanes |= static_cast<unsigned>(votes[lane]) << lane;
  return lanes;
}

inline bool __any_sync(unsigned lanes, bool condition) {
  return __ballot_sync(lanes, condition) != 0;
}

inline bool __all_sync(unsigned lanes, bool condition) {
  return __ballot_sync(lanes, condition) == lanes;
}

template <class T>
T atomicExch(T* at, T value) {
  return std::exchange(*at, value);
}
template <class T>
T atomicAdd(T* at, T value) {
  return std::exchange(*at, *at + value);
}
template <class T>
T atomicOr(T* at, T value) {
  return std::exchange(*at, *at | value);
}
template <class T>
T atomicMax(T* at, T value) {
  return std::exchange(*at, max(*at, value));
}
template <class T>
T atomicMin(T* at, T value) {
  return std::exchange(*at, min(*at, value));
}
template <class T>
T atomicInc(T* at, T last) {
  return std::exchange(*at, *at >= last ? 0 : *at + 1);
}
template <class T>
T atomicCAS(T* at, T expected, T value) {
  return std::exchange(*at, *at == expected ? value : *at);
}

using dim3 = unsigned;
enum { cudaLaunchAttributeProgrammaticStreamSerialization, cudaLaunchAttributeCooperative };
enum { cudaFuncAttributeMaxDynamicSharedMemorySize };
struct cudaFuncAttributes {
  int ptxVersion;
};
struct cudaLaunchAttribute {
  int id;
  struct {
    int programmaticStreamSerializationAllowed;
    int cooperative;
  } val;
};
struct cudaLaunchConfig_t {
  dim3 blocks, threads;
  std::size_t shared_bytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attributes;
  unsigned attribute_count;
};

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, Kernel /*kernel*/) {
  return cudaSuccess;
}
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel /*kernel*/, int /*attribute*/, int /*value*/) {
  return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/,
                                                          int /*threads*/, std::size_t /*shared*/) {
  *blocks = 1;
  return cudaSuccess;
}

template <class Kernel, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, Kernel kernel,
                               Arguments... arguments) {
  if (emulator::recording != nullptr) {
    cudaLaunchConfig_t kept = *config;
    kept.attribute_count = 0;
    emulator::recording->emplace_back([=] { cudaLaunchKernelEx(&kept, kernel, arguments...); });
    return cudaSuccess;
  }
  const bool together =
      config->attribute_count > 0 && config->attributes->id == cudaLaunchAttributeCooperative;
  emulator::run_grid(config->blocks, config->threads, config->shared_bytes, together,
                     [&] { kernel(arguments...); });
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
