// The product of slices.
//
// Threads: a warp a slice, a lane a row or a share of one. Each batch of steps issues all its loads
// from the matrix, then all its gathers from x, then its arithmetic, so that a lane waits twice a
// batch and not twice an entry.
// Bytes: a value's code and 2 or 4 an entry (less where rows share columns), 1.5 a lane, x and y.
// Weak: rows of a few entries, where a warp ends before its header's latency is repaid; and columns
// with no locality, where each gather costs a sector of L2.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/spmv/plan/call.cuh"
#include "kernels/spmv/plan/slices/layout.hpp"
#include "kernels/spmv/plan/split_rows.cuh"
#include "kernels/spmv/plan/values.cuh"

namespace tamis::detail {

/// A slice's header, with this lane's byte.
struct SliceHead {
  Slice slice;
  Lane lane;
};

/// A lane that is not in use gets the slice's last row.
__device__ inline u32 row_of_lane(SliceHead head, const Piece* pieces) {
  const u32 starts = lanes_where(head.lane.starts_row()) & lanes_through(lane_id());
  return head.slice.is_piece() ? pieces[head.slice.target].row
                               : head.slice.target + __popc(starts) - 1;
}

/// A lane's place in an array that holds, step after step, an element for each lane taking part.
/// A lane that sits a step out points at the next one's element, or at the spare that ends the
/// array.
template <class Pointer>
struct Cursor {
  Pointer element;
  u32 below;  ///< the lanes that come before this one in a step
  u32 last_takers = 0;

  /// Passes what is left of the last step, and the lanes below in this one.
  __device__ Pointer advance(u32 takers) {
    element = element + static_cast<u32>(__popc((last_takers & ~below) | (takers & below)));
    last_takers = takers;
    return element;
  }
};

/// A lane's walk through a slice. With 16-bit codes, lane k keeps page k. With `Sharing`, a lane
/// may follow the codes of its counterpart on an earlier row.
template <int Batch, class Code, bool Sharing, class Values, class V = Values::Value>
struct LaneWalk {
  static constexpr bool paged = sizeof(Code) == sizeof(u16);
  Values values;
  Cursor<decltype(Values::codes)> value_cursor;
  Cursor<const Code*> column_cursor;
  int entries_left;
  u32 owners = all_lanes;
  u32 kept_page = 0;
  u32 codes[Batch];  ///< of the next batch

  __device__ LaneWalk(SliceHead head, const u32* words, Values all_values)
      : values(all_values),
        value_cursor{values.codes + head.slice.first_value, lanes_below(lane_id())},
        column_cursor{reinterpret_cast<const Code*>(words + head.slice.pages()),
                      lanes_below(lane_id())},
        entries_left(static_cast<int>(head.lane.length())) {
    const int lane = lane_id();
    if (paged && lane < static_cast<int>(head.slice.pages())) kept_page = load_once(words + lane);
    if constexpr (Sharing) {
      const u32 starts = lanes_where(head.lane.starts_row());
      owners = lanes_where(head.lane.owns_columns());
      const int owner = lane + run_begin(starts & owners, lane) - run_begin(starts, lane);
      column_cursor.below = lanes_below(owner);
    }
  }

  __device__ u32 column(u32 code) const {
    // A shuffle looks only at the low five bits of its lane.
    return paged ? from_lane(kept_page, static_cast<int>(code)) + code / max_pages : code;
  }

  template <int Steps, class X>
  struct Operands {
    Values::Code value_codes[Steps];
    std::remove_cvref_t<decltype(std::declval<X>()[0])> gathered[Steps];
  };

  __device__ void load_codes(int steps_ahead) {
#pragma unroll
    for (int i = 0; i < Batch; ++i) {
      const u32 takers = lanes_where(steps_ahead + i < entries_left);
      codes[i] = load_once(column_cursor.advance(takers & owners));
    }
  }

  /// No load has a condition, which keeps them back to back: an idle lane loads what a neighbour
  /// does, and drops the product.
  template <int Steps, class X>
  __device__ Operands<Steps, X> load(X x) {
    Operands<Steps, X> operands;
#pragma unroll
    for (int i = 0; i < Steps; ++i) {
      operands.value_codes[i] = values.load(value_cursor.advance(lanes_where(i < entries_left)));
    }
    issue_loads();
#pragma unroll
    for (int i = 0; i < Steps; ++i) operands.gathered[i] = x[column(codes[i])];
    if constexpr (Steps == Batch) load_codes(Batch);
    return operands;
  }

  template <int Steps, class X>
  __device__ void add(const Operands<Steps, X>& operands, V& sum) {
#pragma unroll
    for (int i = 0; i < Steps; ++i) {
      const V value = values.decode(operands.value_codes[i]);
      if (i < entries_left) sum += value * operands.gathered[i];
    }
    entries_left -= Steps;
  }

  /// The last batch is cut to size, to the nearest quarter.
  template <class X>
  __device__ V sum(int steps, X x) {
    constexpr int three_quarters = Batch * 3 / 4;
    V total{};
    if (steps == 0) return total;
    load_codes(0);
    if (steps > three_quarters) {
      // The loop turns between a batch's loads and its sums, so the compiler can't interleave them.
      auto operands = load<Batch>(x);
#pragma unroll 1
      while ((steps -= Batch) > three_quarters) {
        add(operands, total);
        operands = load<Batch>(x);
      }
      add(operands, total);
    }
    if (steps > Batch / 2) {
      add(load<three_quarters>(x), total);
    } else if (steps > 0) {
      add(load<Batch / 2>(x), total);
    }
    return total;
  }
};

template <int Batch, class Values, class V = Values::Value>
struct SliceReader {
  const Slice* slices;
  const u8* lanes;
  const u32* indices;
  Values values;

