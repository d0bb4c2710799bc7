// The product of slices with several vectors.
//
// Threads: a warp a slice. Each lane loads its entry of a step as for one vector; then `Width`
// lanes take an entry together, each for one vector or for 16 bytes of them, so that a gather reads
// up to a whole line of x.
// Bytes: the matrix once, x and y. Scattered columns fetch a row of x from L2 for every entry.
// Weak: two or three shuffles for each `Width`th of a step, which bind where x comes from L1.
#include "kernels/spmv/plan/slices/several_vectors.hpp"

#include "kernels/backend/packet.hpp"
#include "kernels/spmv/plan/slices/bundle.cuh"
#include "kernels/spmv/plan/slices/kernel.cuh"
#include "kernels/spmv/plan/slices/whole_rows.cuh"

namespace tamis::detail {
namespace {

/// The values of a plan that was made for one vector, in any coding. A branch for each entry costs
/// little beside that entry's many vectors.
template <class V>
struct CodedValues {
  using Value = V;
  using Code = V;
  AnyValues<V> any;
  const V* of_row;          ///< if the coding is by row; a lane makes its row's the constant
  const V* column_factors;  ///< if there are any, they are the values
  const V* diagonal;        ///< if the slices leave it out
  u32 first_row;
  u32 codes = 0;  ///< stands in for a pointer to them

  __device__ V at(u32 position, u32 column) const {
    return column_factors != nullptr ? column_factors[column] : any.load(position);
  }
};

// What a lane keeps: for its vectors, the sums of `Width` of the slice's lanes.
template <int Width, int Count, class V>
struct SpreadSums {
  using Own = Bundle<V, Count>;
  Own sums[Width]{};

  __device__ static u32 first_vector() { return lane_id() % Width * Count; }
  __device__ static int slice_lane(int j) { return j * (warp_size / Width) + lane_id() / Width; }

  template <class Code, class Values>
  __device__ void accumulate(SliceHead head, const u32* words, Values values, Strided<Own> x) {
    LaneWalk<1, Code, true, Values> walk(head, words, values);
    const int length = walk.entries_left;
    V value;
    Own gathered[Width];
    u32 takers = 0;
    const auto takes = [&](int j) { return has_lane(takers, j * (warp_size / Width)); };
    const auto load = [&](int step) {
      takers = lanes_where(step < length);
      const auto position = walk.value_cursor.advance(takers);
      if constexpr (is_stored<Values>) value = values.load(position);
      takers >>= slice_lane(0);
      const u32 column = walk.column(walk.codes[0]);
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        const u32 spread = from_lane(column, slice_lane(j));
        if (Count == 1 || takes(j)) gathered[j] = x[spread];
      }
      walk.load_codes(step + 1);
      // Last, since a dictionary's look-up waits for its code.
      if constexpr (!is_stored<Values>) value = step < length ? values.at(position, column) : V{};
    };
    const auto add = [&] {
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        const V spread = from_lane(value, slice_lane(j));
#pragma unroll
        for (int k = 0; k < Count; ++k) {
          if (takes(j)) sums[j].of[k] += spread * gathered[j].of[k];
        }
      }
    };

    // The loop turns between a step's loads and its sums, so the compiler can't interleave them.
    walk.load_codes(0);
    load(0);
#pragma unroll 1
    for (int step = 1; step < static_cast<int>(head.slice.steps()); ++step) {
      add();
      load(step);
    }
    add();
  }

  // Adds the sums of each row's further lanes to that of its first, by doubling the distance.
  __device__ void join_rows(u32 starts, u32 widest_row) {
    constexpr int groups = warp_size / Width;
    int lanes_left[Width];
#pragma unroll
    for (int j = 0; j < Width; ++j) lanes_left[j] = run_end(starts, slice_lane(j)) - slice_lane(j);
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
      if (distance >= static_cast<int>(widest_row)) break;
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        Own above = sums[min(j + distance / groups, Width - 1)];
        if (distance < groups) {
          // The first groups hand their next sums round to the last.
          if (lane_id() / Width < distance) above = sums[min(j + 1, Width - 1)];
#pragma unroll
          for (V& value : above.of) value = from_lane(value, lane_id() + distance * Width);
        }
        if (distance < lanes_left[j]) sums[j] += above;
      }
    }
  }
};

