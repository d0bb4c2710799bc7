// The second half of building slices: a warp writes each in its smallest index form.
#include <cuda_pipeline_primitives.h>

#include <utility>

#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/arranger.hpp"
#include "kernels/spmv/plan/slices/cut.cuh"
#include "kernels/spmv/plan/slices/layout.hpp"
#include "kernels/spmv/plan/warp_set.cuh"

namespace tamis::detail {
namespace {

// The entries that one lane of a slice takes.
struct Share {
  u32 first = 0;
  u32 stride = 0;  // the number of lanes on its row
  u32 length = 0;
  u32 row_length = 0;
  u32 row_lanes = 0;  // as a set

  __device__ u32 entry(u32 step) const { return first + step * stride; }
};

// A slice's columns in shared memory, with a gap after every 32 so that rows meet different banks.
struct StagedColumns {
  static constexpr u32 room = long_lane_entries * (warp_size + 1);
  u32* memory;
  u32 first_entry;

  __device__ u32& operator[](u32 entry) const {
    return memory[entry - first_entry + (entry - first_entry) / warp_size];
  }
};

struct SliceEncoder {
  Pattern pattern;
  const Cut* cuts;
  const Piece* pieces;

  struct Entries {
    u32 begin;
    u32 end;
  };
  /// Of some rows of a cut, or of its piece.
  __device__ Entries entries_of(Cut cut, u32 first_row, u32 rows) const {
    if (cut.piece == none) return {pattern.offsets[first_row], pattern.offsets[first_row + rows]};
    return {piece_begin(pattern, pieces[cut.piece], cut.piece),
            piece_begin(pattern, pieces[cut.piece], cut.piece + 1)};
  }
  __device__ Entries entries_of(Cut cut) const {
    return entries_of(cut, cut.first_row, __popc(cut.row_starts));
  }

  __device__ Share share_of(Cut cut) const {
    const int lane = lane_id();
    if (lane >= static_cast<int>(cut.lanes)) return {};
    const auto [begin, end] =
        entries_of(cut, cut.first_row + __popc(cut.row_starts & lanes_through(lane)) - 1, 1);
    const int first_lane = run_begin(cut.row_starts, lane);
    const int end_lane = run_end(cut.row_starts, lane, static_cast<int>(cut.lanes));
    const u32 first = begin + lane - first_lane;
    const u32 stride = end_lane - first_lane;
    return {first, stride, first < end ? ceil_div(end - first, stride) : 0, end - begin,
            lanes_through(end_lane - 1) & ~lanes_below(first_lane)};
  }

  // Whether this lane's row has just the columns of the row before it in the slice.
  __device__ static bool repeats_columns(Share share, StagedColumns columns) {
    const int lane_before = lowest_lane(share.row_lanes) - 1;
    const u32 length_before = from_lane(share.row_length, max(lane_before, 0));
    bool same = lane_before >= 0 && share.row_length > 0 && length_before == share.row_length;
    for (u32 step = 0; same && step < share.length; ++step) {
      same = columns[share.entry(step)] == columns[share.entry(step) - share.row_length];
    }
    return (lanes_where(!same) & share.row_lanes) == 0 && same;
  }

  template <class Code>
  __device__ static void write(Share share, Lane lane, u32 steps, StagedColumns staged, Code* codes,
                               u32* sources) {
    const u32 below = lanes_below(lane_id());
    const u32 owners = lanes_where(lane.owns_columns());
    u32 entry = share.first;
    for (u32 step = 0, placed = 0, listed = 0; step < steps; ++step, entry += share.stride) {
      const u32 takers = lanes_where(step < share.length);
      if (step < share.length) {
        sources[placed + __popc(takers & below)] = entry;
        if (lane.owns_columns()) codes[listed + __popc(takers & owners & below)] = staged[entry];
      }
      placed += __popc(takers);
      listed += __popc(takers & owners);
    }
  }

  __device__ void stage(Entries entries, StagedColumns staged) const {
    for (u32 i = entries.begin + lane_id(); i < entries.end; i += warp_size)
      __pipeline_memcpy_async(&staged[i], pattern.columns + i, sizeof(u32));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
  }

