// Where a file's entries go, kept compactly while it is read.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "formats/read/matrix_file.hpp"

namespace tamis::detail {

/// One chunk's entries without their values.
template <Index I>
struct Places {
  /// From this entry on, until the next mark, entries are on consecutive lines.
  struct LineMark {
    std::int32_t entry;
    std::int64_t line;
  };

  std::vector<std::pair<I, I>> cells;
  std::vector<LineMark> marks;  ///< Only for a coordinate file with a symmetry

  std::int64_t line_of(std::int32_t entry) const {
    const auto mark = std::ranges::upper_bound(marks, entry, {}, &LineMark::entry) - 1;
    return mark->line + (entry - mark->entry);
  }
};

template <Index I>
Places<I> places_of(const std::vector<FileEntry>& entries, const MatrixMarketHeader& header) {
  const bool array = header.layout == FileLayout::array;
  Places<I> places;
  places.cells.resize(entries.size());
  for (std::int32_t k = 0; k < std::ssize(entries); ++k) {
    const FileEntry& entry = entries[k];
    places.cells[k] = {static_cast<I>(entry.row), static_cast<I>(entry.column)};
    if (header.symmetry == Symmetry::general) continue;
    if (!array && (k == 0 || entry.line != entries[k - 1].line + 1)) {
      places.marks.push_back({k, entry.line});
    }
  }
  return places;
}

/// A file with a symmetry that lists both (i,j) and (j,i) may mean their sum or either alone. Names
/// the first line at which that shows. Only `repeat_rows`, which must rise, are searched.
template <Index I>
void require_one_side(const std::vector<Places<I>>& chunks, const std::vector<I>& repeat_rows,
                      const std::string& file) {
  struct Listing {
    I low, high;
    std::int64_t line_and_side;
    auto operator<=>(const Listing&) const = default;
  };
  const auto repeats = [&](I row) { return std::ranges::binary_search(repeat_rows, row); };
  std::vector<Listing> listings;
  for (const Places<I>& chunk : chunks) {
    for (std::int32_t k = 0; k < std::ssize(chunk.cells); ++k) {
      const auto [row, column] = chunk.cells[k];
      if (row == column || !(repeats(row) || repeats(column))) continue;
      listings.push_back(
          {std::min(row, column), std::max(row, column), 2 * chunk.line_of(k) + (row < column)});
    }
  }
  std::sort(listings.begin(), listings.end());
  const Listing* first = nullptr;
  for (std::size_t k = 1; k < listings.size(); ++k) {
    const Listing& a = listings[k - 1];
    const Listing& b = listings[k];
    if (a.low != b.low || a.high != b.high || a.line_and_side % 2 == b.line_and_side % 2) continue;
    if (first == nullptr || b.line_and_side < first->line_and_side) first = &b;
  }
  if (first == nullptr) return;
  throw ParseError(file, first->line_and_side / 2,
                   fmt::format("both ({0},{1}) and ({1},{0}) are listed, but the banner's symmetry "
                               "implies one from the other; should it say 'general'?",
                               first->high + 1, first->low + 1));
}

}  // namespace tamis::detail
