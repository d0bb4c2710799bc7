// A warp surveys each 128 rows; once a scan has placed those that suit, a warp writes each.
#include "kernels/backend/loops.hpp"
#include "kernels/spmv/plan/arranger.hpp"
#include "kernels/spmv/plan/bands/layout.hpp"
#include "kernels/spmv/plan/warp_set.cuh"

namespace tamis::detail {
namespace {

struct Tally {
  u32 entries;
  u32 constant_bands;
};

struct BandEncoder {
  Pattern pattern;
  ValueBits values;

  __device__ u32 entries_in(u32 first_row) const {
    return pattern.offsets[min(first_row + Band::rows, pattern.rows)] - pattern.offsets[first_row];
  }

  // Calls `visit(has_entry, entry, row in the band, diagonal)` on all lanes together, until they
  // have seen every entry. Returns false, early, for too many diagonals or a repeated column.
  // Bit d of `present[j]` comes to say whether the lane's row j has diagonal d.
  template <class Visit>
  __device__ bool walk(u32 first_row, WarpSet& diagonals, u32 (&present)[Band::rows_a_lane],
                       Visit visit) const {
#pragma unroll
    for (int j = 0; j < Band::rows_a_lane; ++j) {
      const u32 row = j * warp_size + lane_id();
      const u32 end = pattern.offsets[min(first_row + row + 1, pattern.rows)];
      for (u32 entry = pattern.offsets[min(first_row + row, pattern.rows)];
           lanes_where(entry < end) != 0; ++entry) {
        const bool active = entry < end;
        const int diagonal = diagonals.add(active, active ? pattern.columns[entry] - row : 0);
        const u32 bit = active ? 1U << diagonal : 0;
        if (diagonals.overflowed() || lanes_where((present[j] & bit) != 0) != 0) return false;
        present[j] |= bit;
        visit(active, entry, row, diagonal);
      }
    }
    return true;
  }

  // Returns a band with no diagonals where slices would serve better.
  __device__ Band survey(u32 first_row) const {
    WarpSet diagonals;
    u32 present[Band::rows_a_lane]{};
    u32 first_entry = 0;  // Lane d keeps that of diagonal d.
    int known = 0;
    bool constant = values.fixed;
    const auto compare = [&](bool active, u32 entry, u32 /*row*/, int diagonal) {
      if (!constant) return;
      for (; known < diagonals.size; ++known) {
        const u32 first = from_lane(entry, lowest_lane(lanes_where(active && diagonal == known)));
        if (lane_id() == known) first_entry = first;
      }
      const u32 first = from_lane(first_entry, diagonal);
      constant = lanes_where(active && !values.match(entry, first)) == 0;
    };
    if (!walk(first_row, diagonals, present, compare)) return {};

    const Band band{first_row, 0, 0, static_cast<u16>(diagonals.size),
                    constant ? Band::Values::constant : Band::Values::own};
    const u32 entries = entries_in(first_row);
    const bool smaller = band.words() * sizeof(u32) + u64{band.values()} * values.code_bytes <
                         entries * (sizeof(u16) + values.code_bytes) + Band::rows;
    const bool busy = 6 * entries >= band.diagonals * Band::rows;
    return smaller && busy ? band : Band{};
  }

  __device__ void write(Band band, u32* words, u32* sources) const {
    const int lane = lane_id();
    WarpSet diagonals;
    u32 present[Band::rows_a_lane]{};
    walk(band.first_row, diagonals, present, [&](bool active, u32 entry, u32 row, int diagonal) {
      if (!active) return;
      if (band.is_constant()) {
        atomicMin(sources + diagonal, entry);
      } else {
        sources[diagonal * Band::rows + row] = entry;
      }
    });
    if (lane < band.diagonals) words[lane] = diagonals.key;
    u32* masks = words + band.diagonals + lane;
    for (u32 first = 0; first < band.diagonals;
         first += Band::diagonals_a_mask, masks += warp_size) {
      u32 mask = 0;
#pragma unroll
      for (int j = 0; j < Band::rows_a_lane; ++j) mask |= (present[j] >> first & 0xff) << 8 * j;
      *masks = mask;
    }
  }
};

}  // namespace

bool try_bands(Arranger& rows) {
  const Gpu gpu = rows.gpu;
  const u32 least_bands = least_band_rows(rows.machine) / Band::rows;
  const u32 groups = ceil_div(rows.pattern.rows, Band::rows);
  if (groups < least_bands) return false;
  const BandEncoder encoder{rows.pattern, rows.values};
  DeviceBuffer<Band> surveys(groups, gpu);
  Band* surveyed = surveys.data();
  for_each<warp_size>(groups, gpu, [=] __device__(u32 group) {
    const Band band = encoder.survey(group * Band::rows);
    if (lane_id() == 0) surveyed[group] = band;
  });

  DeviceBuffer<u32> offsets[3];
  for (DeviceBuffer<u32>& each : offsets) each = {groups + 1, gpu};
  u32* index = offsets[0].data();
  u32* first_value = offsets[1].data();
  u32* first_word = offsets[2].data();
  auto tally = zeroed<Tally>(1, gpu);
  Tally* totals = tally.data();
  BuiltBands built;
  built.taken = tabulate<u8>(groups, gpu, [=] __device__(u32 group) {
    const Band band = surveyed[group];
    index[group] = band.diagonals > 0 ? 1 : 0;
    first_value[group] = band.values();
    first_word[group] = band.words();
    if (band.diagonals > 0) atomicAdd(&totals->entries, encoder.entries_in(band.first_row));
    if (band.diagonals > 0 && band.is_constant()) atomicAdd(&totals->constant_bands, 1U);
    return band.diagonals > 0;
  });
  const u32 count = counts_to_offsets(offsets[0], gpu);
  if (count < least_bands) return false;

  built.layout.bands = DeviceBuffer<Band>(count, gpu);
  built.sources = filled(counts_to_offsets(offsets[1], gpu), none, gpu);
  built.layout.words = DeviceBuffer<u32>(counts_to_offsets(offsets[2], gpu), gpu);
  Band* bands = built.layout.bands.data();
  u32* words = built.layout.words.data();
  u32* sources = built.sources.data();
  for_each<warp_size>(groups, gpu, [=] __device__(u32 group) {
    Band band = surveyed[group];
    if (band.diagonals == 0) return;
    band.first_value = first_value[group];
    band.first_word = first_word[group];
    if (lane_id() == 0) bands[index[group]] = band;
    encoder.write(band, words + band.first_word, sources + band.first_value);
  });

  const Tally counted = read_back(totals, gpu);
  built.entries = counted.entries;
  built.layout.constant_bands = counted.constant_bands;
  if (rows.effort == Effort::thorough) mirror_bands(built, rows);
  rows.add(std::move(built.layout), built.entries, std::move(built.sources));
  add_slices(rows, {built.taken.data(), built.entries});
  return true;
}

Description describe(const BandLayout& layout) {
  const std::string mirrored = ", and " + percent_of(layout.mirrored_share, 1) +
                               " of the others read from their mirror images";
  return {"bands",
          "diagonals, constant in " + percent_of(layout.constant_bands, layout.count()) +
              " of bands" + (layout.mirrored_share > 0 ? mirrored : ""),
          "neighbouring rows share their diagonals"};
}

}  // namespace tamis::detail