  // Turns the staged columns into 16-bit codes, until the pages overflow.
  __device__ static WarpSet find_pages(Entries entries, StagedColumns staged) {
    WarpSet pages;
    for (u32 first = entries.begin; first < entries.end && !pages.overflowed();
         first += warp_size) {
      const u32 i = first + lane_id();
      const u32 column = i < entries.end ? staged[i] : 0;
      const int page = pages.add(i < entries.end, column - column % page_columns);
      if (i < entries.end) staged[i] = column % page_columns * max_pages + page;
    }
    return pages;
  }

  // Returns the slice with its count of words in place of their position. `words` has room for one
  // more than the entries.
  __device__ Slice encode(Cut cut, u32 first_value, u32* staged, u8* lanes, u32* words,
                          u32* sources) const {
    const Entries range = entries_of(cut);
    const Share share = share_of(cut);
    const StagedColumns columns{staged, range.begin};
    stage(range, columns);

    Slice::Shape shape{warp_max(share.length), 0, warp_max(share.stride), cut.piece != none, false};
    const bool repeats = repeats_columns(share, columns);
    const u32 entries = range.end - range.begin;
    const u32 owned = warp_total(repeats ? 0 : share.length);
    shape.shares_columns = 4 * owned < 3 * entries;  // Less doesn't pay for the longer decoding.
    const Lane lane{share.length |
                    (has_lane(cut.row_starts, lane_id()) ? Lane::starts_row_bit : 0) |
                    (shape.shares_columns && repeats ? 0 : Lane::owns_columns_bit)};
    lanes[lane_id()] = lane.bits;

    const u32 listed = (shape.shares_columns ? owned : entries) + (entries > 0 ? 1 : 0);
    __syncwarp();
    const WarpSet pages = find_pages(range, columns);
    const u32 paged_words = pages.size + ceil_div(listed, 2);
    const bool paged = !pages.overflowed() && paged_words < listed;
    const u32 word_count = paged ? paged_words : listed;
    shape.pages = paged ? pages.size : 0;
    if (lane_id() < static_cast<int>(shape.pages)) words[lane_id()] = pages.key;
    if (lane_id() == 0 && listed > 0) words[word_count - 1] = 0;  // the spare
    __syncwarp();
    if (paged) {
      write(share, lane, shape.steps, columns, reinterpret_cast<u16*>(words + shape.pages),
            sources + first_value);
    } else {
      stage(range, columns);
      write(share, lane, shape.steps, columns, words, sources + first_value);
    }
    return {shape.is_piece ? cut.piece : cut.first_row, first_value, word_count, shape.packed()};
  }
};

// Without `first_values`, each slice's values start where the caller's do.
// Threads: a warp a slice, whose columns it first copies to shared memory.
// Bytes: 4 an entry read, and 6 or 8 written.
// Weak: a slice with many pages searches for each.
__global__ void __launch_bounds__(warp_block_threads)
    encode_slices_kernel(SliceEncoder encoder, u32 count, const u32* first_values, Slice* slices,
                         u8* lanes, u32* loose_words, u32* word_counts, u32* sources) {
  __shared__ u32 staged[warp_block_warps][StagedColumns::room];
  const u32 index = warp_in_grid();
  if (index >= count) return;
  const u32 first_value =
      first_values != nullptr ? first_values[index] : encoder.entries_of(encoder.cuts[index]).begin;
  Slice slice =
      encoder.encode(encoder.cuts[index], first_value, staged[warp_in_block()],
                     lanes + u64{index} * warp_size, loose_words + first_value + index, sources);
  if (lane_id() != 0) return;
  word_counts[index] = slice.first_word;
  slice.first_word = first_value + index;
  slices[index] = slice;
}

struct SliceTally {
  u32 with_pages;
  u32 sharing_columns;

