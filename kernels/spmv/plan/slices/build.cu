// The second half of building slices. A warp surveys each slice and picks its smallest index form;
// once a scan has placed the slices, a warp writes each.
#include <utility>

#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/arranger.hpp"
#include "kernels/spmv/plan/slices/cut.hpp"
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

__device__ u32 page_of(u32 column) { return column - column % page_columns; }

struct SliceTally {
  u32 with_pages;
  u32 sharing_columns;
};

struct SliceEncoder {
  Pattern pattern;
  const Cut* cuts;
  const Piece* pieces;

  __device__ Share share_of(Cut cut) const {
    const int lane = lane_id();
    if (lane >= static_cast<int>(cut.lanes)) return {};
    const u32 row = cut.first_row + __popc(cut.row_starts & lanes_through(lane)) - 1;
    const bool whole = cut.piece == none;
    const u32 begin =
        whole ? pattern.offsets[row] : piece_begin(pattern, pieces[cut.piece], cut.piece);
    const u32 end =
        whole ? pattern.offsets[row + 1] : piece_begin(pattern, pieces[cut.piece], cut.piece + 1);
    const int first_lane = run_begin(cut.row_starts, lane);
    const int end_lane = run_end(cut.row_starts, lane, static_cast<int>(cut.lanes));
    const u32 first = begin + lane - first_lane;
    const u32 stride = end_lane - first_lane;
    return {first, stride, first < end ? ceil_div(end - first, stride) : 0, end - begin,
            lanes_through(end_lane - 1) & ~lanes_below(first_lane)};
  }

  __device__ u32 column(Share share, u32 step) const {
    return step < share.length ? pattern.columns[share.entry(step)] : 0;
  }

  // Whether this lane's row has just the columns of the row before it in the slice.
  __device__ bool repeats_columns(Share share) const {
    const int lane_before = lowest_lane(share.row_lanes) - 1;
    const u32 length_before = from_lane(share.row_length, max(lane_before, 0));
    bool same = lane_before >= 0 && share.row_length > 0 && length_before == share.row_length;
    for (u32 step = 0; same && step < share.length; ++step) {
      same = column(share, step) == pattern.columns[share.entry(step) - share.row_length];
    }
    return (lanes_where(!same) & share.row_lanes) == 0 && same;
  }

  // Returns the slice with its counts in place of its positions, and sets this lane's byte.
  __device__ Slice survey(u32 index, u8& lane_byte) const {
    const Cut cut = cuts[index];
    const Share share = share_of(cut);
    const u32 entries = warp_total(share.length);
    Slice::Shape shape{warp_max(share.length), 0, warp_max(share.stride), cut.piece != none, false};

    const bool repeats = repeats_columns(share);
    const u32 owned = warp_total(repeats ? 0 : share.length);
    shape.shares_columns = 4 * owned < 3 * entries;  // Less doesn't pay for the longer decoding.
    const u32 listed = (shape.shares_columns ? owned : entries) + (entries > 0 ? 1 : 0);
    lane_byte = share.length | (has_lane(cut.row_starts, lane_id()) ? Lane::starts_row_bit : 0) |
                (shape.shares_columns && repeats ? 0 : Lane::owns_columns_bit);

    WarpSet pages;
    for (u32 step = 0; step < shape.steps && !pages.overflowed(); ++step) {
      pages.add(step < share.length, page_of(column(share, step)));
    }
    const u32 paged_words = pages.size + ceil_div(listed, 2);
    const bool paged = !pages.overflowed() && paged_words < listed;
    shape.pages = paged ? pages.size : 0;
    return {shape.is_piece ? cut.piece : cut.first_row, entries, paged ? paged_words : listed,
            shape.packed()};
  }

