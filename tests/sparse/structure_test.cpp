// What set-up finds from a pattern alone.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "kernels/sparse/row_groups.hpp"
#include "src/runtime/hash.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test {
namespace {

using namespace detail;

/// Unsorted and repeated columns, mostly near the diagonal. Some rows are empty, and some long.
Csr<float> tangled(int rows, int rows_a_long_one = 97, int most_in_others = 12) {
  Seeded random(rows);
  Csr<float> a{rows, rows};
  for (int row = 0; row < rows; ++row) {
    const bool is_long = row % rows_a_long_one == 60;
    for (auto left = is_long         ? 700
                     : row % 64 < 20 ? 0
                                     : random.below(most_in_others);
         left > 0; --left) {
      const auto near = row + rows - 4 + random.below(9);
      a.columns.push_back(static_cast<int>((is_long ? random.below(rows) : near) % rows));
    }
    a.row_offsets.push_back(static_cast<int>(a.columns.size()));
  }
  a.values.resize(a.columns.size());
  return a;
}

/// Raises levels until no entry objects.
std::vector<u32> levels_by_relaxing(const Csr<float>& a, Waiting waiting) {
  std::vector<u32> levels(a.rows);
  for (bool changed = true; std::exchange(changed, false);) {
    const auto wait = [&](int later, int earlier) {
      changed = changed || levels[later] <= levels[earlier];
      levels[later] = std::max(levels[later], levels[earlier] + 1);
    };
    for (int row = 0; row < a.rows; ++row) {
      for (int entry = a.row_offsets[row]; entry < a.row_offsets[row + 1]; ++entry) {
        const int column = a.columns[entry];
        if (waiting == Waiting::for_upper ? column > row : column < row) wait(row, column);
        if (waiting == Waiting::in_order && column > row) wait(column, row);
      }
    }
  }
  return levels;
}

template <class Where>
void expect_fewest_levels(Where where) {
  for (const int rows : {1, 33, 700}) {
    const Csr<float> a = tangled(rows);
    const auto placed = on_side(a.view(), where);
    for (const Waiting waiting : {Waiting::for_lower, Waiting::for_upper, Waiting::in_order}) {
      const auto levels = level_rows(pattern_of(placed.view()), waiting, where);
      EXPECT_EQ(host_copy(levels.data(), rows, where), levels_by_relaxing(a, waiting)) << rows;
    }
  }
}

TEST(Levels, AreTheFewestOnTheCpu) { expect_fewest_levels(Cpu{}); }

TEST(Levels, AreTheFewestOnTheGpu) {
  TAMIS_NEEDS_GPU();
  expect_fewest_levels(Gpu{});
}

/// One thread's greedy colouring, in the order of the rows' hashes.
std::vector<u32> colours_in_turn(const Csr<float>& a) {
  std::vector<std::vector<int>> neighbours(a.rows);
  for (int row = 0; row < a.rows; ++row) {
    for (int entry = a.row_offsets[row]; entry < a.row_offsets[row + 1]; ++entry) {
      neighbours[row].push_back(a.columns[entry]);
      neighbours[a.columns[entry]].push_back(row);
    }
  }
  std::vector<int> turns(a.rows);
  std::iota(turns.begin(), turns.end(), 0);
  std::ranges::sort(turns, {}, hash);
  std::vector<u32> colours(a.rows, ~0U);
  for (const int row : turns) {
    std::set<u32> taken;
    for (const int other : neighbours[row]) taken.insert(colours[other]);
    for (colours[row] = 0; taken.contains(colours[row]);) ++colours[row];
  }
  return colours;
}

template <class Where>
void expect_greedy_colours(Where where) {
  // More colours than a word has bits; and long rows among many short ones.
  Csr<float> full{70, 70};
  for (int k = 0; k < 70 * 70; ++k) full.columns.push_back(k % 70);
  for (int row = 1; row <= 70; ++row) full.row_offsets.push_back(70 * row);
  full.values.resize(full.columns.size());
  for (const Csr<float>& a : {full, tangled(3000, 1500, 5)}) {
    const auto placed = on_side(a.view(), where);
    const auto colours = colour_rows(pattern_of(placed.view()), where);
    EXPECT_EQ(host_copy(colours.data(), a.rows, where), colours_in_turn(a)) << a.rows;
  }
}

TEST(Colours, AreThoseOfOneThreadOnTheCpu) { expect_greedy_colours(Cpu{}); }

TEST(Colours, AreThoseOfOneThreadOnTheGpu) {
  TAMIS_NEEDS_GPU();
  expect_greedy_colours(Gpu{});
}

TEST(Entries, AreEachVisitedOnceWithTheirRow) {
  const Csr<float> a = tangled(700);
  const auto pattern = pattern_of(a.view());
  std::vector<u32> expected;
  for (u32 row = 0; row < pattern.rows; ++row) expected.resize(a.row_offsets[row + 1], row + 1);
  for (const u32 steps : {1, 3, 8}) {
    std::vector<u32> found(pattern.entries);
    const EntryWalk<u32> walk{pattern, steps};
    for (u32 thread = 0; thread < walk.threads(); ++thread)
      walk(thread, [&](u32 entry, u32 row) { found.at(entry) += row + 1; });
    EXPECT_EQ(found, expected) << steps;
  }
}

}  // namespace
}  // namespace tamis::test
