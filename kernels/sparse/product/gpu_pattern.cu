// The pattern of a sparse product on the GPU. A team of 4 to 32 lanes takes a row, puts its columns
// in a hash table in shared memory, sorts them by rank, and leaves them in a slab with equal room
// for each row. Rows that overflow are taken again with larger tables, and at last by a block each,
// which marks a bitmap in global memory. Once all lengths are known, the slabs are copied into
// place.
//
// Moves A's columns once, a row of B's, mostly from cache, for each, and the result three times.
// Weak where most rows overflow, and so are taken several times.
#include <utility>
#include <vector>

#include "kernels/backend/gpu/block_scan.cuh"
#include "kernels/sparse/product/gpu_terms.cuh"
#include "kernels/sparse/product/product.hpp"

namespace tamis::detail {
namespace {

constexpr u32 no_column = ~u32{0};
constexpr int lane_slot_bits = 4;
constexpr int warp_slot_bits = lane_slot_bits + 5;
constexpr int most_slot_bits = 11;

/// With no `columns`, a row's length goes to `offsets`.
template <class U>
struct PatternPass {
  CsrPattern<U> a;
  CsrPattern<U> b;
  U* offsets;
  U* columns;
};

/// In no fixed order.
template <class U>
struct RowList {
  U* rows;
  unsigned long long* count;
};

/// A team's shared memory: the table, then the columns in it, in order of arrival, then their
/// count.
struct ColumnSet {
  int slot_bits;
  u32* memory;

  TAMIS_HOST_DEVICE u32 slots() const { return 1U << slot_bits; }
  TAMIS_HOST_DEVICE u32 words() const { return slots() + slots() / 2; }
  TAMIS_HOST_DEVICE u32 capacity() const { return slots() / 2 - 4; }
  __device__ u32* list() const { return memory + slots(); }
  __device__ u32& count() const { return memory[words() - 1]; }

  __device__ void clear(LaneGroup group) const {
    for (u32 i = group.lane(); i < words() / 4; i += group.lanes) {
      const u32 word = i + 1 < words() / 4 ? no_column : 0;
      reinterpret_cast<uint4*>(memory)[i] = {word, word, word, word};
    }
  }

  /// Returns false if the list is full. A lane must then stop, so that the table never fills.
  __device__ bool insert(u32 column) const {
    for (u32 slot = slot_for(column, slot_bits);; slot = (slot + 1) & (slots() - 1)) {
      const u32 held = atomicCAS(memory + slot, no_column, column);
      if (held == column) return true;
      if (held == no_column) break;
    }
    const u32 place = atomicAdd(&count(), 1U);
    if (place < capacity()) list()[place] = column;
    return place < capacity();
  }

  __device__ void write_sorted(u32* columns, LaneGroup group) const {
    const u32 length = count();
    for (u32 i = group.lane(); i < length; i += group.lanes) {
      const u32 column = list()[i];
      u32 rank = 0;
      for (u32 j = 0; j < length; j += 4) {
        const uint4 four = *reinterpret_cast<const uint4*>(list() + j);
        for (const u32 other : {four.x, four.y, four.z, four.w}) rank += other < column ? 1 : 0;
      }
      columns[rank] = column;
    }
  }
};

/// One try at some rows, with tables of one size.
template <class U>
struct Attempt {
  const U* rows;  ///< null for all
  U count;
  LaneGroup team;
  int slot_bits;
  u32* slab;

