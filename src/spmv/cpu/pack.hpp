// Turns one block into parts. Each layout in turn takes the entries that suit it, and leaves the
// rest to the next. Layouts see no values: they say which entry fills each slot.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "src/spmv/cpu/arena.hpp"
#include "src/spmv/cpu/layout.hpp"
#include "tamis/types.hpp"

namespace tamis::detail::cpu {

struct Entry {
  std::uint32_t row;  ///< within the block
  std::uint32_t column;
  std::uint32_t source;  ///< its place among the block's values
};

/// A block on its way to being packed. A thread reuses one, to keep its memory.
struct Draft {
  std::int64_t first_row = 0;
  std::uint32_t rows = 0;
  std::uint32_t cols = 0;
  std::size_t value_bytes = 0;
  std::vector<Entry> entries{};  ///< those not yet taken, by row and then by column
  std::vector<Entry> scratch{};
  bool is_inner = false;  ///< as in Part, for `entries`
  Twins twins{};          ///< likewise

  std::span<const std::uint32_t> tile_rows{};  ///< as in Block
  std::vector<Entry> pairs{};  ///< inner entries that stand for their twins too, set aside
  std::vector<Entry> outer{};  ///< a tile's entries that are not inner, set aside

  std::vector<Part> parts{};  ///< so far without values
  /// The source of every slot of every part. Padding repeats a neighbour's.
  std::vector<std::uint32_t> sources{};
  std::vector<std::size_t> sources_ends{};  ///< for each part

  /// Removes the entries whose flag is set, and returns how many.
  std::uint32_t drop(std::span<const std::uint8_t> is_taken) {
    std::size_t left = 0;
    for (std::size_t i = 0; i < is_taken.size(); ++i) {
      entries[left] = entries[i];
      left += is_taken[i] == 0;
    }
    entries.resize(left);
    return static_cast<std::uint32_t>(is_taken.size() - left);
  }

  template <class Header, class Code>
  void add_part(Part part, const std::vector<Header>& headers, const std::vector<Code>& indices,
                Arena& arena) {
    part.is_inner = is_inner;
    part.twins = twins;
    part.header_count = static_cast<std::uint32_t>(headers.size());
    part.headers = arena.copy(headers);
    part.indices = arena.copy(indices);
    parts.push_back(part);
    sources_ends.push_back(sources.size());
  }
};

/// Whether two rows have entries in the same columns.
inline bool have_same_columns(std::span<const Entry> a, std::span<const Entry> b) {
  return std::ranges::equal(a, b, {}, &Entry::column, &Entry::column);
}

/// Takes the main diagonal alone, as bands.
void pack_main_diagonal(Draft& draft, Arena& arena);

/// Takes the well-filled diagonals, if they hold most of the entries.
void pack_bands(Draft& draft, Arena& arena);

/// Takes each window of columns that holds enough entries for each row. The block may have up to
/// 65536 rows.
void pack_slices(Draft& draft, Arena& arena);

/// Takes all that is left.
void pack_scattered(Draft& draft, Arena& arena);

/// Moves to `draft.pairs` one of each two twins within the block that have equal values, or
/// conjugate ones, drops the other, and says which kind they are. Does nothing unless that pays.
/// The block's rows must be columns too.
template <Scalar T>
Twins take_pairs(Draft& draft, const T* values);

/// In rising order: each allows what the one before does.
enum class Codings : std::uint8_t { plain_and_changing, no_dictionary, no_wide_dictionary, all };

/// Whether a sample of the entries off the main diagonal has values that a byte can number.
template <Scalar T>
bool seems_to_have_few_values(const Draft& draft, const T* values);

/// Whether only the main diagonal keeps the block's `values` from a much smaller coding, as with a
/// potential or a shift added to a fixed operator.
template <Scalar T>
bool varies_only_on_diagonal(const Draft& draft, const T* values, Codings codings);

/// Gives `part` the values that `sources` name, in the smallest of `codings` that keeps every bit.
template <Scalar T>
void pack_values(Part& part, const T* values, std::span<const std::uint32_t> sources,
                 Codings codings, Arena& arena);

}  // namespace tamis::detail::cpu
