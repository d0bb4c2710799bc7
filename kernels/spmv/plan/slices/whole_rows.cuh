// The product of short slices with enough vectors to give every lane of a warp some.
//
// Threads: a warp a slice, which it first lists in shared memory, row after row. All its lanes then
// take each entry together, each for its own vectors, so no lane waits for a longer row.
// Bytes: the matrix once, x and y. Each entry fetches a row of x, from L1 or L2.
// Weak: L2's bandwidth, unless neighbouring rows share their columns.
#pragma once

#include "kernels/spmv/plan/slices/bundle.cuh"
#include "kernels/spmv/plan/slices/kernel.cuh"

namespace tamis::detail {

inline constexpr int listed_batch = 8;  ///< gathers in flight

/// Four consecutive entries of a warp's list.
template <class V>
struct alignas(packet_bytes) ListedEntries {
  u32 columns[4];
  V values[4];
};

/// The lane's entries go to the list from `first` on.
template <class Code, class V>
__device__ void list_entries(SliceHead head, const SliceReader<1, StoredValues<V>>& reader,
                             u32 first, ListedEntries<V>* list) {
  constexpr int steps = short_lane_entries;
  LaneWalk<steps, Code, true, StoredValues<V>> walk(head, reader.indices + head.slice.first_word,
                                                    reader.values);
  walk.load_codes(0);
  V values[steps];
#pragma unroll
  for (int i = 0; i < steps; ++i)
    values[i] = load_once(walk.value_cursor.advance(lanes_where(i < walk.entries_left)));
#pragma unroll
  for (int i = 0; i < steps; ++i) {
    const u32 column = walk.column(walk.codes[i]);
    if (i >= walk.entries_left) continue;
    list[(first + i) / 4].columns[(first + i) % 4] = column;
    list[(first + i) / 4].values[(first + i) % 4] = values[i];
  }
}

/// Calls `finish(lane, sum)` for each lane of `rows` but the last, and returns that one's sum. Such
/// a lane has where its row ends in the list.
template <int Count, class V, class Finish>
__device__ Bundle<V, Count> sum_rows(const ListedEntries<V>* list, u32 rows, u32 row_end,
                                     Strided<Bundle<V, Count>> x, Finish finish) {
  Bundle<V, Count> sum{};
  u32 next_end = from_lane(row_end, lowest_lane(rows));
#pragma unroll 1
  for (u32 first = 0;; first += listed_batch, list += listed_batch / 4) {
    ListedEntries<V> entries[listed_batch / 4];
    Bundle<V, Count> gathered[listed_batch];
#pragma unroll
    for (int i = 0; i < listed_batch; ++i) {
      if (i % 4 == 0) entries[i / 4] = list[i / 4];
      gathered[i] = x[entries[i / 4].columns[i % 4]];
    }
    issue_loads();
#pragma unroll
    for (int i = 0; i < listed_batch; ++i) {
#pragma unroll
      for (int k = 0; k < Count; ++k) sum.of[k] += entries[i / 4].values[i % 4] * gathered[i].of[k];
      if (next_end - first != i + 1U) continue;
      const int lane = lowest_lane(rows);
      rows &= rows - 1;
      if (rows == 0) return sum;
      finish(lane, sum);
      sum = {};
      next_end = from_lane(row_end, lowest_lane(rows));
    }
  }
}

/// Neighbouring slices meet the same rows of x, which a larger block finds in L1.
template <class V>
inline constexpr int listing_warps = sizeof(V) <= sizeof(double) ? 12 : 8;

template <class V>
__global__ void __launch_bounds__(listing_warps<V>* warp_size,
                                  std::min(sizeof(V) == sizeof(float) ? 36 : 24,
                                           resident_threads / warp_size) /
                                      listing_warps<V>)
    whole_rows_kernel(SliceReader<1, StoredValues<V>> reader, u32 count, V alpha,
                      Vectors<const V> x, V beta, Vectors<V> y, SplitRows<V> split) {
  constexpr int own_vectors = SeveralVectors<V>::most_for_short_slices / warp_size;
  using Own = Bundle<V, own_vectors>;
  __shared__ ListedEntries<V> lists[listing_warps<V>]
                                   [(short_lane_entries * warp_size + listed_batch) / 4];
  const u32 index = warp_in_grid();
  if (index >= count) return;
  const SliceHead head = reader.head(index);
  const int lane = lane_id();
  ListedEntries<V>* list = lists[warp_in_block()];
  const u32 lane_end = sum_through_lane(head.lane.length());
  await_previous_kernel();
  if (head.slice.pages() > 0) {
    list_entries<u16>(head, reader, lane_end - head.lane.length(), list);
  } else if (head.slice.steps() > 0) {
    list_entries<u32>(head, reader, lane_end - head.lane.length(), list);
  }
  // The last batch gathers past the list's end, and drops what it gets.
  const u32 past = from_lane(lane_end, warp_size - 1) + lane;
  if (lane < listed_batch) list[past / 4].columns[past % 4] = 0;
  __syncwarp();

  const u32 vector = lane * own_vectors;
  const u32 starts = lanes_where(head.lane.starts_row());
  const u32 own_row = head.slice.target + __popc(starts & lanes_below(lane));
  const auto store = [&](int first_lane, const Own& sum) {
    store_bundle(sum, alpha, beta, y, from_lane(own_row, first_lane), vector);
  };
  const u32 rows = lanes_where(head.lane.starts_row() && head.lane.length() > 0);
  for (u32 empty = starts & ~rows; empty != 0; empty &= empty - 1) store(lowest_lane(empty), {});
  if (rows == 0) return;

  const Strided<Own> own_x{reinterpret_cast<const Own*>(x.data + vector),
                           static_cast<u32>(x.element_stride * sizeof(V))};
  Own last = sum_rows(list, rows, from_lane(lane_end, run_end(starts, lane) - 1), own_x, store);
  if (!head.slice.is_piece()) return store(highest_lane(rows), last);
  const Piece piece = split.pieces[head.slice.target];
  const SplitRows<Own> bundles{split.pieces, reinterpret_cast<Own*>(split.sums), split.arrivals};
  if (arrives_last<warp_size>(bundles, head.slice.target, piece, last))
    store_bundle(last, alpha, beta, y, piece.row, vector);
}

}  // namespace tamis::detail