  TAMIS_HOST_DEVICE u32 capacity() const { return ColumnSet{slot_bits, nullptr}.capacity(); }
  __device__ bool has_row() const { return team.in_grid() < count; }
  __device__ U row() const { return rows != nullptr ? rows[team.in_grid()] : team.in_grid(); }
  __device__ u32* room() const { return slab + team.in_grid() * capacity(); }
};

/// The order of a row's terms doesn't matter here, so each `group` of a team takes a part of A's
/// row.
template <class U>
__global__ void __launch_bounds__(product_threads)
    hash_rows_kernel(PatternPass<U> pass, Attempt<U> attempt, LaneGroup group,
                     RowList<U> overflowed) {
  const LaneGroup team = attempt.team;
  ColumnSet set{attempt.slot_bits, dynamic_shared<u32>()};
  set.memory += std::size_t{team.in_block()} * set.words();
  set.clear(team);
  const U row = attempt.has_row() ? attempt.row() : 0;
  const U length = attempt.has_row() ? pass.a.length(row) : 0;
  const U share = ceil_div(length, team.lanes / group.lanes);
  const U skipped = min(team.lane() / group.lanes * share, length);
  __syncwarp();

  bool has_room = true;
  walk_terms(
      group, pass.a.columns, {pass.a.offsets[row] + skipped, min(share, length - skipped)},
      pass.b.offsets, Single{},
      [&](U, EntryRun<U> run, U t) { return static_cast<u32>(pass.b.columns[run.first + t]); },
      [&](u32 column) { has_room = has_room && set.insert(column); });
  if (!attempt.has_row()) return;
  if (set.count() <= set.capacity()) {
    set.write_sorted(attempt.room(), team);
    if (team.lane() == 0) pass.offsets[row] = set.count();
  } else if (team.lane() == 0) {
    overflowed.rows[atomicAdd(overflowed.count, 1ULL)] = row;
  }
}

template <class U>
__global__ void __launch_bounds__(product_threads)
    place_rows_kernel(PatternPass<U> pass, Attempt<U> attempt) {
  if (!attempt.has_row()) return;
  const U first = pass.offsets[attempt.row()];
  const U length = pass.offsets[attempt.row() + 1] - first;
  if (length > attempt.capacity()) return;
#pragma unroll 4
  for (u32 i = attempt.team.lane(); i < length; i += attempt.team.lanes) {
    pass.columns[first + i] = load_once(attempt.room() + i);
  }
}

/// A block's bitmap has a bit for each column, after a summary with a bit for each word of those.
/// It is all zeros between rows.
template <class U>
__global__ void __launch_bounds__(product_threads)
    mark_rows_kernel(PatternPass<U> pass, const U* rows, U count, u32* bitmaps, u32 summary_words) {
  u32* const summary = bitmaps + std::size_t{blockIdx.x} * summary_words * 33;
  u32* const bits = summary + summary_words;
  const u32 share = ceil_div(summary_words, product_threads);
  const auto for_each_word = [&](auto visit) {
    for (u32 s = threadIdx.x * share; s < min((threadIdx.x + 1) * share, summary_words); ++s) {
      for (u32 left = load_coherent(summary + s); left != 0; left &= left - 1) {
        const u32 word = 32 * s + __ffs(static_cast<int>(left)) - 1;
        visit(word, load_coherent(bits + word));
      }
    }
  };
  for (U k = blockIdx.x; k < count; k += gridDim.x) {
    const U row = rows[k];
    for (U i = pass.a.offsets[row] + threadIdx.x / warp_size; i < pass.a.offsets[row + 1];
         i += product_warps) {
      const U middle = pass.a.columns[i];
      for (U j = pass.b.offsets[middle] + lane_id(); j < pass.b.offsets[middle + 1];
           j += warp_size) {
        const auto column = static_cast<u32>(pass.b.columns[j]);
        if (atomicOr(bits + column / 32, 1U << column % 32) == 0)
          atomicOr(summary + column / 1024, 1U << column / 32 % 32);
      }
    }
    __syncthreads();
    u32 own = 0;
    for_each_word([&](u32, u32 marks) { own += __popc(marks); });
    const BlockSums<u32> found = block_prefix_sum<product_threads>(own);
    if (pass.columns == nullptr && threadIdx.x == 0) pass.offsets[row] = found.total;
    U* next = pass.columns != nullptr ? pass.columns + pass.offsets[row] + found.before : nullptr;
    for_each_word([&](u32 word, u32 marks) {
      for (; next != nullptr && marks != 0; marks &= marks - 1)
        *next++ = 32 * word + __ffs(static_cast<int>(marks)) - 1;
      summary[word / 32] = bits[word] = 0;
    });
    __syncthreads();
  }
}

template <class U>
void mark_rows(PatternPass<U> pass, const U* rows, U count, Gpu gpu) {
  constexpr std::size_t most_words = 16 << 20;
  const auto summary_words = static_cast<u32>(ceil_div(pass.b.cols, 1024));
  const std::size_t words = std::size_t{summary_words} * 33;
  const auto blocks = static_cast<unsigned>(std::min<std::size_t>(
      {count, ceil_div(most_words, words), std::size_t{8} * device_info().multiprocessors}));
  auto bitmaps = zeroed<u32>(blocks * words, gpu);
  launch(mark_rows_kernel<U>, {blocks, product_threads}, gpu.stream, pass, rows, count,
         bitmaps.data(), summary_words);
}

/// Lanes for a row: enough that in a typical one each has 16 terms or fewer.
template <class U>
LaneGroup team_for(CsrPattern<U> a, CsrPattern<U> b, LaneGroup group) {
  const double terms =
      1.0 * a.entries / std::max<U>(a.rows, 1) * b.entries / std::max<U>(b.rows, 1);
  return {std::bit_ceil(static_cast<u32>(std::clamp(terms / 16, 1.0 * group.lanes, 32.0)))};
}

}  // namespace

template <class U>
OwnedPattern<U, Gpu> product_pattern(CsrPattern<U> a, CsrPattern<U> b, Gpu gpu) {
  OwnedPattern<U, Gpu> c{b.cols, {a.rows + std::size_t{1}, gpu}};
  PatternPass<U> pass{a, b, c.offsets.data(), nullptr};
  const LaneGroup group = LaneGroup::for_rows_of(b);
  const LaneGroup team = team_for(a, b, group);

  std::vector<Attempt<U>> attempts;
  std::vector<DeviceBuffer<u32>> slabs;
  std::vector<DeviceBuffer<U>> lists;
  Attempt<U> next{nullptr, a.rows, team, bits_below(team.lanes) + lane_slot_bits, nullptr};
  while (next.count > 0 && next.slot_bits <= most_slot_bits) {
    next.slab = slabs.emplace_back(std::size_t{next.count} * next.capacity(), gpu).data();
    attempts.push_back(next);
    U* const overflowed = lists.emplace_back(next.count, gpu).data();
    auto overflows = zeroed<unsigned long long>(1, gpu);
    const std::size_t bytes = product_threads / next.team.lanes * sizeof(u32) *
                              ColumnSet{next.slot_bits, nullptr}.words();
    launch(hash_rows_kernel<U>, {next.team.blocks_for(next.count), product_threads, bytes},
           gpu.stream, pass, next, group, RowList<U>{overflowed, overflows.data()});
    next = {overflowed,
            static_cast<U>(read_back(overflows.data(), gpu)),
            {warp_size},
            next.slot_bits < warp_slot_bits ? warp_slot_bits : next.slot_bits + 2,
            nullptr};
  }
  if (next.count > 0) mark_rows(pass, next.rows, next.count, gpu);

  allocate_columns(c, gpu);
  pass.columns = c.columns.data();
  for (const Attempt<U>& attempt : attempts) {
    launch(place_rows_kernel<U>, {attempt.team.blocks_for(attempt.count), product_threads},
           gpu.stream, pass, attempt);
  }
  if (next.count > 0) mark_rows(pass, next.rows, next.count, gpu);
  return c;
}

template OwnedPattern<u32, Gpu> product_pattern(CsrPattern<u32>, CsrPattern<u32>, Gpu);
template OwnedPattern<u64, Gpu> product_pattern(CsrPattern<u64>, CsrPattern<u64>, Gpu);

}  // namespace tamis::detail
