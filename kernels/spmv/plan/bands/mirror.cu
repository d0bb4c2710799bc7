// Finding the lines of finished bands that their mirror images can stand for. A warp takes a band.
#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/arranger.hpp"

namespace tamis::detail {
namespace {

/// Bit d of each is for diagonal d.
struct DroppedLines {
  u32 all;
  u32 conjugated;
};

/// A diagonal of a band; `band` is `none` if there is no such line.
struct Line {
  u32 band;
  u32 diagonal;
};

struct MirrorFinder {
  const Band* bands;
  const u32* words;
  u32* sources;
  const u32* band_of_group;
  u32 first_row;  ///< of the region
  ValueBits values;

  /// Where the first row of a band's diagonal has its column, counted as the region's rows are.
  __device__ int start_of(Band band, u32 diagonal) const {
    return static_cast<int>(words[band.first_word + diagonal] - first_row);
  }

  /// The line that holds the mirror image of the earlier or the later part of a diagonal.
  __device__ Line image_of(Band band, u32 diagonal, int part) const {
    const int start = start_of(band, diagonal);
    const int group = (start - (start & int{Band::rows - 1})) / int{Band::rows} + part;
    const u32 index = group < 0 ? none : band_of_group[group];
    if (index == none || bands[index].is_constant()) return {none, 0};
    const Band other = bands[index];
    const u32 wanted = other.first_row + band.first_row - start + first_row;
    const int lane = lane_id();
    const u32 found =
        lanes_where(lane < other.diagonals && words[other.first_word + lane] == wanted);
    return {found != 0 ? index : none, static_cast<u32>(lowest_lane(found))};
  }

  /// Calls `visit(entry, image)` for each of the lane's entries on a diagonal. `image` points at
  /// the source of the position that mirrors it, or is null.
  template <class Visit>
  __device__ void walk(Band band, u32 diagonal, Visit visit) const {
    const Line images[] = {image_of(band, diagonal, 0), image_of(band, diagonal, 1)};
    const u32 shift = start_of(band, diagonal) & (Band::rows - 1);
    for (u32 row = lane_id(); row < Band::rows; row += warp_size) {
      const u32 entry = sources[band.first_value + diagonal * Band::rows + row];
      const Line image = row + shift < Band::rows ? images[0] : images[1];
      if (entry == none) continue;
      visit(entry, image.band == none
                       ? nullptr
                       : sources + (bands[image.band].first_value + image.diagonal * Band::rows +
                                    (row + shift) % Band::rows));
    }
  }

  /// Padding in the image can take any value, which lets a boundary row lack its neighbours'
  /// entries.
  __device__ DroppedLines survey(Band band) const {
    DroppedLines dropped{};
    for (u32 d = 0; d < band.diagonals && !band.is_constant(); ++d) {
      if (start_of(band, d) >= static_cast<int>(band.first_row)) continue;
      bool same = true;
      bool conjugate = values.complex;
      walk(band, d, [&](u32 entry, const u32* image) {
        same = same && image != nullptr && (*image == none || values.match(entry, *image));
        conjugate =
            conjugate && image != nullptr && *image != none && values.match(entry, *image, true);
      });
      if (lanes_where(!same) == 0) {
        dropped.all |= 1U << d;
      } else if (lanes_where(!conjugate) == 0) {
        dropped.all |= 1U << d;
        dropped.conjugated |= 1U << d;
      }
    }
    return dropped;
  }
};

}  // namespace

void mirror_bands(BuiltBands& built, const Arranger& rows) {
  const Gpu gpu = rows.gpu;
  const u32 count = built.layout.count();
  if (!rows.values.fixed || rows.values.code_bytes < sizeof(float) ||
      built.layout.constant_bands == count)
    return;

  auto groups = filled(built.taken.size() + 1, none, gpu);
  u32* band_of_group = groups.data();
  Band* bands = built.layout.bands.data();
  for_each(count, gpu,
           [=] __device__(u32 b) { band_of_group[bands[b].first_row / Band::rows] = b; });
  const MirrorFinder finder{
      bands,      built.layout.words.data(), built.sources.data(), band_of_group, rows.first_row,
      rows.values};

  DeviceBuffer<DroppedLines> surveys(count, gpu);
  DeviceBuffer<u32> value_offsets(count + 1, gpu);
  DeviceBuffer<u32> word_offsets(count + 1, gpu);
  DroppedLines* dropped = surveys.data();
  u32* first_value = value_offsets.data();
  u32* first_word = word_offsets.data();
  for_each<warp_size>(count, gpu, [=] __device__(u32 b) {
    const Band band = bands[b];
    const DroppedLines lines = finder.survey(band);
    if (lane_id() != 0) return;
    dropped[b] = lines;
    first_value[b] = band.values() - __popc(lines.all) * Band::rows;
    first_word[b] = band.words() + (lines.all != 0 ? 2 * band.diagonals + 1 : 0);
  });
  const u32 kept = counts_to_offsets(value_offsets, gpu);
  const double share = 1 - static_cast<double>(kept) / static_cast<double>(built.sources.size());
  if (share < 0.1) return;

  for_each<warp_size>(count, gpu, [=] __device__(u32 b) {
    for (u32 lines = dropped[b].all; lines != 0; lines &= lines - 1) {
      finder.walk(bands[b], lowest_lane(lines), [](u32 entry, u32* image) {
        if (*image == none) *image = entry;
      });
    }
  });

  DeviceBuffer<u32> new_sources(kept, gpu);
  DeviceBuffer<u32> new_words(counts_to_offsets(word_offsets, gpu), gpu);
  u32* sources = new_sources.data();
  u32* all_words = new_words.data();
  for_each<warp_size>(count, gpu, [=] __device__(u32 b) {
    const Band band = bands[b];
    const u32 lane = lane_id();
    const auto position_of = [&](Line line) {
      return first_value[line.band] +
             __popc(~dropped[line.band].all & lanes_below(static_cast<int>(line.diagonal))) *
                 Band::rows;
    };
    u32* words = all_words + first_word[b];
    for (u32 i = lane; i < band.words(); i += warp_size)
      words[i] = finder.words[band.first_word + i];
    for (u32 i = lane; i < band.values(); i += warp_size) {
      const u32 d = i / Band::rows;
      if (!has_lane(dropped[b].all, static_cast<int>(d)))
        sources[position_of({b, d}) + i % Band::rows] = finder.sources[band.first_value + i];
    }
    if (dropped[b].all == 0) return;
    words += band.words();
    for (u32 i = 0; i < 2U * band.diagonals; ++i) {
      const u32 d = i % band.diagonals;
      const u32 part = i / band.diagonals;
      u32 position = position_of({b, d});
      if (has_lane(dropped[b].all, static_cast<int>(d))) {
        const Line image = finder.image_of(band, d, static_cast<int>(part));
        const u32 shift = finder.start_of(band, d) & (Band::rows - 1);
        position = image.band == none ? 0 : position_of(image) + shift - part * Band::rows;
      }
      if (lane == 0) words[i] = position;
    }
    if (lane == 0) words[std::size_t{2} * band.diagonals] = dropped[b].conjugated;
  });
  for_each(count, gpu, [=] __device__(u32 b) {
    bands[b].first_value = first_value[b];
    bands[b].first_word = first_word[b];
    if (dropped[b].all != 0) bands[b].kind = Band::Values::mirrored;
  });
  built.sources = std::move(new_sources);
  built.layout.words = std::move(new_words);
  built.layout.mirrored_share = share;
}

}  // namespace tamis::detail