  __device__ SliceHead head(u32 index) const {
    return {slices[index], {load_once(lanes + u64{index} * warp_size + lane_id())}};
  }

  /// Calls `use` with the `LaneWalk` that suits the slice, and its steps.
  template <class Use>
  __device__ auto with_walk(SliceHead head, Use use) const {
    return head.slice.pages() > 0 ? with_codes<u16>(head, use) : with_codes<u32>(head, use);
  }

  template <class Code, class Use>
  __device__ auto with_codes(SliceHead head, Use use) const {
    const u32* words = indices + head.slice.first_word;
    const int steps = head.slice.steps();
    return head.slice.shares_columns()
               ? use(LaneWalk<Batch, Code, true, Values>(head, words, values), steps)
               : use(LaneWalk<Batch, Code, false, Values>(head, words, values), steps);
  }

  template <class X>
  __device__ V sum_lane(SliceHead head, X x) const {
    return with_walk(head, [&](auto&& walk, int steps) { return walk.sum(steps, x); });
  }
};

template <int Batch, class Values>
SliceReader<Batch, Values> read_slices(const SliceLayout& layout, Values values) {
  return {layout.slices.data(), layout.lanes.data(), layout.indices.data(), values};
}

/// A row's first lane gets the sum of its lanes. `lanes_left` counts from this one to the row's
/// end.
template <class V>
__device__ V join_lanes(V sum, u32 widest_row, int lanes_left) {
  for (int distance = 1; distance < static_cast<int>(widest_row); distance *= 2) {
    const V above = from_lane_above(sum, distance);
    if (distance < lanes_left) sum += above;
  }
  return sum;
}

/// Stores the rows of slice `index`, given each lane's sum.
template <bool Plain = false, class V, class Writer>
__device__ void write_slice(u32 index, SliceHead head, V sum, SplitRows<V> split, Writer writer) {
  const int lane = lane_id();
  int row = lane;
  if (head.slice.widest_row() > 1) {
    const u32 starts = lanes_where(head.lane.starts_row());
    sum = join_lanes(sum, head.slice.widest_row(), run_end(starts, lane) - lane);
    if (head.slice.is_piece()) return hand_in_piece<Plain>(split, head.slice.target, sum, writer);
    row = __popc(starts & lanes_below(lane));
  }
  const V term =
      head.lane.starts_row() ? writer.template store<Plain>(head.slice.target + row, sum) : V{};
  writer.finish_warp(index, term);
}

template <class V>
inline constexpr int long_batch = sizeof(V) > sizeof(double) ? 4 : 8;
template <class V>
inline constexpr int short_batch = std::is_floating_point_v<V> ? 4 : long_batch<V>;

/// As many blocks as leave a batch its registers. Constants need fewer, and so do floats that
/// are not looked up.
template <int Batch, class Values, class V = Values::Value>
constexpr int slice_blocks() {
  const bool light = (std::is_same_v<V, float> && !std::is_same_v<Values, DictionaryValues<V>>) ||
                     !has_codes<Values>;
  const int threads = Batch == long_batch<V> ? (light ? 1280 : 1024) : (light ? 2048 : 1536);
  return std::min(threads, int{resident_threads}) / warp_block_threads;
}

template <int Batch, bool Plain, class Values, class X, class V = Values::Value>
__global__ void __launch_bounds__(warp_block_threads, slice_blocks<Batch, Values>())
    slices_kernel(SliceReader<Batch, Values> reader, u32 count, X x, SplitRows<V> split,
                  RowWriter<V> writer) {
  const u32 index = warp_in_grid();
  if (index >= count) return;
  const SliceHead head = reader.head(index);
  if constexpr (!Plain) {
    if (writer.diagonal != nullptr) prefetch_to_l2(writer.diagonal + head.slice.target + lane_id());
  }
  if constexpr (is_by_row<Values>)
    reader.values.constant = reader.values.of_row[row_of_lane(head, split.pieces)];
  await_previous_kernel();
  write_slice<Plain>(index, head, reader.sum_lane(head, x), split, writer);
}

template <class Values, class V, class Use>
void with_kernel(const SliceLayout& layout, const RegionCall<Values, V>& call, Use use) {
  const auto in_batches = [&]<int Batch, bool Plain, class X>(X x) {
    use(slices_kernel<Batch, Plain, Values, X>, a_warp_each(layout.count()),
        read_slices<Batch>(layout, call.values), layout.count(), x, call.split(layout.pieces),
        call.writer);
  };
  // Strides and a separate diagonal take registers and time that the usual kernels can't spare.
  if (!call.x.is_contiguous()) return in_batches.template operator()<short_batch<V>, false>(call.x);
  if (!call.writer.is_plain())
    return in_batches.template operator()<short_batch<V>, false>(call.x.data);
  if (has_codes<Values> ? layout.long_batches : layout.long_batches_without_values)
    return in_batches.template operator()<long_batch<V>, true>(call.x.data);
  // With no codes there are the most warps, where only the general kernel fits the registers.
  in_batches.template operator()<short_batch<V>, has_codes<Values>>(call.x.data);
}

}  // namespace tamis::detail