/// With many vectors few warps are resident, and each would wait for memory at every step.
template <class V>
__device__ void prefetch_entries(const SliceReader<1, StoredValues<V>>& reader, Slice slice) {
  const u32 step = lane_id();
  if (step >= slice.steps()) return;
  const V* values = reader.values.codes + (slice.first_value + step * warp_size);
  for (u32 i = 0; i < warp_size; i += 128 / sizeof(V)) prefetch_to_l2(values + i);
  prefetch_to_l2(reader.indices +
                 (slice.first_word + step * (slice.pages() > 0 ? warp_size / 2 : warp_size)));
}

constexpr u32 vector_block_warps = 2;

/// As many blocks as leave the sums and the gathers their registers.
template <int Bytes, class V>
constexpr int vector_blocks = Bytes <= 64                ? 16
                              : std::is_same_v<V, float> ? 10
                                                         : 8;

template <int Width, int Count, class Values, class V = Values::Value>
__global__ void __launch_bounds__(vector_block_warps* warp_size,
                                  vector_blocks<sizeof(V) * Width * Count, V>)
    several_vectors_kernel(SliceReader<1, Values> reader, u32 count, V alpha, Vectors<const V> x,
                           V beta, Vectors<V> y, SplitRows<V> split) {
  using Spread = SpreadSums<Width, Count, V>;
  using Own = Spread::Own;
  const u32 index = warp_in_grid();
  if (index >= count) return;
  const SliceHead head = reader.head(index);
  if constexpr (is_stored<Values>) {
    if (Width * sizeof(Own) > 64) prefetch_entries(reader, head.slice);
  } else if (reader.values.of_row != nullptr) {
    reader.values.any.coding = ValueCoding::constant;
    reader.values.any.constant = reader.values.of_row[row_of_lane(head, split.pieces)];
  }
  await_previous_kernel();

  Spread spread;
  const bool spare =
      spread.first_vector() >= x.count;  // Such a lane repeats the first, and drops it.
  const u32 vector = spare ? 0 : spread.first_vector();
  const Strided<Own> own_x{reinterpret_cast<const Own*>(x.data + vector),
                           static_cast<u32>(x.element_stride * sizeof(V))};
  const u32* words = reader.indices + head.slice.first_word;
  if (head.slice.pages() > 0) {
    spread.template accumulate<u16>(head, words, reader.values, own_x);
  } else if (head.slice.steps() > 0) {
    spread.template accumulate<u32>(head, words, reader.values, own_x);
  }
  const u32 starts = lanes_where(head.lane.starts_row());
  if (head.slice.widest_row() > 1) spread.join_rows(starts, head.slice.widest_row());
  const auto store = [&](Own sum, u32 row) {
    if constexpr (!is_stored<Values>) {
      if (const V* diagonal = reader.values.diagonal) {
        const Own of_row = own_x[reader.values.first_row + row];
#pragma unroll
        for (int k = 0; k < Count; ++k) sum.of[k] += diagonal[row] * of_row.of[k];
      }
    }
    store_bundle(sum, alpha, beta, y, row, vector);
  };

  if (head.slice.is_piece()) {
    const Piece piece = split.pieces[head.slice.target];
    const SplitRows<Own> bundles{split.pieces, reinterpret_cast<Own*>(split.sums), split.arrivals};
    Own sum = spread.sums[0];
    if (arrives_last<Width>(bundles, head.slice.target, piece, sum) && lane_id() < Width &&
        !spare) {
      store(sum, piece.row);
    }
    return;
  }
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    const int lane = spread.slice_lane(j);
    const u32 row = head.slice.target + __popc(starts & lanes_below(lane));
    if (has_lane(starts, lane) && !spare) store(spread.sums[j], row);
  }
}

