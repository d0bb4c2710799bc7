// The product of slices with several vectors.
//
// Threads: a warp a slice. Each lane loads its entry of a step as for one vector; then `Width`
// lanes take an entry together, a vector each, so that a gather reads whole rows of x.
// Bytes: the matrix once, x and y. Scattered columns fetch a row of x for every entry.
// Weak: three shuffles for each `Width`th of a step, which bind where x comes from L1.
#include "kernels/spmv/plan/slices/several_vectors.hpp"

#include "kernels/spmv/plan/slices/kernel.cuh"
#include "tamis/plan_options.hpp"

namespace tamis::detail {
namespace {

// What a lane keeps: for one vector, the sums of `Width` of the slice's lanes.
template <int Width, class V>
struct SpreadSums {
  V sums[Width]{};

  __device__ static u32 vector() { return lane_id() % Width; }
  __device__ static int slice_lane(int j) { return j * (warp_size / Width) + lane_id() / Width; }

  template <class Code>
  __device__ void accumulate(SliceHead head, const u32* words, StoredValues<V> values, const V* x,
                             u64 x_stride) {
    LaneWalk<1, Code, true, StoredValues<V>> walk(head, words, values);
    const int length = walk.entries_left;
    const u64 stride_bytes = x_stride * sizeof(V);  // Halves the instructions for an address.
    V value;
    V gathered[Width];
    const auto load = [&](int step) {
      value = values.load(walk.value_cursor.advance(lanes_where(step < length)));
      const u32 column = walk.column(walk.codes[0]);
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        const u64 offset = from_lane(column, slice_lane(j)) * stride_bytes;
        gathered[j] = *reinterpret_cast<const V*>(reinterpret_cast<const std::byte*>(x) + offset);
      }
      walk.load_codes(step + 1);
    };
    const auto add = [&](int step) {
      const u32 takers = lanes_where(step < length) >> slice_lane(0);
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        const V spread = from_lane(value, slice_lane(j));
        if (has_lane(takers, j * (warp_size / Width))) sums[j] += spread * gathered[j];
      }
    };

    // The loop turns between a step's loads and its sums, so the compiler can't interleave them.
    const int last = static_cast<int>(head.slice.steps()) - 1;
    walk.load_codes(0);
    load(0);
#pragma unroll 1
    for (int step = 0; step < last; ++step) {
      add(step);
      load(step + 1);
    }
    add(last);
  }

  // Adds the sums of each row's further lanes to that of its first.
  __device__ void join_rows(u32 starts, V (&tile)[warp_size][Width]) {
#pragma unroll
    for (int j = 0; j < Width; ++j) tile[slice_lane(j)][vector()] = sums[j];
    __syncwarp();
#pragma unroll
    for (int j = 0; j < Width; ++j) {
      const int end = has_lane(starts, slice_lane(j)) ? run_end(starts, slice_lane(j)) : 0;
#pragma unroll 1
      for (int lane = slice_lane(j) + 1; lane < end; ++lane) sums[j] += tile[lane][vector()];
    }
  }
};

template <int Width, class V>
__global__ void __launch_bounds__(warp_block_threads, sizeof(V) > sizeof(double) ? 4 : 8)
    several_vectors_kernel(SliceReader<1, StoredValues<V>> reader, u32 count, V alpha,
                           Vectors<const V> x, V beta, Vectors<V> y, SplitRows<V> split) {
  __shared__ V tiles[warp_block_warps][warp_size][Width];
  const u32 index = warp_in_grid();
  if (index >= count) return;
  const SliceHead head = reader.head(index);
  await_previous_kernel();

  SpreadSums<Width, V> spread;
  const bool spare = spread.vector() >= x.count;  // Such a lane repeats vector 0, and drops it.
  const u32 vector = spare ? 0 : spread.vector();
  const u32* words = reader.indices + head.slice.first_word;
  if (head.slice.pages() > 0) {
    spread.template accumulate<u16>(head, words, reader.values, x.data + vector, x.element_stride);
  } else if (head.slice.steps() > 0) {
    spread.template accumulate<u32>(head, words, reader.values, x.data + vector, x.element_stride);
  }
  const u32 starts = lanes_where(head.lane.starts_row());
  if (head.slice.widest_row() > 1) spread.join_rows(starts, tiles[threadIdx.x / warp_size]);

  const Output<V> output{alpha, beta, y.vector(vector)};
  if (head.slice.is_piece()) {
    const Piece piece = split.pieces[head.slice.target];
    V sum = spread.sums[0];
    if (arrives_last<Width>(split, head.slice.target, piece, sum) && lane_id() < Width && !spare) {
      output.store(piece.row * y.element_stride, sum);
    }
    return;
  }
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    const int lane = spread.slice_lane(j);
    const u32 row = head.slice.target + __popc(starts & lanes_below(lane));
    if (has_lane(starts, lane) && !spare) output.store(row * y.element_stride, spread.sums[j]);
  }
}

