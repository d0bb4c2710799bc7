#include "kernels/spmv/plan/tiles/encode.hpp"

#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/loops.hpp"

namespace tamis::detail {
namespace {

constexpr u32 max_tile_nodes = 2 * TileShape::threads;

struct Encoding {
  NodeGraph graph;
  TileShape shape;
  const u32* nodes;
  const u32* places;
  u16* codes;
  u32* twins;  ///< of each entry that is the earlier node's half of a pair; else `none`
  u16* pairs;  ///< how many each place is part of
  u32* halo_sizes;
  u8* slots_used;

  __device__ u32 first_place() const { return blockIdx.x * shape.nodes; }

  /// Calls `visit(i, node, entry, j)` for the block's tile, with eight threads to a node. i and j
  /// are the row's and the column's places in the tile; j is past them for another tile's.
  template <class Visit>
  __device__ void for_each_entry(Visit visit) const {
    for (u32 i = threadIdx.x / 8; i < shape.nodes; i += blockDim.x / 8) {
      const u32 node = nodes[first_place() + i];
      if (node == none) continue;
      for (u32 entry = graph.pattern.offsets[node] + threadIdx.x % 8;
           entry < graph.pattern.offsets[node + 1]; entry += 8) {
        visit(i, node, entry, places[graph.pattern.columns[entry]] - first_place());
      }
    }
  }
};

/// A whole block sorts `count` keys, a power of two.
__device__ void bitonic_sort(u32* keys, u32 count) {
  for (u32 run = 2; run <= count; run *= 2) {
    for (u32 distance = run / 2; distance > 0; distance /= 2) {
      for (u32 i = threadIdx.x; i < count / 2; i += blockDim.x) {
        const u32 low = 2 * i - (i & (distance - 1));
        const u32 a = keys[low];
        const u32 b = keys[low + distance];
        if ((a > b) == ((low & run) == 0)) {
          keys[low] = b;
          keys[low + distance] = a;
        }
      }
      __syncthreads();
    }
  }
}

// Threads: a block a tile. It collects the halo in a hash set, sorts it, and then gives each entry
// its column's place, and finds its twin.
// Bytes: the columns twice, the values once, and 6 an entry written.
// Weak: a twin takes two binary searches, each step of which waits for L1 or L2.
constexpr u32 column_threads = 512;
__global__ void __launch_bounds__(column_threads) number_columns_kernel(Encoding job) {
  constexpr int set_bits = 13;
  constexpr u32 set_size = 1U << set_bits;
  constexpr u32 halo_room = set_size / 2;
  static_assert(max_halo + column_threads < halo_room);
  __shared__ u32 set[set_size];
  __shared__ u32 halo[halo_room];
  u32& halo_size = halo[halo_room - 1];  // Both arrays take all the static shared memory.
  const Pattern pattern = job.graph.pattern;
  for (u32 i = threadIdx.x; i < set_size; i += column_threads) set[i] = none;
  for (u32 i = threadIdx.x; i < halo_room; i += column_threads)
    halo[i] = i + 1 < halo_room ? none : 0;
  __syncthreads();

  bool overflowed = false;
  job.for_each_entry([&](u32 /*i*/, u32 /*node*/, u32 entry, u32 j) {
    if (j < job.shape.nodes || overflowed) return;
    const u32 column = pattern.columns[entry];
    u32 found = 0;
    for (u32 at = slot_for(column, set_bits);
         (found = atomicCAS(set + at % set_size, none, column)) != column && found != none;)
      ++at;
    if (found == column) return;
    const u32 index = atomicAdd(&halo_size, 1U);
    halo[index] = column;
    overflowed = index >= max_halo;
  });
  __syncthreads();
  const u32 size = halo_size;
  if (threadIdx.x == 0) job.halo_sizes[blockIdx.x] = size;
  if (size > max_halo) return;
  __syncthreads();
  if (threadIdx.x == 0) halo_size = none;
  __syncthreads();
  u32* pairs = set;
  for (u32 i = threadIdx.x; i < job.shape.nodes; i += column_threads) pairs[i] = 0;
  bitonic_sort(halo, 2U << highest_lane(size | 1));

  job.for_each_entry([&](u32 i, u32 node, u32 entry, u32 j) {
    const u32 twin = j > i && j < job.shape.nodes ? job.graph.twin_of(node, entry) : none;
    if (twin != none) {
      atomicAdd(pairs + i, 1U);
      atomicAdd(pairs + j, 1U);
    } else if (j >= job.shape.nodes) {
      const u32 column = pattern.columns[entry];
      j = job.shape.first_halo_code() +
          first_where(0U, size, [&](u32 k) { return halo[k] >= column; });
    }
    job.twins[entry] = twin;
    job.codes[entry] = j == i && pattern.find(node, node) == entry ? u32{TileCodes::not_stored} : j;
  });
  __syncthreads();
  for (u32 i = threadIdx.x; i < job.shape.nodes; i += column_threads)
    job.pairs[job.first_place() + i] = pairs[i];
}

/// A node's slots that are taken, and its pairs that are yet to be dealt.
struct Demand {
  u16 taken;
  u16 open;

