// Sums over segments, balanced along the merge path, with no floating-point atomics.
//
// Each warp of one wave takes an equal share of the path, and walks its values in 2 KiB chunks. A
// chunk in which no segment ends is added up in registers; any other gets a segmented scan in
// shared memory, which costs the same however its segments are cut. A second launch finishes each
// share's first segment, from the tails of the shares before it.
//
// Moves each value, offset and sum once. The search and the second launch add a fixed few
// microseconds, which small inputs feel.
#pragma once

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/vector/merge_path.hpp"

namespace tamis::detail {

/// Segments `segment` up to `segment_end` end in a share, which holds `value` up to `value_end`.
struct Share {
  std::int64_t segment;
  std::int64_t segment_end;
  std::int64_t value;
  std::int64_t value_end;
};

/// The warp's lower half searches for the share's start while its upper half searches for the end.
template <class I>
__device__ Share find_share(MergePath<I> path, std::int64_t index, std::int64_t steps) {
  constexpr int probes = PathSearch<I>::probes;
  const int half = lane_id() / probes;
  const std::int64_t step = min((index + half) * steps, path.length());
  PathSearch search(path, step);
  while (!__all_sync(all_lanes, search.done())) {
    const unsigned ended = __ballot_sync(all_lanes, search.has_ended(lane_id() % probes));
    search.narrow(__popc(half == 0 ? ended << probes : ended >> probes));
  }
  const std::int64_t segment = search.segments_ended();
  const std::int64_t value = step - segment;
  Share share{from_lane(segment, 0), from_lane(segment, probes), from_lane(value, 0),
              from_lane(value, probes)};
  // Values before the first offset belong to no segment.
  share.value = min(max(share.value, path.begin(0)), share.value_end);
  return share;
}

/// One warp's chunk in shared memory.
template <class V>
struct Chunk {
  /// A gap every 128 bytes lets lanes read runs of neighbours without bank conflicts.
  static constexpr int gap_every = 128 / sizeof(V);

  V padded[chunk_values<V> + chunk_values<V> / gap_every];
  unsigned is_last[warp_size];  ///< a bit for each value of each lane's run: a segment ends with it

  __device__ V& operator[](unsigned position) { return padded[position + position / gap_every]; }

  __device__ void mark_last(unsigned position) {
    atomicOr(&is_last[position / lane_values<V>], 1U << (position % lane_values<V>));
  }

  /// Replaces each marked value with its segment's sum, and returns the sum after the last mark.
  /// `carried` is what the first segment had before this chunk; both count only in lane 0.
  __device__ V scan(V carried) {
    const int lane = lane_id();
    const unsigned marks = is_last[lane];
    V* run = &(*this)[lane * lane_values<V>];
    V sum = lane == 0 ? carried : V{};
#pragma unroll
    for (int i = 0; i < lane_values<V>; ++i) {
      sum += run[i];
      if ((marks >> i & 1U) != 0) {
        run[i] = sum;
        sum = V{};
      }
    }

    // Each lane's open sum takes in those below it, back to the nearest lane with a mark.
    const unsigned marked = __ballot_sync(all_lanes, marks != 0) << (warp_size - 1 - lane);
    const int reach = min(__clz(static_cast<int>(marked)), lane);
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const V below = from_lane(sum, max(lane - distance, 0));
      if (distance <= reach) sum += below;
    }

    const V below = from_lane(sum, (lane + warp_size - 1) % warp_size);
    if (lane > 0 && marks != 0) run[__ffs(static_cast<int>(marks)) - 1] += below;
    return lane == 0 ? below : V{};
  }
};

/// Calls `visit(segment, last)` for each of the share's next segments that ends within `count`
/// values, 32 at a time, and returns the segment after them. `last` is the position of its last
/// value, or -1 if it has none here.
template <class I, class Visit>
__device__ std::int64_t for_each_ending(MergePath<I> path, Share share, int count, Visit visit) {
  for (std::int64_t first = share.segment;; first += warp_size) {
    const std::int64_t segment = first + lane_id();
    bool ends = false;
    if (segment < share.segment_end) {
      const std::int64_t end = path.end(segment);
      const bool has_values = end > max(path.begin(segment), share.value);
      ends = end <= share.value + count;
      if (ends) visit(segment, has_values ? static_cast<int>(end - share.value) - 1 : -1);
    }
    const int ended = __popc(__ballot_sync(all_lanes, ends));
    if (ended < warp_size) return first + ended;
  }
}