// A block turns a tile in shared memory, so that both its reads and its writes are contiguous.
// Reads and writes x once, which is all that column-major x costs beyond row-major.
constexpr u32 tile_length = 256;
template <class V>
__global__ void interleave_kernel(Vectors<const V> x, V* rows) {
  __shared__ V tile[tile_length * PlanOptions::max_vectors];
  const u32 first = blockIdx.x * tile_length;
  const u32 length = min(u32{tile_length}, x.length - first);
#pragma unroll
  for (u32 v = 0; v < PlanOptions::max_vectors; ++v) {
    if (v < x.count && threadIdx.x < length) {
      tile[threadIdx.x * x.count + v] = x.vector(v)[first + threadIdx.x];
    }
  }
  __syncthreads();
  for (u32 i = threadIdx.x; i < length * x.count; i += tile_length) {
    rows[u64{first} * x.count + i] = tile[i];
  }
}

// A thread a row of y, which it reads and writes once. Weak: row-major accesses don't coalesce.
template <class V>
__global__ void scale_vectors_kernel(V beta, Vectors<V> y) {
  const u32 row = blockIdx.x * blockDim.x + threadIdx.x;
  for (u32 v = 0; v < y.count && row < y.length; ++v) {
    V& element = y.vector(v)[row * y.element_stride];
    element = beta == V{} ? V{} : beta * element;
  }
}

template <class V>
auto kernel_for(u32 vectors) {
  if (vectors <= 2) return several_vectors_kernel<2, V>;
  return vectors <= 4 ? several_vectors_kernel<4, V> : several_vectors_kernel<8, V>;
}

}  // namespace

template <class V>
void SeveralVectors<V>::prepare() {
  for (const u32 vectors : {2, 4, 8}) prepare_kernel(kernel_for<V>(vectors));
  prepare_kernel(interleave_kernel<V>);
  prepare_kernel(scale_vectors_kernel<V>);
}

template <class V>
Vectors<const V> SeveralVectors<V>::interleave(Vectors<const V> x, V* memory, Stream stream) {
  launch(interleave_kernel<V>, {ceil_div(x.length, tile_length), tile_length}, stream, x, memory);
  return {memory, x.length, x.count, x.count, 1};
}

template <class V>
void SeveralVectors<V>::scale(V beta, Vectors<V> y, Stream stream) {
  launch(scale_vectors_kernel<V>, {ceil_div(y.length, tile_length), tile_length}, stream, beta, y);
}

template <class V>
void SeveralVectors<V>::multiply(const Region<V>& region, V alpha, Vectors<const V> x, V beta,
                                 Vectors<V> y, Scratch<V> scratch, Stream stream) {
  const auto& layout = std::get<SliceLayout>(region.layout);
  const StoredValues<V> values{reinterpret_cast<const V*>(region.values.codes.data())};
  y.data += region.first_row * y.element_stride;
  Launch shape = a_warp_each(layout.count());
  shape.early = region.starts_early;
  launch(kernel_for<V>(x.count), shape, stream, read_slices<1>(layout, values), layout.count(),
         alpha, x, beta, y,
         SplitRows<V>{layout.pieces.data(), scratch.piece_sums, scratch.arrivals});
}

#define TAMIS_INSTANTIATE(V) template struct SeveralVectors<V>;
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
