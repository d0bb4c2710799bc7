// The values of a product of block matrices on the GPU. A warp takes a *window* of 16 consecutive
// blocks in one node of C, and sums them in shared memory.
//
// For 32 blocks of A at a time, each lane first finds where one node of B falls in the window. The
// warp then goes through those blocks of A together. Each lane multiplies by one column of a block
// of B, and adds to its place.
//
// Moves C once, A once for each window, and B from cache. It is bound by the work for each block,
// and weak on very long nodes of C, whose windows each look through all of A's row.
#pragma once

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/blocks.hpp"
#include "kernels/sparse/product/gpu_terms.cuh"

namespace tamis::detail {

inline constexpr u32 place_bits = 4;
inline constexpr u32 widest_window = 1 << place_bits;

/// The blocks of a node of B that fall in a window.
template <class VB>
struct alignas(16) WindowPart {
  VB* values;  ///< where their first row starts
  u32 stride;  ///< from row to row
  u32 blocks;
};

/// `window` has `length` columns of the pattern. `places` gets each block's place among those.
template <class VB, class Inner, class Width>
__device__ WindowPart<VB> part_in_window(BlockCsr<VB, u32, Inner, Width> b, u32 node,
                                         const u32* window, u32 length, u64& places) {
  const u32 first = b.pattern.offsets[node];
  const u32 end = b.pattern.offsets[node + 1];
  const u32 least = window[0];
  const u32 most = window[length - 1];
  u32 before = 0;
  u32 within = 0;
#pragma unroll 1
  for (u32 base = first; base < end; base += 4) {
    u32 own[4];
#pragma unroll
    for (u32 k = 0; k < 4; ++k) own[k] = base + k < end ? b.pattern.columns[base + k] : ~u32{0};
#pragma unroll
    for (const u32 column : own) {
      before += column < least ? 1 : 0;
      if (column < least || column > most) continue;
      u32 place = 0;
#pragma unroll
      for (u32 half = widest_window / 2; half > 0; half /= 2) {
        place += window[place + half] <= column ? half : 0;
      }
      places |= u64{place} << place_bits * within++;
    }
    if (own[3] >= most) break;
  }
  return {b.row_values(first, end - first, 0) + before * b.width, (end - first) * b.width, within};
}

/// A warp's shared memory.
template <class VB, class V, class Height, class Inner, class Width>
struct WindowScratch {
  static constexpr u32 heights = bound_of<Height>;
  static constexpr u32 inners = bound_of<Inner>;
  /// The blocks of A that are here at a time. It is even, and each lane loads one column.
  static constexpr u32 staged = warp_size / inners / 2 * 2;
  static constexpr u32 window = is_fixed<Width> ? widest_window : 32 / sizeof(V);
  struct alignas(16) Left {
    V by_column[inners][heights];
  };

  WindowPart<VB> parts[warp_size + 1];
  u64 places[warp_size];
  Left lefts[staged];
  Two<V> pairs[heights / 2][window * bound_of<Width>];
  V odd_row[heights % 2 * window * bound_of<Width> + 2];
  u32 columns[widest_window];

