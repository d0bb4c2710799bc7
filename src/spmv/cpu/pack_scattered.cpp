#include <bit>
#include <limits>

#include "src/spmv/cpu/counting_sort.hpp"
#include "src/spmv/cpu/pack.hpp"

namespace tamis::detail::cpu {
namespace {

void sort_by_column(Draft& draft) {
  constexpr int digit_bits = 11;
  constexpr std::uint32_t digits = 1 << digit_bits;
  const int column_bits = std::bit_width(draft.cols - 1);
  for (int shift = 0; shift < column_bits; shift += digit_bits) {
    counting_sort(draft.entries, draft.scratch, digits,
                  [&](const Entry& entry) { return (entry.column >> shift) % digits; });
    draft.entries.swap(draft.scratch);
  }
}

template <class Word>
std::uint32_t max_gap(int row_bits) {
  return std::uint32_t{std::numeric_limits<Word>::max()} >> row_bits;
}

/// Each new run costs a header and a mispredicted branch.
bool suits_short_words(std::span<const Entry> entries, int row_bits) {
  if (row_bits >= 16) return false;
  std::size_t wide_gaps = 0;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    wide_gaps += entries[i].column - entries[i - 1].column > max_gap<std::uint16_t>(row_bits);
  }
  // The kernel for short words fetches all of x, so the entries must use most of its lines.
  const std::size_t span = entries.back().column - entries.front().column;
  return wide_gaps <= entries.size() / 128 && span <= 8 * entries.size();
}

template <class Word>
void write_runs(Draft& draft, int row_bits, Arena& arena) {
  std::vector<Run> runs;
  std::vector<Word> words;
  words.reserve(draft.entries.size());
  std::uint32_t column = 0;
  for (const Entry& entry : draft.entries) {
    if (runs.empty() || entry.column - column > max_gap<Word>(row_bits)) {
      column = entry.column;
      runs.push_back({column, 0});
    }
    ++runs.back().entries;
    words.push_back(static_cast<Word>((entry.column - column) << row_bits | entry.row));
    draft.sources.push_back(entry.source);
    column = entry.column;
  }
  draft.add_part({.layout = Layout::scattered,
                  .short_words = sizeof(Word) == 2,
                  .row_bits = static_cast<std::uint8_t>(row_bits),
                  .entries = static_cast<std::uint32_t>(words.size())},
                 runs, words, arena);
}

}  // namespace

void pack_scattered(Draft& draft, Arena& arena) {
  if (draft.entries.empty()) return;
  sort_by_column(draft);
  const int row_bits = std::bit_width(draft.rows - 1);
  if (suits_short_words(draft.entries, row_bits)) {
    write_runs<std::uint16_t>(draft, row_bits, arena);
  } else {
    write_runs<std::uint32_t>(draft, row_bits, arena);
  }
  draft.entries.clear();
}

}  // namespace tamis::detail::cpu
