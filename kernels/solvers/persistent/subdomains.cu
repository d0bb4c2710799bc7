// Threads: a block a subdomain, and a warp a slice. The block marks its halo in a bitmap of all
// rows, where a row's rank is its place in the halo.
// Bytes: the slices' columns twice, and 2 an entry written.
// Weak: the bitmap is as long as the whole matrix, in every block.
#include "kernels/solvers/persistent/subdomains.hpp"

#include <algorithm>

#include "kernels/backend/gpu/block_scan.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/spmv/plan/slices/kernel.cuh"

namespace tamis::detail::persistent {
namespace {

constexpr u32 halo_threads = 512;

/// Reads where the slices have their entries, and none of their values.
struct SlicePattern {
  SliceReader<short_lane_entries, ConstantValues<float>> reader;
  const Piece* pieces;
  u32 slices;
  u32 rows;

  /// A split row's pieces stay in one block.
  __device__ u32 first_slice_of(u32 block) const {
    const u32 even = u64{slices} * block / gridDim.x;
    if (even == slices || !reader.slices[even].is_piece()) return even;
    const u32 piece = reader.slices[even].target;
    return even - (piece - pieces[piece].first);
  }
  __device__ u32 first_row_of(u32 index) const {
    if (index == slices) return rows;
    const Slice slice = reader.slices[index];
    return slice.is_piece() ? pieces[slice.target].row : slice.target;
  }

  /// Calls `use(lane in the matrix, its length, its columns)` in each lane of the block's slices.
  template <class Use>
  __device__ void for_each_lane(const Subdomain& own, Use use) const {
    for (u32 k = warp_in_block(); k < own.slices; k += halo_threads / warp_size) {
      const SliceHead head = reader.head(own.first_slice + k);
      u32 columns[short_lane_entries]{};
      if (head.slice.steps() > 0) {
        reader.with_walk(head, [&](auto walk, int) {
          walk.load_codes(0);
#pragma unroll
          for (u32 i = 0; i < short_lane_entries; ++i) columns[i] = walk.column(walk.codes[i]);
        });
      }
      use((own.first_slice + k) * warp_size + lane_id(), head.lane.length(), columns);
    }
  }
};

struct RankedWord {
  u32 bits;
  u32 bits_before;
};

__global__ void __launch_bounds__(halo_threads)
    find_halos_kernel(SlicePattern pattern, Subdomain* subdomains, LocalColumns* local_columns,
                      u32* halos, u32 halo_room) {
  Subdomain own{};
  own.first_slice = pattern.first_slice_of(blockIdx.x);
  own.slices = pattern.first_slice_of(blockIdx.x + 1) - own.first_slice;
  own.first_row = pattern.first_row_of(own.first_slice);
  own.rows = pattern.first_row_of(own.first_slice + own.slices) - own.first_row;

  RankedWord* const bitmap = dynamic_shared<RankedWord>();
  const u32 words = ceil_div(pattern.rows, 32);
  for (u32 i = threadIdx.x; i < words; i += halo_threads) bitmap[i] = {};
  __syncthreads();
  pattern.for_each_lane(own, [&](u32, u32 length, const u32* columns) {
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i) {
      if (i < length && columns[i] - own.first_row >= own.rows)
        atomicOr(&bitmap[columns[i] / 32].bits, 1U << columns[i] % 32);
    }
  });
  __syncthreads();

  const u32 words_each = ceil_div(words, halo_threads);
  const u32 begin = min(threadIdx.x * words_each, words);
  const u32 end = min(begin + words_each, words);
  u32 marked = 0;
  for (u32 i = begin; i < end; ++i) marked += __popc(bitmap[i].bits);
  auto [rank, total] = block_prefix_sum<halo_threads>(marked);
  own.halo_rows = total;
  if (threadIdx.x == 0) subdomains[blockIdx.x] = own;
  if (total > halo_room) return;
  for (u32 i = begin; i < end; ++i) {
    bitmap[i].bits_before = rank;
    for (u32 bits = bitmap[i].bits; bits != 0; bits &= bits - 1)
      halos[blockIdx.x * halo_room + rank++] = i * 32 + lowest_lane(bits);
  }
  __syncthreads();

  pattern.for_each_lane(own, [&](u32 lane, u32 length, const u32* columns) {
    LocalColumns local{};
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i) {
      if (i >= length) continue;
      const RankedWord word = bitmap[columns[i] / 32];
      const u32 in_halo = word.bits_before + __popc(word.bits & ((1U << columns[i] % 32) - 1));
      const u32 among_own = columns[i] - own.first_row;
      local.of_step[i] = among_own < own.rows ? among_own : own.halo_begin() + in_halo;
    }
    local_columns[lane] = local;
  });
}

u32 blocks_for(u32 slices, u32 rows, Budget budget) {
  // One block takes this many in the time that several need to hear from one another.
  constexpr u32 most_for_one_block = 20;
  constexpr u32 slices_a_block = 6;
  if (slices <= most_for_one_block && budget.need(slices, rows + 1) <= budget.bytes) return 1;
  return std::min({ceil_div(slices, slices_a_block), most_blocks,
                   static_cast<u32>(device_info().multiprocessors)});
}

}  // namespace

std::optional<Subdomains> find_subdomains(const SliceLayout& layout, u32 rows, Budget budget,
                                          Gpu gpu) {
  if (layout.lane_entries > short_lane_entries || !layout.in_row_order) return std::nullopt;
  const u32 blocks = blocks_for(layout.count(), rows, budget);
  const std::size_t bitmap_bytes = ceil_div(rows, 32) * sizeof(RankedWord);
  if (budget.need(layout.count(), rows) > blocks * budget.bytes || bitmap_bytes > budget.bytes)
    return std::nullopt;

  Subdomains found;
  found.halo_room = std::min<std::size_t>(rows, budget.bytes / budget.element_bytes);
  found.of_block = {blocks, gpu};
  found.columns = {std::size_t{layout.count()} * warp_size, gpu};
  found.halos = {std::size_t{blocks} * found.halo_room, gpu};
  prepare_once<find_halos_kernel>(device_info().shared_bytes_per_block -
                                  halo_threads / warp_size * sizeof(u32));
  const SlicePattern pattern{read_slices<short_lane_entries>(layout, ConstantValues<float>{}),
                             layout.pieces.data(), layout.count(), rows};
  launch(find_halos_kernel, {blocks, halo_threads, bitmap_bytes}, gpu.stream, pattern,
         found.of_block.data(), found.columns.data(), found.halos.data(), found.halo_room);
  for (const Subdomain& each : to_host(found.of_block, gpu.stream)) {
    found.most_slices = std::max(found.most_slices, each.slices);
    found.most_elements = std::max(found.most_elements, each.elements());
  }
  if (budget.need(found.most_slices, found.most_elements) > budget.bytes) return std::nullopt;
  return found;
}

}  // namespace tamis::detail::persistent
