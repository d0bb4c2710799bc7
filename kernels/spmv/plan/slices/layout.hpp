// Slices: the layout for rows whose columns lie near their neighbours'.
//
// A slice is one warp's work: consecutive rows on up to 32 lanes. A short row takes one lane, and a
// longer one deals its entries in turn to several. Entries are stored step by step: the first of
// every lane, then the second of every lane that has one, and so on. Nothing is padded.
#pragma once

#include "kernels/spmv/plan/layout.hpp"

namespace tamis::detail {

/// A 16-bit code is `offset * max_pages + page`; the slice lists each page's first column.
inline constexpr u32 max_pages = 32;
inline constexpr u32 page_columns = 2048;

/// A slice's part of `indices` is its pages, then a code for each entry, then a spare 0. A code has
/// 16 bits; in a slice with no pages it has 32, and is the column itself.
struct alignas(16) Slice {
  u32 target;       ///< the first row, or the piece
  u32 first_value;  ///< position among the value codes
  u32 first_word;   ///< position in `indices`
  u32 shape;        ///< the fields below, in one register, which bit-fields would not stay in

  struct Shape {
    u32 steps;
    u32 pages;
    u32 widest_row;  ///< in lanes
    bool is_piece;
    bool shares_columns;  ///< some rows use the codes of the row before

    TAMIS_HOST_DEVICE u32 packed() const {
      return steps | pages << 8 | widest_row << 16 | u32{is_piece} << 24 |
             u32{shares_columns} << 25;
    }
  };
  TAMIS_HOST_DEVICE u32 steps() const { return shape & 0xff; }
  TAMIS_HOST_DEVICE u32 pages() const { return shape >> 8 & 0xff; }
  TAMIS_HOST_DEVICE u32 widest_row() const { return shape >> 16 & 0xff; }
  TAMIS_HOST_DEVICE bool is_piece() const { return (shape & 1U << 24) != 0; }
  TAMIS_HOST_DEVICE bool shares_columns() const { return (shape & 1U << 25) != 0; }
};

/// The most entries that a lane takes: in general, and in a small matrix or a plan for very many
/// vectors.
inline constexpr u32 long_lane_entries = 32;
inline constexpr u32 short_lane_entries = 8;

/// A slice's byte for each lane.
struct Lane {
  static constexpr u32 max_length = 63;
  static constexpr u32 starts_row_bit = 64;
  static constexpr u32 owns_columns_bit = 128;
  u32 bits;

  TAMIS_HOST_DEVICE u32 length() const { return bits & max_length; }
  TAMIS_HOST_DEVICE bool starts_row() const { return (bits & starts_row_bit) != 0; }
  TAMIS_HOST_DEVICE bool owns_columns() const { return (bits & owns_columns_bit) != 0; }
};

struct SliceLayout {
  DeviceBuffer<Slice> slices;
  DeviceBuffer<u8> lanes;
  DeviceBuffer<u32> indices;
  DeviceBuffer<Piece> pieces;
  DeviceBuffer<u32> strip_slices;  ///< where each strip's slices begin, and the last one's end
  u32 slices_with_pages = 0;
  u32 slices_sharing_columns = 0;
  u32 lane_entries = 0;  ///< the most that a lane may have
  bool in_row_order = true;
  bool long_batches = false;  ///< more loads in flight for each warp, and so fewer warps
  bool long_batches_without_values = false;

  u32 count() const { return static_cast<u32>(slices.size()); }
  u32 warps() const { return count(); }
  std::size_t bytes() const {
    return slices.size_bytes() + lanes.size_bytes() + indices.size_bytes() + pieces.size_bytes() +
           strip_slices.size_bytes();
  }
};

/// The rows that bands have taken, and that slices must leave out.
struct TakenRows {
  const u8* groups = nullptr;  ///< as BuiltBands::taken
  u32 entries = 0;
};

/// Lays out `pattern`, whose rows are `strips` equal runs that no slice may straddle. Sets
/// `sources` to the entry that belongs at each value position.
SliceLayout build_slices(Pattern pattern, u32 strips, TakenRows taken, const Arranger& rows,
                         DeviceBuffer<u32>& sources);

/// Takes any rows.
void add_slices(Arranger& rows, TakenRows taken = {});

Description describe(const SliceLayout& layout);

}  // namespace tamis::detail
