// Turns one block into parts. Each layout in turn takes the entries that suit it, and leaves the
// rest to the next. Layouts see no values: they say which entry fills each slot.
#pragma once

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
  std::vector<Entry> entries{};  ///< those not yet taken, by row and then by column
  std::vector<Entry> scratch{};

  std::vector<Part> parts{};  ///< so far without values
  /// The source of every slot of every part. Padding repeats a neighbour's.
  std::vector<std::uint32_t> sources{};
  std::vector<std::size_t> sources_ends{};  ///< for each part

  template <class Header, class Code>
  void add_part(Part part, const std::vector<Header>& headers, const std::vector<Code>& indices,
                Arena& arena) {
    part.header_count = static_cast<std::uint32_t>(headers.size());
    part.headers = arena.copy(headers);
    part.indices = arena.copy(indices);
    parts.push_back(part);
    sources_ends.push_back(sources.size());
  }
};

/// Takes the main diagonal alone, as bands.
void pack_main_diagonal(Draft& draft, Arena& arena);

/// Takes the well-filled diagonals, if they hold most of the entries.
void pack_bands(Draft& draft, Arena& arena);

/// Takes each window of columns that holds enough entries for each row. The block may have up to
/// 65536 rows.
void pack_slices(Draft& draft, Arena& arena);

/// Takes all that is left.
void pack_scattered(Draft& draft, Arena& arena);

enum class Codings : std::uint8_t { plain_and_changing, no_dictionary, all };

/// Whether only the main diagonal keeps the block's `values` from a much smaller coding, as with a
/// potential or a shift added to a fixed operator.
template <Scalar T>
bool varies_only_on_diagonal(const Draft& draft, const T* values, Codings codings);

/// Gives `part` the values that `sources` name, in the smallest of `codings` that keeps every bit.
template <Scalar T>
void pack_values(Part& part, const T* values, std::span<const std::uint32_t> sources,
                 Codings codings, Arena& arena);

}  // namespace tamis::detail::cpu