template <class V, class I, class Load, class Sums>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    sum_shares(MergePath<I> path, Shares shares, Load load, Sums sums, ShareEnds<V>* share_ends) {
  __shared__ Chunk<V> chunks[block_warps];
  Chunk<V>& chunk = chunks[threadIdx.x / warp_size];
  const int lane = lane_id();
  const std::int64_t index = global_thread() / warp_size;
  if (index >= shares.count) return;

  Share share = find_share(path, index, shares.steps);
  ShareEnds<V>& ends = share_ends[index];
  const std::int64_t head_segment = share.segment < share.segment_end ? share.segment : -1;
  V open_sum{};  // The open segment's sum so far, spread over the lanes.
  do {
    const int count =
        static_cast<int>(min(share.value_end - share.value, std::int64_t{chunk_values<V>}));
    // Not looked at until the values are on their way, so that the two waits overlap.
    const I next_end = path.offsets[min(share.segment + lane + 1, path.segments)];
    V values[lane_values<V>]{};
    if (count > 0) {
      // Lanes past the end repeat the last value, so that no branch parts the loads.
#pragma unroll
      for (int i = 0; i < lane_values<V>; ++i) {
        values[i] = load(share.value + min(i * warp_size + lane, count - 1));
      }
#pragma unroll
      for (int i = 0; i < lane_values<V>; ++i) {
        if (i * warp_size + lane >= count) values[i] = V{};
      }
    }

    if (__all_sync(all_lanes, share.segment + lane >= share.segment_end ||
                                  path.clamp(next_end) > share.value + count)) {
#pragma unroll
      for (const V value : values) open_sum += value;
    } else {
#pragma unroll
      for (int i = 0; i < lane_values<V>; ++i) chunk[i * warp_size + lane] = values[i];
      chunk.is_last[lane] = 0;
      __syncwarp();
      for_each_ending(path, share, count, [&](std::int64_t /*segment*/, int last) {
        if (last >= 0) chunk.mark_last(last);
      });
      __syncwarp();
      open_sum = chunk.scan(warp_sum(open_sum));
      __syncwarp();
      share.segment = for_each_ending(path, share, count, [&](std::int64_t segment, int last) {
        const V sum = last >= 0 ? chunk[last] : V{};
        if (segment == head_segment) {
          ends.head = sum;
        } else {
          sums.store(segment, sum);
        }
      });
      __syncwarp();
    }
    share.value += count;
  } while (share.value < share.value_end);

  open_sum = warp_sum(open_sum);
  if (lane == 0) {
    ends.head_segment = head_segment;
    ends.tail = open_sum;
  }
}

/// A warp a share.
template <class V, class I, class Sums>
__global__ void finish_heads(MergePath<I> path, Shares shares, Sums sums,
                             const ShareEnds<V>* __restrict__ share_ends) {
  const std::int64_t index = global_thread() / warp_size;
  if (index >= shares.count) return;
  const std::int64_t segment = share_ends[index].head_segment;
  if (segment < 0) return;
  V sum{};
#pragma unroll 8
  for (auto i = path.first_step(segment) / shares.steps + lane_id(); i < index; i += warp_size) {
    sum += share_ends[i].tail;
  }
  sum = warp_sum(sum);
  if (lane_id() == 0) sums.store(segment, sum + share_ends[index].head);
}

/// Enqueues `sums.store(s, the sum of load(k) over segment s)`, once for each segment.
/// `share_ends` needs room for `shares.count`, and no other launch may use it in between.
template <class V, class I, class Load, class Sums>
void enqueue_segmented_sum(MergePath<I> path, Shares shares, Load load, Sums sums,
                           ShareEnds<V>* share_ends, Stream stream) {
  const int blocks = ceil_div(shares.count, block_warps);
  launch_blocks(sum_shares<V, I, Load, Sums>, blocks, stream, path, shares, load, sums, share_ends);
  launch_blocks(finish_heads<V, I, Sums>, blocks, stream, path, shares, sums, share_ends);
}

}  // namespace tamis::detail
