// Bands: the layout for rows whose entries lie on a few shared diagonals.
//
// A band is one warp's work: 128 consecutive rows, four to a lane, and up to 32 diagonals. It
// stores no column for an entry, only a bit for each row and diagonal that says whether there is
// one. A diagonal whose values equal those of its mirror image stores none.
#pragma once

#include "kernels/spmv/plan/layout.hpp"

namespace tamis::detail {

/// A band's words are the column at which each diagonal meets its first row, modulo 2^32, and then
/// a mask word for each lane and eight diagonals: bit `8 * j + d` is for row `32 * j + lane`.
/// Its values are a line for each diagonal, with padding where a bit is clear.
///
/// A mirrored band has further words. A diagonal's mirror image lies in the lines of two bands, so
/// each diagonal has two value positions, to which a row adds its number: one for the rows before
/// its column reaches a multiple of 128, and one for the rest. The last word has a bit for each
/// diagonal that must be conjugated.
struct alignas(16) Band {
  static constexpr int rows_a_lane = 4;
  static constexpr u32 rows = rows_a_lane * warp_size;
  static constexpr u32 diagonals_a_mask = 8;

  enum class Values : u16 { own, constant, mirrored };

  u32 first_row;
  u32 first_value;
  u32 first_word;
  u16 diagonals;
  Values kind;  ///< `constant` stores one value for each diagonal

  TAMIS_HOST_DEVICE bool is_constant() const { return kind == Values::constant; }
  /// Both before mirroring.
  TAMIS_HOST_DEVICE u32 words() const {
    return diagonals + ceil_div(u32{diagonals}, diagonals_a_mask) * warp_size;
  }
  TAMIS_HOST_DEVICE u32 values() const { return is_constant() ? diagonals : diagonals * rows; }
};

struct BandLayout {
  DeviceBuffer<Band> bands;
  DeviceBuffer<u32> words;
  u32 constant_bands = 0;
  double mirrored_share = 0;                          ///< of the lines
  static constexpr DeviceSpan<const Piece> pieces{};  ///< no row is ever split

  u32 count() const { return static_cast<u32>(bands.size()); }
  u32 warps() const { return count(); }
  std::size_t bytes() const { return bands.size_bytes() + words.size_bytes(); }
};

struct BuiltBands {
  BandLayout layout;
  DeviceBuffer<u32> sources;  ///< the entry that belongs at each value position
  DeviceBuffer<u8> taken;     ///< for each 128 rows, whether they are a band
  u32 entries = 0;
};

/// Drops each line below the main diagonal that its mirror image can stand for, if enough can.
void mirror_bands(BuiltBands& built, const Arranger& rows);

/// Makes a band of every 128 rows that are smaller as one than as slices, and leaves the rest to
/// slices. False if there would be too few bands.
bool try_bands(Arranger& rows);

Description describe(const BandLayout& layout);

/// A warp takes a band in many steps, so it needs plenty of them to keep the device busy.
inline u32 least_band_rows(Machine machine) { return 12 * machine.multiprocessors * Band::rows; }

}  // namespace tamis::detail
