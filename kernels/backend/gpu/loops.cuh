// The GPU's side of loops.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>

#include "kernels/backend/gpu/launch.cuh"
#include "src/runtime/host_device.hpp"
#include "src/runtime/mailbox.hpp"
#include "tamis/buffer.hpp"
#include "tamis/device.hpp"

namespace tamis::detail {

inline constexpr unsigned loop_threads = 128;

inline unsigned loop_blocks(std::size_t threads, std::size_t most_a_multiprocessor) {
  return static_cast<unsigned>(std::min(ceil_div(threads, loop_threads),
                                        most_a_multiprocessor * device_info().multiprocessors));
}

template <int Lanes, class I, class Body>
__global__ void loop_kernel(I count, Body body) {
  const std::size_t thread = std::size_t{blockIdx.x} * loop_threads + threadIdx.x;
  const std::size_t stride = std::size_t{gridDim.x} * loop_threads / Lanes;
  for (std::size_t i = thread / Lanes; i < static_cast<std::size_t>(count); i += stride) {
    body(static_cast<I>(i));
  }
}

/// With several `Lanes`, that many threads call `body(i)` together.
template <int Lanes = 1, class I, class Body>
void for_each(I count, Gpu gpu, Body body) {
  launch(loop_kernel<Lanes, I, Body>,
         {loop_blocks(static_cast<std::size_t>(count) * Lanes, 64), loop_threads}, gpu.stream,
         count, body);
}

template <class I, class T, class Combine, class Term>
__global__ void reduce_kernel(I count, T neutral, Combine combine, Term term, T* of_block) {
  __shared__ T of_thread[loop_threads];
  T own = neutral;
  const std::size_t stride = std::size_t{gridDim.x} * loop_threads;
#pragma unroll 4
  for (std::size_t i = std::size_t{blockIdx.x} * loop_threads + threadIdx.x;
       i < static_cast<std::size_t>(count); i += stride) {
    own = combine(own, static_cast<T>(term(static_cast<I>(i))));
  }
  for (unsigned half = loop_threads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) of_thread[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < half) own = combine(own, of_thread[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) of_block[blockIdx.x] = own;
}

template <class I, class T, class Combine, class Term>
T transform_reduce(I count, Gpu gpu, T neutral, Combine combine, Term term) {
  const unsigned blocks = loop_blocks(count, 16);
  // Parts that fit a mailbox go straight to the host, which is sooner than a copy.
  using Few = std::array<T, pinned_slot_bytes / sizeof(T)>;
  Mailbox<Few, Gpu> few;
  DeviceBuffer<T> many(blocks > std::tuple_size_v<Few> ? blocks : 0, gpu);
  launch(reduce_kernel<I, T, Combine, Term>, {blocks, loop_threads}, gpu.stream, count, neutral,
         combine, term, many.empty() ? few.get()->data() : many.data());
  const std::vector<T> copied = to_host(many, gpu.stream);
  const T* parts = many.empty() ? few.get()->data() : copied.data();
  return std::accumulate(parts, parts + blocks, neutral, combine);
}

}  // namespace tamis::detail
