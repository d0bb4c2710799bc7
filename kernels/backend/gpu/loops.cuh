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

/// For a grid whose threads go round until `items` are done.
inline unsigned loop_blocks(std::size_t items, unsigned threads,
                            std::size_t most_a_multiprocessor) {
  return static_cast<unsigned>(
      std::min(ceil_div(items, threads), most_a_multiprocessor * device_info().multiprocessors));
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
         {loop_blocks(static_cast<std::size_t>(count) * Lanes, loop_threads, 64), loop_threads},
         gpu.stream, count, body);
}

inline constexpr unsigned reduce_threads = 256;

template <class I, class T, class Combine, class Term>
__global__ void reduce_kernel(I count, T neutral, Combine combine, Term term, T* of_block) {
  __shared__ T of_thread[reduce_threads];
  T own = neutral;
  const std::size_t stride = std::size_t{gridDim.x} * reduce_threads;
#pragma unroll 4
  for (std::size_t i = std::size_t{blockIdx.x} * reduce_threads + threadIdx.x;
       i < static_cast<std::size_t>(count); i += stride) {
    own = combine(own, static_cast<T>(term(static_cast<I>(i))));
  }
  for (unsigned half = reduce_threads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) of_thread[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x < half) own = combine(own, of_thread[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) of_block[blockIdx.x] = own;
}

template <class I, class T, class Combine, class Term>
T transform_reduce(I count, Gpu gpu, T neutral, Combine combine, Term term) {
  // The blocks' parts go straight to the host, which is sooner than a copy.
  constexpr unsigned most_parts = pinned_slot_bytes / sizeof(T);
  Mailbox<std::array<T, most_parts>, Gpu> mailbox;
  T* parts = mailbox.get()->data();
  const unsigned blocks = std::min(loop_blocks(count, reduce_threads, 8), most_parts);
  launch(reduce_kernel<I, T, Combine, Term>, {blocks, reduce_threads}, gpu.stream, count, neutral,
         combine, term, parts);
  gpu.stream.synchronize();
  return std::accumulate(parts, parts + blocks, neutral, combine);
}

}  // namespace tamis::detail