  __device__ void write(u32 index, Slice slice, Lane lane, u32* words, u32* sources) const {
    const Share share = share_of(cuts[index]);
    const bool paged = slice.pages() > 0;
    const u32 below = lanes_below(lane_id());
    const u32 owners = lanes_where(lane.owns_columns());
    WarpSet pages;
    u32 listed = 0;
    for (u32 step = 0; step < slice.steps(); ++step) {
      const bool active = step < share.length;
      const u32 takers = lanes_where(active);
      if (active) sources[__popc(takers & below)] = share.entry(step);
      sources += __popc(takers);

      u32 code = column(share, step);
      if (paged) code = code % page_columns * max_pages + pages.add(active, page_of(code));
      if (active && lane.owns_columns()) {
        const u32 position = listed + __popc(takers & owners & below);
        if (paged) {
          reinterpret_cast<u16*>(words + slice.pages())[position] = static_cast<u16>(code);
        } else {
          words[position] = code;
        }
      }
      listed += __popc(takers & owners);
    }
    if (lane_id() < pages.size) words[lane_id()] = pages.key;
  }
};

}  // namespace

SliceLayout build_slices(Pattern pattern, u32 strips, TakenRows taken, Machine machine, Gpu gpu,
                         DeviceBuffer<u32>& sources) {
  Cuts cuts = cut_into_slices(pattern, strips, taken, machine, gpu);
  const auto count = static_cast<u32>(cuts.cuts.size());
  const SliceEncoder encoder{pattern, cuts.cuts.data(), cuts.pieces.data()};

  SliceLayout layout;
  layout.slices = DeviceBuffer<Slice>(count, gpu);
  layout.lanes = DeviceBuffer<u8>(std::size_t{count} * warp_size, gpu);
  DeviceBuffer<u32> value_offsets(count + 1, gpu);
  DeviceBuffer<u32> word_offsets(count + 1, gpu);
  auto tally = zeroed<SliceTally>(1, gpu);
  Slice* slices = layout.slices.data();
  u8* lanes = layout.lanes.data();
  u32* first_value = value_offsets.data();
  u32* first_word = word_offsets.data();
  SliceTally* counts = tally.data();

  for_each<warp_size>(count, gpu, [=] __device__(u32 i) {
    const Slice slice = encoder.survey(i, lanes[u64{i} * warp_size + lane_id()]);
    if (lane_id() != 0) return;
    slices[i] = slice;
    first_value[i] = slice.first_value;
    first_word[i] = slice.first_word;
  });
  sources = DeviceBuffer<u32>(counts_to_offsets(value_offsets, gpu), gpu);
  layout.indices = zeroed<u32>(counts_to_offsets(word_offsets, gpu), gpu);
  for_each(count, gpu, [=] __device__(u32 i) {
    slices[i].first_value = first_value[i];
    slices[i].first_word = first_word[i];
    if (slices[i].pages() > 0) atomicAdd(&counts->with_pages, 1U);
    if (slices[i].shares_columns()) atomicAdd(&counts->sharing_columns, 1U);
  });
  u32* indices = layout.indices.data();
  u32* source = sources.data();
  for_each<warp_size>(count, gpu, [=] __device__(u32 i) {
    encoder.write(i, slices[i], Lane{lanes[u64{i} * warp_size + lane_id()]},
                  indices + first_word[i], source + first_value[i]);
  });

  const SliceTally totals = read_back(counts, gpu);
  layout.slices_with_pages = totals.with_pages;
  layout.slices_sharing_columns = totals.sharing_columns;
  // Short batches fit more warps, which only pays where slices are many and have few steps.
  layout.is_one_wave = count <= 64 * machine.multiprocessors;
  layout.long_batches = layout.is_one_wave || sources.size() >= std::size_t{10} * warp_size * count;
  layout.lane_entries = cuts.lane_entries;
  layout.pieces = std::move(cuts.pieces);
  layout.strip_slices = std::move(cuts.strip_cuts);
  return layout;
}

void add_slices(Arranger& rows, TakenRows taken) {
  DeviceBuffer<u32> sources;
  SliceLayout slices = build_slices(rows.pattern, 1, taken, rows.machine, rows.gpu, sources);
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
