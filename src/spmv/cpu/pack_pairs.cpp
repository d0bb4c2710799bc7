#include <algorithm>
#include <numeric>

#include "src/runtime/instantiate.hpp"
#include "src/spmv/cpu/pack.hpp"
#include "src/spmv/cpu/symmetry.hpp"

namespace tamis::detail::cpu {
namespace {

/// Where each row's entries begin, and the last one's end.
std::vector<std::uint32_t> find_row_starts(const Draft& draft) {
  std::vector<std::uint32_t> starts(draft.rows + 1);
  for (std::uint32_t i = 0; i < draft.entries.size(); ++i) starts[draft.entries[i].row + 1] = i + 1;
  for (std::uint32_t row = 0; row < draft.rows; ++row)
    starts[row + 1] = std::max(starts[row], starts[row + 1]);
  return starts;
}

/// The places of two entries at (i, j) and (j, i), with i < j.
struct Opposites {
  std::uint32_t upper;
  std::uint32_t lower;
};

/// Leaves out those among rows that will share a list of columns, so that they still can.
std::vector<Opposites> find_opposites(const Draft& draft) {
  const std::span<const Entry> entries = draft.entries;
  const std::vector<std::uint32_t> starts = find_row_starts(draft);
  const auto entries_of = [&](std::uint32_t row) {
    return entries.subspan(starts[row], starts[row + 1] - starts[row]);
  };
  std::vector<Opposites> found;
  // The rows above ask for a row's columns in rising order.
  std::vector<std::uint32_t> next = starts;
  for (std::uint32_t row = 0, list_end = 0; row < draft.rows; ++row) {
    if (row == list_end) {
      const std::uint32_t limit = std::min(row + max_slice_height, draft.rows);
      do ++list_end;
      while (list_end < limit && have_same_columns(entries_of(row), entries_of(list_end)));
    }
    const std::int64_t own_column = draft.first_row + row;
    for (std::uint32_t upper = starts[row]; upper < starts[row + 1]; ++upper) {
      const std::int64_t other = entries[upper].column - draft.first_row;
      if (other < list_end || other >= draft.rows) continue;
      std::uint32_t& lower = next[other];
      while (lower < starts[other + 1] && entries[lower].column < own_column) ++lower;
      if (lower < starts[other + 1] && entries[lower].column == own_column) {
        found.push_back({upper, lower++});
      }
    }
  }
  return found;
}

/// Pairs make a second pass over the rows, and each costs a store.
bool is_worth_pairing(std::size_t pairs, const Draft& draft) {
  return 5 * pairs >= draft.entries.size() && 2 * pairs >= 3 * std::size_t{draft.rows};
}

void move_pairs(Draft& draft, std::span<const Opposites> pairs) {
  std::vector<std::uint8_t> is_taken(draft.entries.size());
  for (const auto [upper, lower] : pairs) {
    is_taken[upper] = is_taken[lower] = 1;
    draft.pairs.emplace_back(draft.entries[upper]).column -=
        static_cast<std::uint32_t>(draft.first_row);
  }
  draft.drop(is_taken);
}

}  // namespace

template <Scalar T>
Twins take_pairs(Draft& draft, const T* values) {
  std::vector<Opposites> pairs = find_opposites(draft);
  if (!is_worth_pairing(pairs.size(), draft)) return Twins::none;
  const auto differ_as = [&](Twins kind) {
    return [&, kind](Opposites pair) {
      return !are_a_pair(kind, values[draft.entries[pair.upper].source],
                         values[draft.entries[pair.lower].source]);
    };
  };
  const auto misses = [&](Twins kind) { return std::ranges::count_if(pairs, differ_as(kind)); };
  const Twins kind = ComplexScalar<T> && misses(Twins::conjugate) < misses(Twins::equal)
                         ? Twins::conjugate
                         : Twins::equal;
  std::erase_if(pairs, differ_as(kind));
  if (!is_worth_pairing(pairs.size(), draft)) return Twins::none;
  move_pairs(draft, pairs);
  return kind;
}

#define TAMIS_INSTANTIATE(T) template Twins take_pairs(Draft&, std::add_pointer_t<const T>);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
