// Sums over segments, balanced along the merge path, with no floating-point atomics.
//
// Each warp of one wave takes an equal share of the path, and walks its values in 2 KiB chunks. A
// chunk in which few segments end is added up in registers; any other gets a segmented scan in
// shared memory, which costs the same however its segments are cut. Each block then joins the
// segments that cross its shares, and the block that finishes last joins any that cross blocks.
//
// Moves each value, offset and sum once. The search and the last join add a fixed few
// microseconds, which small inputs feel.
#pragma once

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/vector/segmented_join.cuh"

namespace tamis::detail {

/// Segments `segment` up to `segment_end` end in a share, which holds `value` up to `value_end`.
struct Share {
  std::int64_t segment;
  std::int64_t segment_end;
  std::int64_t value;
  std::int64_t value_end;
  bool starts_inside;  ///< Part of the way through a segment
  bool ends_inside;
};

/// The warp's lower half searches for the share's start while its upper half searches for the end.
/// Either moves to its segment's start if that is within `slack` values, which saves a join.
template <class I>
__device__ Share find_share(MergePath<I> path, Shares shares, int slack) {
  constexpr int probes = PathSearch<I>::probes;
  const int half = lane_id() / probes;
  const std::int64_t step =
      min(shares.first_step(blockIdx.x, threadIdx.x / warp_size + half), path.length());
  PathSearch search(path, step);
  while (!__all_sync(all_lanes, search.done())) {
    const unsigned ended = __ballot_sync(all_lanes, search.has_ended(lane_id() % probes));
    search.narrow(__popc(half == 0 ? ended << probes : ended >> probes));
  }
  const std::int64_t segment = search.segments_ended();
  const std::int64_t begin = path.begin(segment);
  // This also skips any values before the first offset, which belong to no segment.
  const bool is_inside = step - segment > begin + slack;
  const std::int64_t value = is_inside ? step - segment : begin;
  const unsigned inside = __ballot_sync(all_lanes, is_inside);
  const std::int64_t value_end = from_lane(value, probes);
  return {from_lane(segment, 0),
          from_lane(segment, probes),
          min(from_lane(value, 0), value_end),
          value_end,
          (inside & 1) != 0,
          inside >> probes != 0};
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

    sum = sum_since_mark(sum, __ballot_sync(all_lanes, marks != 0));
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

/// A warp's walk along its share. It stores the sums of the segments that end there, but for the
/// first, which goes to `ends` with what is left open.
template <class V, class I, class Load, class Sums>
class ShareWalk {
 public:
  __device__ ShareWalk(MergePath<I> path, Share share, Load load, Sums sums, ShareEnds<V>& ends)
      : path_(path), rest_(share), load_(load), sums_(sums), ends_(ends), head_(share.segment) {}

  __device__ void run() {
    const int lane = lane_id();
    if (lane == 0) ends_ = {};
    __syncwarp();
    do {
      const int count =
          static_cast<int>(min(rest_.value_end - rest_.value, std::int64_t{chunk_values<V>}));
      // Not looked at until the values are on their way, so that the two waits overlap.
      const I next_offset = path_.offsets[min(rest_.segment + lane + 1, path_.segments)];
      Values values{};
      if (count == chunk_values<V>) {
        load_chunk(values);
      } else if (count > 0) {
        load_part(values, count);
      }

      const std::int64_t next_end = path_.clamp(next_offset);
      const bool ends = rest_.segment + lane < rest_.segment_end && next_end <= rest_.value + count;
      const int endings = __popc(__ballot_sync(all_lanes, ends));
      if (endings <= few_endings) {
        add_in_registers(values, endings, static_cast<int>(next_end - rest_.value));
      } else {
        add_by_scan(values, count);
      }
      rest_.value += count;
      if (endings == 0) add_whole_chunks(min(from_lane(next_end, 0), rest_.value_end));
    } while (rest_.value < rest_.value_end);

    const V tail = warp_sum(open_sum_);
    if (lane == 0) ends_.tail = tail;
  }

 private:
  using Values = V[lane_values<V>];
  static constexpr int few_endings = 4;

  __device__ void load_chunk(Values& values) const {
#pragma unroll
    for (int i = 0; i < lane_values<V>; ++i) {
      values[i] = load_(rest_.value + lane_id() + std::int64_t{i} * warp_size);
    }
  }

  __device__ void load_part(Values& values, int count) const {
    // Lanes past the end repeat the last value, so that no branch parts the loads.
#pragma unroll
    for (int i = 0; i < lane_values<V>; ++i) {
      values[i] = load_(rest_.value + min(i * warp_size + lane_id(), count - 1));
    }
#pragma unroll
    for (int i = 0; i < lane_values<V>; ++i) {
      if (i * warp_size + lane_id() >= count) values[i] = V{};
    }
  }

  /// Far from any end there is nothing to check. The last chunk before `stop` is left.
  __device__ void add_whole_chunks(std::int64_t stop) {
#pragma unroll 1
    for (; rest_.value + chunk_values<V> < stop; rest_.value += chunk_values<V>) {
      Values values;
      load_chunk(values);
#pragma unroll
      for (const V value : values) open_sum_ += value;
    }
  }

  /// Lane i knows where in the chunk the ith of the `endings` is.
  __device__ void add_in_registers(Values& values, int endings, int own_end) {
    V own_sum{};
#pragma unroll 1
    for (int ending = 0; ending < endings; ++ending) {
      const int end = from_lane(own_end, ending);
#pragma unroll
      for (int i = 0; i < lane_values<V>; ++i) {
        if (i * warp_size + lane_id() >= end) continue;
        open_sum_ += values[i];
        values[i] = V{};
      }
      const V sum = from_lane(warp_sum(open_sum_), 0);
      if (lane_id() == ending) own_sum = sum;
      open_sum_ = V{};
    }
    if (lane_id() < endings) finish(rest_.segment + lane_id(), own_sum);
    rest_.segment += endings;
#pragma unroll
    for (const V value : values) open_sum_ += value;
  }

  __device__ void add_by_scan(const Values& values, int count) {
    __shared__ Chunk<V> chunks[block_warps];
    Chunk<V>& chunk = chunks[threadIdx.x / warp_size];
#pragma unroll
    for (int i = 0; i < lane_values<V>; ++i) chunk[i * warp_size + lane_id()] = values[i];
    chunk.is_last[lane_id()] = 0;
    __syncwarp();
    for_each_ending(path_, rest_, count, [&](std::int64_t /*segment*/, int last) {
      if (last >= 0) chunk.mark_last(last);
    });
    __syncwarp();
    open_sum_ = chunk.scan(warp_sum(open_sum_));
    __syncwarp();
    rest_.segment = for_each_ending(path_, rest_, count, [&](std::int64_t segment, int last) {
      finish(segment, last >= 0 ? chunk[last] : V{});
    });
    __syncwarp();
  }

  __device__ void finish(std::int64_t segment, V sum) const {
    if (segment == head_) {
      ends_.after_head = segment + 1;
      ends_.head = sum;
    } else {
      sums_.store(segment, sum);
    }
  }

  MergePath<I> path_;
  Share rest_;
  Load load_;
  Sums sums_;
  ShareEnds<V>& ends_;
  std::int64_t head_;
  V open_sum_{};  ///< The open segment's sum so far, spread over the lanes
};

template <class V, class I, class Load, class Sums>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    sum_shares(MergePath<I> path, Shares shares, Load load, Sums sums, JoinScratch<V>* scratch) {
  __shared__ ShareEnds<V> parts[warp_size];
  const unsigned warp = threadIdx.x / warp_size;
  // The memory needn't idle through the wait and the search. Half a chunk fills those.
  const std::int64_t step = shares.first_step(blockIdx.x, warp);
  if (lane_id() < warp_size / 2) {
    load.prefetch(step - path.guess_segment(step) + lane_id() * lane_values<V>);
  }
  await_previous_kernel();
  const Share share = find_share(path, shares, chunk_values<V> / 2);
  GridJoin<V, Sums> grid_join(
      scratch, sums,
      (warp == 0 && share.starts_inside) || (warp == block_warps - 1 && share.ends_inside));
  ShareWalk<V, I, Load, Sums>(path, share, load, sums, parts[warp]).run();
  grid_join.finish(join_parts(parts, block_warps, sums), parts);
}

/// Enqueues `sums.store(s, the sum of load(k) over segment s)`, once for each segment.
/// `load.prefetch(k)` is a hint, which may be past the last value.
template <class V, class I, class Load, class Sums>
void enqueue_segmented_sum(MergePath<I> path, Shares shares, Load load, Sums sums,
                           JoinScratch<V>* scratch, Stream stream) {
  constexpr auto kernel = sum_shares<V, I, Load, Sums>;
  launch(kernel, {shares.blocks, block_threads, 0, prepare_once<kernel>()}, stream, path, shares,
         load, sums, scratch);
}

}  // namespace tamis::detail
