// The pattern of a sparse product on the GPU, in two passes: one counts each row's columns, and one
// lists them. A group of 4 to 32 lanes takes a row, puts its columns in a hash table in shared
// memory, and sorts them by rank. A row that overflows is left to a whole warp with a larger table,
// and one that overflows that to a block, which marks a bitmap in global memory.
//
// Each pass moves A's columns once, and a row of B's, mostly from cache, for each. Weak where most
// rows overflow, and so are taken several times.
#include <utility>

#include "kernels/backend/gpu/block_scan.cuh"
#include "kernels/sparse/product/gpu_terms.cuh"
#include "kernels/sparse/product/product.hpp"

namespace tamis::detail {
namespace {

constexpr u32 no_column = ~u32{0};
constexpr int lane_slot_bits = 4;
constexpr int most_slot_bits = 11;

/// With no `columns`, a row's length goes to `offsets`.
template <class U>
struct PatternPass {
  CsrPattern<U> a;
  CsrPattern<U> b;
  U* offsets;
  U* columns;
};

/// In no fixed order. With no `rows`, it is all rows.
template <class U>
struct RowList {
  U* rows;
  unsigned long long* count;
};

/// A group's shared memory: the table, then the columns in it, in order of arrival, then their
/// count.
struct ColumnSet {
  int slot_bits;
  u32* memory;

  TAMIS_HOST_DEVICE u32 slots() const { return 1U << slot_bits; }
  TAMIS_HOST_DEVICE u32 words() const { return slots() + slots() / 2; }
  __device__ u32 capacity() const { return slots() / 2 - 4; }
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

  template <class U>
  __device__ void write_sorted(U* columns, LaneGroup group) const {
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

template <class U>
__global__ void __launch_bounds__(product_threads)
    hash_rows_kernel(PatternPass<U> pass, const U* rows, U count, LaneGroup group, int slot_bits,
                     RowList<U> overflowed) {
  ColumnSet set{slot_bits, dynamic_shared<u32>()};
  set.memory += group.in_block() * set.words();
  set.clear(group);
  const bool exists = group.in_grid() < count;
  const U row = !exists ? 0 : rows != nullptr ? rows[group.in_grid()] : group.in_grid();
  const bool too_long =
      pass.columns != nullptr && pass.offsets[row + 1] - pass.offsets[row] > set.capacity();
  const EntryRun<U> entries{pass.a.offsets[row], exists && !too_long ? pass.a.length(row) : 0};
  __syncwarp();

  bool has_room = true;
  walk_terms(
      group, pass.a.columns, entries, pass.b.offsets, Single{},
      [&](U, EntryRun<U> run, U t) { return static_cast<u32>(pass.b.columns[run.first + t]); },
      [&](u32 column) { has_room = has_room && set.insert(column); });
  if (!exists) return;
  if (too_long || set.count() > set.capacity()) {
    if (group.lane() == 0) overflowed.rows[atomicAdd(overflowed.count, 1ULL)] = row;
  } else if (pass.columns != nullptr) {
    set.write_sorted(pass.columns + pass.offsets[row], group);
  } else if (group.lane() == 0) {
    pass.offsets[row] = set.count();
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

/// Returns how many rows overflowed, and leaves them in `rows`. With none there, it takes them all.
template <class U>
U hash_rows(PatternPass<U> pass, DeviceBuffer<U>& rows, U count, LaneGroup group, int slot_bits,
            Gpu gpu) {
  DeviceBuffer<U> overflowed(count, gpu);
  auto overflows = zeroed<unsigned long long>(1, gpu);
  const std::size_t bytes =
      product_threads / group.lanes * sizeof(u32) * ColumnSet{slot_bits, nullptr}.words();
  launch(hash_rows_kernel<U>, {group.blocks_for(count), product_threads, bytes}, gpu.stream, pass,
         rows.data(), count, group, slot_bits, RowList<U>{overflowed.data(), overflows.data()});
  rows = std::move(overflowed);
  return static_cast<U>(read_back(overflows.data(), gpu));
}

template <class U>
void run_pattern_pass(PatternPass<U> pass, Gpu gpu) {
  LaneGroup group = LaneGroup::for_rows_of(pass.b);
  // Too few rows to fill the card may as well have the large table at once.
  const bool few = pass.a.rows < 64U * device_info().multiprocessors;
  DeviceBuffer<U> rows;
  U count = pass.a.rows;
  if (!few) {
    count = hash_rows(pass, rows, count, group, bits_below(group.lanes) + lane_slot_bits, gpu);
  }
  if (count > 0) count = hash_rows(pass, rows, count, {warp_size}, most_slot_bits, gpu);
  if (count > 0) mark_rows(pass, rows.data(), count, gpu);
}

}  // namespace

template <class U>
OwnedPattern<U, Gpu> product_pattern(CsrPattern<U> a, CsrPattern<U> b, Gpu gpu) {
  OwnedPattern<U, Gpu> c{b.cols, {a.rows + std::size_t{1}, gpu}};
  run_pattern_pass<U>({a, b, c.offsets.data(), nullptr}, gpu);
  allocate_columns(c, gpu);
  if (!c.columns.empty()) run_pattern_pass<U>({a, b, c.offsets.data(), c.columns.data()}, gpu);
  return c;
}

template OwnedPattern<u32, Gpu> product_pattern(CsrPattern<u32>, CsrPattern<u32>, Gpu);
template OwnedPattern<u64, Gpu> product_pattern(CsrPattern<u64>, CsrPattern<u64>, Gpu);

}  // namespace tamis::detail
