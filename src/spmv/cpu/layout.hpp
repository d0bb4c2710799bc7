// How the CPU plan stores a matrix: what set-up writes and the kernels read.
//
// The rows are cut into blocks, and a block is the sum of its parts. A part has one layout, which
// says where its entries lie, and one coding of their values. Values are stored in the order that
// the layout's kernel meets them, one for each slot; a slot is an entry or padding.
// A part with twins stores one entry of each pair, and its kernel adds the terms of both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "src/runtime/host_buffer.hpp"

namespace tamis::detail::cpu {

enum class Layout : std::uint8_t { bands, slices, scattered };

enum class Coding : std::uint8_t {
  plain,
  exact_floats,     ///< doubles, stored as the floats that equal them
  dictionary,       ///< a byte for each slot
  wide_dictionary,  ///< two bytes for each slot
  per_diagonal,     ///< one value for all the slots of a Diagonal
  constant,
};

/// What a byte can number.
inline constexpr std::size_t max_dictionary_values = 256;

/// What a stored entry (i, j) says about its twin (j, i), which is then not stored.
enum class Twins : std::uint8_t { none, equal, conjugate };

/// The bands layout takes this many rows at a time: a band.
inline constexpr int band_rows = 32;

/// Row i of a band has an entry in column `first_column + i` if bit i of `present` is set. All
/// those columns exist, present or not.
struct Diagonal {
  std::uint32_t first_column;
  std::uint32_t present;
};

inline constexpr int slice_lanes = 8;
inline constexpr int max_slice_height = 3;

/// A longer list fills all the lanes of a slice well enough by itself.
inline constexpr std::uint32_t max_lane_length = 127;

/// A Slice numbers its rows in 16 bits.
inline constexpr int max_sliced_rows = 1 << 16;

/// The columns that 16 bits reach from a part's first column.
inline constexpr std::uint32_t window_columns = 1 << 16;

/// Eight lists of columns, one for each lane, interleaved and padded to the first, which is the
/// longest. A list serves `height` consecutive rows, so each step has 8 column codes and
/// `height` times 8 values.
struct Slice {
  std::uint16_t rows[slice_lanes];
  std::uint8_t lengths[slice_lanes];
  std::uint8_t height;
  /// How many lanes have rows of their own; 0 if one long list is dealt out over all the lanes,
  /// which then all name its row.
  std::uint8_t lists;
};

/// Scattered entries in column order. Each is a word: its row in the low `row_bits`, and
/// above them its distance from the column before. A gap too wide for that starts a new run.
struct Run {
  std::uint32_t first_column;
  std::uint32_t entries;
};

/// | layout    | a header is                 | an index is      |
/// | bands     | a band's count of diagonals | a Diagonal       |
/// | slices    | a Slice                     | a 16-bit column  |
/// | scattered | a Run                       | a word           |
struct Part {
  Layout layout{};
  Coding coding{};
  /// Its columns are those of the block's own rows, and are numbered as they are.
  bool is_inner = false;
  Twins twins{};              ///< inner parts only, so that a block writes no row but its own
  bool short_words = false;   ///< scattered only: 16 bits, not 32
  bool sweeps_x = false;      ///< slices only: x is fetched a fixed distance past their columns
  std::uint8_t row_bits = 0;  ///< scattered only
  std::uint32_t first_column = 0;  ///< slices only, and 0 if they are inner
  std::uint32_t entries = 0;       ///< not counting twins
  std::uint32_t dictionary_size = 0;
  std::uint32_t header_count = 0;
  std::uint32_t x_line_count = 0;
  const void* headers = nullptr;
  const void* indices = nullptr;
  const void* values = nullptr;
  const void* dictionary = nullptr;
  /// Slices only, where x outgrows the cache and isn't swept: a column in each line of x that they
  /// read, in the order of first use.
  const std::uint16_t* x_lines = nullptr;
  /// Only where values may change: for each slot, its entry's place among the block's.
  std::span<const std::uint32_t> sources{};
};

}  // namespace tamis::detail::cpu
