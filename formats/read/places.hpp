// Where a file's entries go, kept compactly while it is read.
#pragma once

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
Places<I> places_of(const std::vector<FileEntry>& entries, const MatrixMarketHeader& header);

/// A file with a symmetry that lists both (i,j) and (j,i) may mean their sum or either alone. Names
/// the first line at which that shows. Only `repeat_rows`, which must rise, are searched.
template <Index I>
void require_one_side(const std::vector<Places<I>>& chunks, const std::vector<I>& repeat_rows,
                      const std::string& file);

}  // namespace tamis::detail
