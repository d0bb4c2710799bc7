#include "bench/harness/records/structure.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/runtime/threads.hpp"

namespace tamis::bench {
namespace {

/// Logarithmic, or a diagonal would hide the stray entries that cost the time.
char shade(std::int64_t count, std::int64_t fullest) {
  if (count == 0) return '0';
  const double share = fullest == 1 ? 1 : std::log(count) / std::log(fullest);
  return static_cast<char>('1' + std::lround(8 * share));
}

template <Index I>
std::vector<std::string> draw(std::int64_t rows, std::int64_t cols, std::span<const I> row_offsets,
                              std::span<const I> columns) {
  const std::int64_t height = std::min(rows, max_picture_cells);
  const std::int64_t width = std::min(cols, max_picture_cells);
  if (columns.empty()) return {static_cast<std::size_t>(height), std::string(width, '0')};

  // Rows and columns go to the cell that holds their middle, so a symmetric matrix looks it.
  const auto first_entry = [&](std::int64_t line) {
    return row_offsets[(2 * line * rows + height - 1) / (2 * height)];
  };
  const double cells_per_column = static_cast<double>(width) / static_cast<double>(cols);
  std::vector<std::int64_t> counts(height * width);
  detail::parallel_for(height, 1, [&](std::int64_t line, std::int64_t /*end*/) {
    std::int64_t* cells = &counts[line * width];
    for (const I column : columns.first(first_entry(line + 1)).subspan(first_entry(line))) {
      ++cells[std::min(width - 1, static_cast<std::int64_t>((column + 0.5) * cells_per_column))];
    }
  });

  const std::int64_t fullest = std::ranges::max(counts);
  std::vector<std::string> picture(height);
  for (std::int64_t cell = 0; cell < height * width; ++cell) {
    picture[cell / width] += shade(counts[cell], fullest);
  }
  return picture;
}

}  // namespace

template <Index I>
Structure structure_of(std::int64_t rows, std::int64_t cols, std::span<const I> row_offsets,
                       std::span<const I> columns) {
  Structure structure{.row_lengths = std::vector<std::int64_t>(64),
                      .sparsity = draw(rows, cols, row_offsets, columns)};
  std::uint64_t longest = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::uint64_t length = columns.empty() ? 0 : row_offsets[row + 1] - row_offsets[row];
    ++structure.row_lengths[std::bit_width(length)];
    longest = std::max(longest, length);
  }
  structure.longest_row = static_cast<std::int64_t>(longest);
  structure.row_lengths.resize(std::bit_width(longest) + 1);
  return structure;
}

template Structure structure_of(std::int64_t, std::int64_t, std::span<const std::int32_t>,
                                std::span<const std::int32_t>);
template Structure structure_of(std::int64_t, std::int64_t, std::span<const std::int64_t>,
                                std::span<const std::int64_t>);

}  // namespace tamis::bench