// A block turns a tile in shared memory, so that both its reads and its writes are contiguous.
// Reads and writes x once, which is all that column-major x costs beyond row-major.
constexpr u32 tile_length = 256;
template <class V>
__global__ void interleave_kernel(Vectors<const V> x, V* rows) {
  __shared__ V tile[tile_length * (SeveralVectors<V>::most + 1)];
  const u32 first = blockIdx.x * tile_length;
  const u32 length = min(u32{tile_length}, x.length - first);
  const u32 pitch = x.count | 1;  // Odd, so that a column's elements are in different banks.
#pragma unroll 8
  for (u32 v = 0; v < x.count && threadIdx.x < length; ++v)
    tile[threadIdx.x * pitch + v] = x.vector(v)[first + threadIdx.x];
  __syncthreads();
  for (u32 i = threadIdx.x; i < length * x.count; i += tile_length) {
    rows[u64{first} * x.count + i] = tile[i / x.count * pitch + i % x.count];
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

template <int Count, class V>
auto kernel_for(u32 vectors) {
  if (vectors <= 2 * Count) return several_vectors_kernel<2, Count, StoredValues<V>>;
  return vectors <= 4 * Count ? several_vectors_kernel<4, Count, StoredValues<V>>
                              : several_vectors_kernel<8, Count, StoredValues<V>>;
}

template <class V>
auto kernel_for_coded_values(bool takes_packets) {
  return takes_packets ? several_vectors_kernel<8, packet_values<V>, CodedValues<V>>
                       : several_vectors_kernel<8, 1, CodedValues<V>>;
}

template <class V>
bool has_whole_packets(Vectors<const V> x) {
  return x.count > 2 && x.count % packet_values<V> == 0 &&
         x.element_stride % packet_values<V> == 0 && misalignment(x.data) == 0;
}

}  // namespace

template <class V>
void SeveralVectors<V>::prepare() {
  for (const u32 lanes : {2, 4, 8}) {
    prepare_kernel(kernel_for<1, V>(lanes));
    prepare_kernel(kernel_for<packet_values<V>, V>(lanes * packet_values<V>));
  }
  if constexpr (std::is_floating_point_v<V>) {
    for (const bool packets : {false, true}) prepare_kernel(kernel_for_coded_values<V>(packets));
  }
  prepare_kernel(whole_rows_kernel<V>);
  prepare_kernel(interleave_kernel<V>);
  prepare_kernel(scale_vectors_kernel<V>);
}

template <class V>
u32 SeveralVectors<V>::next_pass(Vectors<const V> x, bool has_short_slices) {
  const bool fills_warp = x.count >= most_for_short_slices && x.element_stride % 2 == 0 &&
                          misalignment(x.data, std::min<u32>(2 * sizeof(V), packet_bytes)) == 0;
  if (has_short_slices && fills_warp) return most_for_short_slices;
  constexpr u32 lanes = PlanOptions::max_vectors;
  const u32 left = x.count;
  x.count = std::min(left - left % packet_values<V>, most);
  return left > lanes && has_whole_packets(x) ? x.count : std::min(left, lanes);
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
void SeveralVectors<V>::multiply(const Region<V>& region, const V* column_factors, V alpha,
                                 Vectors<const V> x, V beta, Vectors<V> y, Scratch<V> scratch,
                                 Stream stream) {
  const auto& layout = std::get<SliceLayout>(region.layout);
  const PackedValues<V>& packed = region.values;
  y.data += region.first_row * y.element_stride;
  const auto use = [&](auto kernel, auto values, u32 block_warps) {
    Launch shape{ceil_div(layout.count(), block_warps), block_warps * warp_size};
    shape.early = region.starts_early;
    launch(kernel, shape, stream, read_slices<1>(layout, values), layout.count(), alpha, x, beta, y,
           SplitRows<V>{layout.pieces.data(), scratch.piece_sums, scratch.arrivals});
  };
  if constexpr (std::is_floating_point_v<V>) {
    if (!has_plain_values(region)) {
      const V* of_row = packed.coding == ValueCoding::by_row ? packed.dictionary.data() : nullptr;
      return use(kernel_for_coded_values<V>(x.count > PlanOptions::max_vectors),
                 CodedValues<V>{AnyValues<V>::of(packed), of_row, column_factors, region.diagonal,
                                region.first_row},
                 vector_block_warps);
    }
  }
  const StoredValues<V> values{reinterpret_cast<const V*>(packed.codes.data())};
  if (x.count > most) return use(whole_rows_kernel<V>, values, listing_warps<V>);
  use(has_whole_packets(x) ? kernel_for<packet_values<V>, V>(x.count) : kernel_for<1, V>(x.count),
      values, vector_block_warps);
}

#define TAMIS_INSTANTIATE(V) template struct SeveralVectors<V>;
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