  /// Twice the slots that it will need if half of the open pairs take one.
  __device__ int pressure() const { return 2 * taken + open; }
};

/// A warp deals up to 32 of node i's pairs, whose other ends are the lanes' j. Those with the most
/// pressure get their pairs, and take slots of i's, until i's own pressure matches theirs.
__device__ void deal_pairs(const Encoding& job, Demand* demands, u32 i, u32 entry, u32 twin,
                           u32 j) {
  const bool paired = twin != none;
  const u32 pairs = lanes_where(paired);
  if (pairs == 0) return;
  const Demand own = demands[i];
  Demand other = demands[paired ? j : i];
  const bool full = other.taken == job.shape.slots;
  const int key = (full ? 1 << 20 : other.pressure()) * warp_size + lane_id();
  int rank = 0;
  for (u32 rest = pairs; rest != 0; rest &= rest - 1)
    rank += from_lane(key, lowest_lane(rest)) > key ? 1 : 0;

  const int count = __popc(pairs);
  const bool given = paired && own.taken + rank < static_cast<int>(job.shape.slots) &&
                     (full || other.pressure() > own.pressure() + 2 * rank + 1 - count);
  if (given) {
    job.codes[twin] = job.shape.code(TileCode::first_slot + own.taken + rank, i);
    job.codes[entry] = TileCodes::not_stored;
  } else if (paired && !full) {
    job.codes[entry] = job.shape.code(TileCode::first_slot + other.taken++, j);
    job.codes[twin] = TileCodes::not_stored;
  }
  const int taken = __popc(lanes_where(given));
  __syncwarp();
  if (paired) demands[j] = {other.taken, static_cast<u16>(other.open - 1)};
  if (lane_id() == 0)
    demands[i] = {static_cast<u16>(own.taken + taken), static_cast<u16>(own.open - count)};
  __syncwarp();
}

// Threads: a warp a tile, which takes its nodes in turn, a lane an entry.
// Bytes: 6 an entry read, and 4 a pair written.
// Weak: all latency; it is quick only because every tile runs at once.
__global__ void deal_pairs_kernel(Encoding job) {
  __shared__ Demand demands[max_tile_nodes];
  if (job.halo_sizes[blockIdx.x] > max_halo) return;
  const u32 lane = lane_id();
  for (u32 i = lane; i < job.shape.nodes; i += warp_size)
    demands[i] = {0, job.pairs[job.first_place() + i]};
  __syncwarp();
  for (u32 first = 0; first < job.shape.nodes; first += warp_size) {
    const u32 node = job.nodes[job.first_place() + first + lane];
    const u32 own_begin = node != none ? job.graph.pattern.offsets[node] : 0;
    const u32 own_end = node != none ? job.graph.pattern.offsets[node + 1] : 0;
    for (u32 entry = own_begin; entry < own_end; entry += 8) {
      prefetch_to_l2(job.twins + entry);
      prefetch_to_l2(job.codes + entry);
    }
    for (int k = 0; k < warp_size; ++k) {
      const u32 end = from_lane(own_end, k);
      for (u32 begin = from_lane(own_begin, k); begin < end; begin += warp_size) {
        const u32 entry = min(begin + lane, end - 1);
        const u32 twin = job.twins[entry];
        deal_pairs(job, demands, first + k, entry, begin + lane < end ? twin : none,
                   job.codes[entry]);
      }
    }
  }
  for (u32 i = lane; i < job.shape.nodes; i += warp_size)
    job.slots_used[job.first_place() + i] = demands[i].taken;
}

}  // namespace

TileCodes encode_tiles(NodeGraph graph, TileShape shape, const Placement& placement, Gpu gpu) {
  const std::size_t places = placement.nodes.size();
  const auto tiles = static_cast<u32>(places / shape.nodes);
  TileCodes coded;
  coded.codes = {graph.pattern.entries, gpu};
  coded.halo_sizes = {tiles + 1, gpu};
  coded.slots_used = {places, gpu};
  DeviceBuffer<u32> twins(graph.pattern.entries, gpu);
  DeviceBuffer<u16> pairs(places, gpu);
  const Encoding job{graph,
                     shape,
                     placement.nodes.data(),
                     placement.places.data(),
                     coded.codes.data(),
                     twins.data(),
                     pairs.data(),
                     coded.halo_sizes.data(),
                     coded.slots_used.data()};
  launch(number_columns_kernel, {tiles, column_threads}, gpu.stream, job);
  launch(deal_pairs_kernel, {tiles, warp_size}, gpu.stream, job);
  return coded;
}

}  // namespace tamis::detail
