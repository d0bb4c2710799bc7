#include <algorithm>
#include <array>
#include <bit>

#include "src/spmv/cpu/pack.hpp"

namespace tamis::detail::cpu {
namespace {

/// With fewer entries, a diagonal's holes cost more than columns and gathers would.
constexpr int min_diagonal_entries = 22;

/// Below this share, the rest would need a second pass over the rows that costs more than is saved.
bool holds_most(std::size_t taken, std::size_t entries) { return 3 * taken > 2 * entries; }

std::span<const Entry> entries_of_rows(std::span<const Entry> entries, std::uint32_t first,
                                       std::uint32_t count) {
  return {std::ranges::lower_bound(entries, first, {}, &Entry::row),
          std::ranges::lower_bound(entries, first + count, {}, &Entry::row)};
}

struct Candidate {
  std::int64_t first_column;
  std::uint32_t present = 0;
  std::array<const Entry*, band_rows> entries{};
};

/// The well-filled diagonals of a band. They are sought among those of two of its rows, since one
/// may lie on the edge of a grid.
void find_diagonals(const Draft& draft, std::uint32_t band, std::vector<Candidate>& found) {
  const auto entries = entries_of_rows(draft.entries, band * band_rows, band_rows);
  const auto first_column = [](const Entry& entry) {
    return std::int64_t{entry.column} - entry.row % band_rows;
  };
  std::vector<std::int64_t> starts;
  for (const std::uint32_t lane : {10, 21}) {
    const auto row = entries_of_rows(entries, band * band_rows + lane, 1);
    // Such a row holds little of any diagonal, and would make the search quadratic.
    if (row.size() * min_diagonal_entries > 2 * entries.size()) continue;
    for (const Entry& entry : row) {
      const std::int64_t start = first_column(entry);
      if (start >= 0 && start + band_rows <= draft.cols) starts.push_back(start);
    }
  }
  std::ranges::sort(starts);
  found.clear();
  for (const std::int64_t start : starts) {
    if (found.empty() || found.back().first_column != start) found.push_back({start});
  }

  auto candidate = found.begin();
  std::uint32_t row = 0;
  for (const Entry& entry : entries) {
    if (entry.row != row) candidate = found.begin();
    row = entry.row;
    const std::int64_t start = first_column(entry);
    while (candidate != found.end() && candidate->first_column < start) ++candidate;
    if (candidate != found.end() && candidate->first_column == start) {
      candidate->present |= 1U << row % band_rows;
      candidate->entries[row % band_rows] = &entry;
      ++candidate;  // so that a repeated column is left for another layout
    }
  }
  std::erase_if(found,
                [](const Candidate& c) { return std::popcount(c.present) < min_diagonal_entries; });
}

/// Judged from a few bands, so that other blocks lose little time here.
bool is_mostly_diagonals(const Draft& draft, std::uint32_t bands) {
  std::vector<Candidate> found;
  std::size_t taken = 0;
  std::size_t entries = 0;
  const std::uint32_t stride = bands / 8 | 1;
  for (std::uint32_t band = stride / 2; band < bands; band += stride) {
    find_diagonals(draft, band, found);
    for (const Candidate& diagonal : found) taken += std::popcount(diagonal.present);
    entries += entries_of_rows(draft.entries, band * band_rows, band_rows).size();
  }
  return holds_most(taken, entries);
}

/// Takes the diagonals that `find(band, found)` names in each whole band.
void take_diagonals(Draft& draft, Arena& arena, auto find) {
  const std::uint32_t bands = draft.rows / band_rows;
  std::vector<std::uint32_t> counts;
  std::vector<Diagonal> diagonals;
  std::vector<Candidate> found;
  std::vector<std::uint8_t> is_taken(draft.entries.size());
  for (std::uint32_t band = 0; band < bands; ++band) {
    find(band, found);
    counts.push_back(static_cast<std::uint32_t>(found.size()));
    for (const Candidate& diagonal : found) {
      diagonals.push_back({static_cast<std::uint32_t>(diagonal.first_column), diagonal.present});
      const Entry* filler = diagonal.entries[std::countr_zero(diagonal.present)];
      for (const Entry* entry : diagonal.entries) {
        if (entry == nullptr) entry = filler;
        draft.sources.push_back(entry->source);
        is_taken[entry - draft.entries.data()] = 1;
      }
    }
  }

  const std::uint32_t taken = draft.drop(is_taken);
  if (taken == 0) return;
  draft.add_part({.layout = Layout::bands, .entries = taken}, counts, diagonals, arena);
}

}  // namespace

void pack_main_diagonal(Draft& draft, Arena& arena) {
  take_diagonals(draft, arena, [&](std::uint32_t band, std::vector<Candidate>& found) {
    Candidate main{draft.first_row + std::int64_t{band} * band_rows};
    for (const Entry& entry : entries_of_rows(draft.entries, band * band_rows, band_rows)) {
      if (entry.column != draft.first_row + entry.row) continue;
      main.present |= 1U << entry.row % band_rows;
      main.entries[entry.row % band_rows] = &entry;
    }
    found.clear();
    if (main.present != 0 && main.first_column + band_rows <= draft.cols) found.push_back(main);
  });
}

void pack_bands(Draft& draft, Arena& arena) {
  if (!is_mostly_diagonals(draft, draft.rows / band_rows)) return;
  take_diagonals(draft, arena, [&](std::uint32_t band, std::vector<Candidate>& found) {
    find_diagonals(draft, band, found);
  });
}

}  // namespace tamis::detail::cpu