  TAMIS_HOST_DEVICE SliceTally operator+(SliceTally other) const {
    return {with_pages + other.with_pages, sharing_columns + other.sharing_columns};
  }
};

// Closes the gaps between the slices' words.
DeviceBuffer<u32> compact_words(Slice* slices, DeviceBuffer<u32>& word_counts,
                                const u32* loose_words, Gpu gpu) {
  const auto count = static_cast<u32>(word_counts.size() - 1);
  DeviceBuffer<u32> compact(counts_to_offsets(word_counts, gpu), gpu);
  const u32* first_word = word_counts.data();
  u32* words = compact.data();
  for_each<warp_size>(count, gpu, [=] __device__(u32 i) {
    const u32* __restrict__ from = loose_words + slices[i].first_value + i;
    u32* __restrict__ to = words + first_word[i];
    const u32 length = first_word[i + 1] - first_word[i];
#pragma unroll 4
    for (u32 k = lane_id(); k < length; k += warp_size) to[k] = load_once(from + k);
    if (lane_id() == 0) slices[i].first_word = first_word[i];
  });
  return compact;
}

}  // namespace

SliceLayout build_slices(Pattern pattern, u32 strips, TakenRows taken, const Arranger& rows,
                         DeviceBuffer<u32>& sources) {
  const Machine machine = rows.machine;
  const Gpu gpu = rows.gpu;
  Cuts cuts = cut_into_slices(pattern, strips, taken, machine, gpu);
  const auto count = static_cast<u32>(cuts.cuts.size());
  const SliceEncoder encoder{pattern, cuts.cuts.data(), cuts.pieces.data()};
  const bool values_move = !cuts.in_row_order || taken.entries > 0;
  DeviceBuffer<u32> first_values(values_move ? count + 1 : 0, gpu);
  if (values_move) {
    generate_into(first_values.data(), count, gpu, [=] __device__(u32 i) {
      const auto [begin, end] = encoder.entries_of(encoder.cuts[i]);
      return end - begin;
    });
    counts_to_offsets(first_values, gpu);
  }
  sources = DeviceBuffer<u32>(pattern.entries - taken.entries, gpu);

  SliceLayout layout;
  layout.slices = DeviceBuffer<Slice>(count, gpu);
  layout.lanes = DeviceBuffer<u8>(std::size_t{count} * warp_size, gpu);
  Slice* slices = layout.slices.data();
  DeviceBuffer<u32> word_counts(count + 1, gpu);
  DeviceBuffer<u32> loose_words(sources.size() + count, gpu);
  launch(encode_slices_kernel, a_warp_each(count), gpu.stream, encoder, count, first_values.data(),
         slices, layout.lanes.data(), loose_words.data(), word_counts.data(), sources.data());
  layout.indices = rows.effort == Effort::least
                       ? std::move(loose_words)
                       : compact_words(slices, word_counts, loose_words.data(), gpu);

  const SliceTally totals =
      transform_reduce(count, gpu, SliceTally{}, Sum{}, [=] __device__(u32 i) {
        return SliceTally{slices[i].pages() > 0, slices[i].shares_columns()};
      });
  layout.slices_with_pages = totals.with_pages;
  layout.slices_sharing_columns = totals.sharing_columns;
  // Short batches fit more warps, which only pays where slices are many and have few steps. With no
  // values to load, it pays at any length unless x is far away.
  const bool is_one_wave = count <= 64 * machine.multiprocessors;
  layout.long_batches = is_one_wave || sources.size() >= std::size_t{10} * warp_size * count;
  layout.long_batches_without_values = is_one_wave || totals.with_pages < count / 2;
  layout.lane_entries = cuts.lane_entries;
  layout.in_row_order = cuts.in_row_order;
  layout.pieces = std::move(cuts.pieces);
  layout.strip_slices = std::move(cuts.strip_cuts);
  return layout;
}

void add_slices(Arranger& rows, TakenRows taken) {
  DeviceBuffer<u32> sources;
  SliceLayout slices = build_slices(rows.pattern, 1, taken, rows, sources);
  if (slices.count() > 0)
    rows.add(std::move(slices), rows.pattern.entries - taken.entries, std::move(sources));
}

Description describe(const SliceLayout& layout) {
  return {"slices",
          "16 bits in " + percent_of(layout.slices_with_pages, layout.count()) +
              " of slices, shared by rows in " +
              percent_of(layout.slices_sharing_columns, layout.count()),
          "no other layout pays, so the caches serve x"};
}

}  // namespace tamis::detail