  /// Two rows lie together, so that one instruction moves both.
  __device__ V& sum(u32 r, u32 column) {
    return r < heights / 2 * 2 ? pairs[r / 2][column].of[r % 2] : odd_row[column];
  }
};

/// Adds the terms of `count` blocks of A, which are staged, and whose parts start at `first`.
template <class VB, class V, class Height, class Inner, class Width>
__device__ void add_staged(WindowScratch<VB, V, Height, Inner, Width>& scratch, u32 first,
                           u32 count, Height height, Inner inner, Width width) {
  using Right = std::remove_const_t<VB>;
  constexpr u32 in_flight = 2;
  constexpr u32 lanes_a_block = bound_of<Width> <= 4 ? 4 : bound_of<Width>;
  constexpr u32 blocks_a_step = warp_size / lanes_a_block;
  const u32 k = lane_id() % lanes_a_block;
  const bool has_column = k < width && static_cast<u32>(lane_id()) < blocks_a_step * lanes_a_block;
  const u32 own_block = has_column ? lane_id() / lanes_a_block : widest_window;
  const auto fetch = [&](Right* right, WindowPart<VB> part, u32 block) {
    if (block >= part.blocks) return;
    unrolled(inner, [&](u32 m) { right[m] = part.values[m * part.stride + block * width + k]; });
  };
#pragma unroll 1
  for (u32 j = 0; j < count; j += in_flight) {
    WindowPart<VB> parts[in_flight];
    Right rights[in_flight][bound_of<Inner>];
#pragma unroll
    for (u32 q = 0; q < in_flight; ++q) {
      parts[q] = scratch.parts[first + j + q];
      fetch(rights[q], parts[q], own_block);
    }
#pragma unroll
    for (u32 q = 0; q < in_flight; ++q) {
#pragma unroll 1
      for (u32 block = own_block; block < parts[q].blocks; block += blocks_a_step) {
        const u32 place = (scratch.places[first + j + q] >> block * place_bits) % widest_window;
        V sums[bound_of<Height>];
        unrolled(height, [&](u32 r) { sums[r] = scratch.sum(r, place * width + k); });
        unrolled(inner, [&](u32 m) {
          const V* const left = scratch.lefts[j + q].by_column[m];
          unrolled(height, [&](u32 r) { sums[r] += left[r] * as<V>(rights[q][m]); });
        });
        fetch(rights[q], parts[q], block + blocks_a_step);
        unrolled(height, [&](u32 r) { scratch.sum(r, place * width + k) = sums[r]; });
      }
      __syncwarp();
    }
  }
}

/// The blocks of threads that a multiprocessor should have registers for.
template <class Height, class Inner>
TAMIS_HOST_DEVICE constexpr int resident_window_blocks() {
#if __CUDA_ARCH__ >= 800
  if (is_fixed<Height>) return bound_of<Height> < 6 ? 10 : bound_of<Inner> < 6 ? 6 : 5;
#endif
  return 1;
}

/// A node's windows have `window` blocks, and are shared among `warps_a_node`.
template <class VA, class VB, class V, class Height, class Inner, class Width>
__global__ void __launch_bounds__(product_threads, (resident_window_blocks<Height, Inner>()))
    block_values_kernel(BlockCsr<VA, u32, Height, Inner> a, BlockCsr<VB, u32, Inner, Width> b,
                        BlockCsr<V, u32, Height, Width> c, Wanted wanted, u32 window,
                        u32 warps_a_node) {
  using Scratch = WindowScratch<VB, V, Height, Inner, Width>;
  __shared__ Scratch of_warps[product_warps];
  Scratch& scratch = of_warps[threadIdx.x / warp_size];
  const std::size_t warp = LaneGroup{warp_size}.in_grid();
  if (warp >= std::size_t{c.pattern.rows} * warps_a_node) return;
  const u32 node = warps_a_node == 1 ? warp : static_cast<u32>(warp) / warps_a_node;
  const u32 turn = static_cast<u32>(warp) - node * warps_a_node;
  const u32 lane = lane_id();
  const EntryRun<u32> of_a{a.pattern.offsets[node], a.pattern.length(node)};
  const EntryRun<u32> of_c{c.pattern.offsets[node], c.pattern.length(node)};
  const u32 skipped = first_wanted(c.pattern, node, wanted) - of_c.first;
  if (lane == 0) scratch.parts[warp_size] = {};

  for (u32 start = skipped + turn * window; start < of_c.length; start += warps_a_node * window) {
    const u32 length = min(window, of_c.length - start);
    __syncwarp();
    if (lane < widest_window) {
      scratch.columns[lane] =
          lane < length ? c.pattern.columns[of_c.first + start + lane] : ~u32{0};
    }
    for (u32 t = lane; t < length * c.width; t += warp_size) {
      unrolled(c.height, [&](u32 r) { scratch.sum(r, t) = V{}; });
    }
    for (u32 base = 0; base < of_a.length; base += warp_size) {
      const u32 middle = a.pattern.columns[of_a.first + min(base + lane, of_a.length - 1)];
      __syncwarp();
      WindowPart<VB> own{};
      u64 places = 0;
      if (base + lane < of_a.length)
        own = part_in_window(b, middle, scratch.columns, length, places);
      scratch.parts[lane] = own;
      scratch.places[lane] = places;
      const auto meeting = static_cast<int>(__ballot_sync(all_lanes, own.blocks != 0));
      const u32 last = warp_size - __clz(meeting);
      for (u32 first = __ffs(meeting) - 1; first < last; first += Scratch::staged) {
        const u32 count = min(u32{Scratch::staged}, last - first);
        if (lane < count * a.width) {
          V* const left = scratch.lefts[lane / a.width].by_column[lane % a.width];
          unrolled(a.height, [&](u32 r) {
            const VA* const row = a.row_values(of_a.first, of_a.length, r);
            left[r] = as<V>(row[(base + first) * a.width + lane]);
          });
        }
        __syncwarp();
        add_staged(scratch, first, count, c.height, a.width, c.width);
      }
    }
    for (u32 t = lane; t < length * c.width; t += warp_size) {
      unrolled(c.height, [&](u32 r) {
        c.row_values(of_c.first, of_c.length, r)[start * c.width + t] = scratch.sum(r, t);
      });
    }
  }
}

template <class VA, class VB, class V, class Height, class Inner, class Width>
  requires(!BlockCsr<V, u32, Height, Width>::is_scalar)
void product_values(BlockCsr<VA, u32, Height, Inner> a, BlockCsr<VB, u32, Inner, Width> b,
                    BlockCsr<V, u32, Height, Width> c, Gpu gpu, Wanted wanted = Wanted::all) {
  if (c.size() == 0) return;
  // A small matrix gets narrower windows, each with its own warp, so as to fill the device.
  constexpr u32 enough_warps = 2048;
  constexpr u32 narrowest = 4;
  const u32 nodes = c.pattern.rows;
  const u32 mean = ceil_div(c.pattern.entries, nodes);
  const u32 warps_a_node = std::min(ceil_div(enough_warps, nodes), mean);
  const u32 window = std::min(WindowScratch<VB, V, Height, Inner, Width>::window,
                              std::max(narrowest, ceil_div(2 * mean, warps_a_node)));
  launch(block_values_kernel<VA, VB, V, Height, Inner, Width>,
         {LaneGroup{warp_size}.blocks_for(std::size_t{nodes} * warps_a_node), product_threads},
         gpu.stream, a, b, c, wanted, window, warps_a_node);
}

}  // namespace tamis::detail
