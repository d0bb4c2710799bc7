// The GPU's side of `invert_with_springs`, in coarsest.cpp. One block holds the whole matrix in its
// registers: a warp has every 16th row, and a lane every 32nd column. For each pivot, its row and
// column pass through shared memory, and the first warp does what isn't parallel.
//
// Moves the matrix once. It is bound by four barriers a pivot, and complex values spill.
#pragma once

#include "kernels/preconditioners/multigrid/hierarchy.hpp"
#include "kernels/sparse/reduce_rows.cuh"

namespace tamis::detail::amg {

inline constexpr u32 invert_warps = 16;
inline constexpr u32 invert_threads = invert_warps * warp_size;
inline constexpr u32 padded_rows = (most_coarsest_rows + warp_size - 1) / warp_size * warp_size;

/// A diagonal entry's rough size, and below that its row. The sum of two is the better pivot, and 0
/// is none.
struct PivotRank {
  u32 key;

  __device__ static PivotRank of(double size, u32 row) {
    const auto rough = static_cast<float>(size);
    u32 bits = 0;
    std::memcpy(&bits, &rough, sizeof bits);
    return {(bits | 255) - row};
  }
  __device__ u32 row() const { return 255 - key % 256; }
  friend __device__ PivotRank operator+(PivotRank a, PivotRank b) { return {max(a.key, b.key)}; }
};
static_assert(padded_rows < 255);

template <class W>
__global__ void __launch_bounds__(invert_threads)
    invert_kernel(W* matrix, const double* noise, u32 size) {
  __shared__ W pivot_row[padded_rows];
  __shared__ W pivot_column[padded_rows];
  __shared__ PivotRank ranks[padded_rows];
  __shared__ double noise_of_done[padded_rows];
  __shared__ u32 pivot;
  const u32 warp = threadIdx.x / warp_size;
  const u32 lane = lane_id();
  W own[padded_rows / invert_warps][padded_rows / warp_size]{};
  const auto for_each_own = [&](auto visit) {
#pragma unroll
    for (u32 i = 0; i < padded_rows / invert_warps; ++i) {
      if (i * invert_warps >= size) break;
#pragma unroll
      for (u32 j = 0; j < padded_rows / warp_size; ++j) {
        visit(own[i][j], i * invert_warps + warp, j * warp_size + lane);
      }
    }
  };
  for_each_own([&](W& value, u32 row, u32 column) {
    value = row < size && column < size ? matrix[row * size + column] : W{};
  });
  if (threadIdx.x < padded_rows) {
    ranks[threadIdx.x] = {threadIdx.x < size ? 1U : 0U};
    noise_of_done[threadIdx.x] = 0;
    pivot_column[threadIdx.x] = W{};
  }
  __syncthreads();

  for (u32 step = 0; step < size; ++step) {
    if (lane % invert_warps == warp) {
#pragma unroll
      for (u32 j = 0; j < padded_rows / warp_size; ++j) {
        static_assert(warp_size == 2 * invert_warps);
        const u32 row = j * warp_size + lane;
        if (ranks[row].key == 0) continue;
        const W upper = own[2 * j][j];
        const W lower = own[2 * j + 1][j];
        ranks[row] = PivotRank::of(magnitude(lane == warp ? upper : lower), row);
      }
    }
    __syncthreads();
    if (warp == 0) {
      PivotRank best{};
      for (u32 i = 0; i < padded_rows; i += warp_size) best = best + ranks[i + lane];
      best = sum_over_lanes(best, warp_size);
      if (lane == 0) pivot = best.row();
    }
    __syncthreads();
    const u32 k = pivot;
    if (warp == k % invert_warps) {
      for_each_own([&](W value, u32 row, u32 column) {
        if (row == k) pivot_row[column] = value;
      });
    }
    for_each_own([&](W& value, u32 row, u32 column) {
      if (column == k) pivot_column[row] = value;
      value = row == k || column == k ? W{} : value;
    });
    __syncthreads();
    if (warp == 0) {
      const W diagonal = pivot_row[k];
      const W inverse = reciprocal(diagonal);
      const double own_noise = noise[k];
      double doubt = 0;
      for (u32 i = 0; i < padded_rows; i += warp_size) {
        doubt += squared(pivot_column[i + lane]) * noise_of_done[i + lane];
      }
      doubt = own_noise + sum_over_lanes(doubt, warp_size);
      const W factor = magnitude(diagonal) > doubt ? inverse : as<W>(1.0);
      __syncwarp();
      for (u32 j = lane; j < padded_rows; j += warp_size) {
        pivot_row[j] = j == k ? factor : factor * pivot_row[j];
      }
      if (lane == 0) {
        pivot_column[k] = as<W>(-1.0);  // so that the pivot's cleared row becomes `pivot_row`
        noise_of_done[k] = own_noise;
        ranks[k] = {};
      }
    }
    __syncthreads();
    for_each_own([&](W& value, u32 row, u32 column) {
      value = value - pivot_column[row] * pivot_row[column];
    });
  }
  for_each_own([&](W value, u32 row, u32 column) {
    if (row < size && column < size) matrix[row * size + column] = value;
  });
}

template <class W>
void invert_with_springs(W* a, const double* noise, u32 size, Gpu gpu) {
  launch(invert_kernel<W>, {1, invert_threads}, gpu.stream, a, noise, size);
}

}  // namespace tamis::detail::amg
