// What only the CPU has to show: the same bits at any thread count, and its gather and sums.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "kernels/backend/algorithms.hpp"
#include "kernels/sparse/cluster.hpp"
#include "tamis/generators.hpp"
#include "tamis/tamis.hpp"
#include "tests/conformance/heap_count.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test {
namespace {

using Doubles = std::vector<double>;

TEST(SparseOnCpu, ThreadsChangeNoBitAndNewValuesAllocateNothing) {
  Coo<double> coo = to_coo(generate<double>("gen:mesh:24:shuffled:distinct"));
  for (int& row : coo.row_indices) row /= 3;
  auto matrix = assemble(coo, Cpu{3});
  EXPECT_LT(matrix.nnz(), std::ssize(coo.values));
  const std::size_t before = heap_allocations();
  matrix.update_values(coo.values);
  EXPECT_EQ(heap_allocations(), before);
  EXPECT_TRUE(matrix == assemble(coo, Cpu{1}));
  EXPECT_TRUE(transpose(transpose(matrix, Cpu{3}), Cpu{1}) == matrix);

  auto square = multiply(matrix, matrix, Cpu{3});
  const std::size_t after = heap_allocations();
  square.update_values(matrix.values, matrix.values);
  EXPECT_EQ(heap_allocations(), after);
  EXPECT_TRUE(square == multiply(matrix, matrix, Cpu{1}));
}

TEST(SparseOnCpu, MultiplyTakesRowsThatRepeatOrShiftAndColumnsFarApart) {
  for (const char* spec : {"gen:stencil7:9", "gen:fem3:4", "gen:mesh:6"}) {
    const auto a = generate<double>(spec);
    // Spread out, columns share slots in the tables.
    for (const int stride : {1, 3'001, 1 << 16}) {
      auto b = a;
      b.cols *= stride;
      for (int& column : b.columns) column *= stride;
      Coo<double> terms{a.rows, b.cols};
      for (int row = 0; row < a.rows; ++row) {
        for (int i = a.row_offsets[row]; i < a.row_offsets[row + 1]; ++i) {
          for (int j = b.row_offsets[a.columns[i]]; j < b.row_offsets[a.columns[i] + 1]; ++j) {
            terms.row_indices.push_back(row);
            terms.columns.push_back(b.columns[j]);
            terms.values.push_back(a.values[i] * b.values[j]);
          }
        }
      }
      const auto expected = assemble(terms, Cpu{});
      const auto found = multiply(a, b, Cpu{});
      ASSERT_EQ(found.row_offsets, expected.row_offsets) << spec << " by " << stride;
      ASSERT_EQ(found.columns, expected.columns) << spec << " by " << stride;
      for (std::size_t i = 0; i < found.values.size(); ++i) {
        ASSERT_NEAR(found.values[i], expected.values[i], 1e-10);
      }
    }
  }
}

TEST(SparseOnCpu, MultiplyForgetsAColumnThatWasLastSeenLongAgo) {
  // Two rows that meet the same column, as far apart as a thread's stamps go.
  for (const int gap : {65'534, 65'535, 65'536}) {
    Csr<double> a{gap + 1, 3, {0}, {}, Doubles(gap + 1, 1)};
    for (int row = 0; row <= gap; ++row) {
      a.columns.push_back(row % gap == 0 ? 2 : row % 2);
      a.row_offsets.push_back(row + 1);
    }
    const Csr<double> identity{3, 3, {0, 1, 2, 3}, {0, 1, 2}, {1, 1, 1}};
    EXPECT_EQ(multiply(a, identity, Cpu{1}).columns, a.columns);
  }
}

TEST(SparseOnCpu, SortsKeysOfAnySpreadStably) {
  Seeded random(1);
  for (const int size : {2, 33, 900, 140'000}) {
    for (const auto& [begin_bit, end_bit] : {std::pair{0, 64}, {0, 3}, {5, 42}, {7, 7}}) {
      detail::HostBuffer<std::uint64_t> keys(size, Cpu{});
      for (std::uint64_t& key : keys.span())
        key = static_cast<std::uint64_t>(random.below(INT64_MAX)) * 2 >> 21 * random.below(3);
      std::vector<std::uint32_t> expected(size);
      std::iota(expected.begin(), expected.end(), 0);
      const std::vector given(keys.data(), keys.data() + size);
      std::ranges::sort(expected, {}, [&, low = begin_bit, high = end_bit](std::uint32_t i) {
        return std::pair(given[i] << (64 - high) >> (64 - high) >> low, i);
      });
      const auto origins = detail::sort_keys(keys, begin_bit, end_bit, Cpu{3});
      EXPECT_TRUE(std::ranges::equal(origins.span(), expected)) << size << " " << end_bit;
      EXPECT_TRUE(
          std::ranges::equal(keys.span(), expected, {}, {}, [&](auto i) { return given[i]; }));
    }
  }
}

TEST(SparseOnCpu, ThreadsTransposeAndPermuteABandedMatrixAlike) {
  const auto matrix = generate<double>("gen:mesh:24:distinct");
  const auto turned = transpose(matrix, Cpu{3});
  Coo<double> coo = to_coo(matrix);
  std::swap(coo.row_indices, coo.columns);
  EXPECT_TRUE(turned == assemble(coo, Cpu{1}));
  std::vector<int> reversed(matrix.rows);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  EXPECT_TRUE(permute(permute(matrix, reversed, reversed, Cpu{3}), reversed, reversed, Cpu{2}) ==
              matrix);
}

TEST(PrimitivesOnCpu, GatherAndScatterSkipWhatIsOutOfRange) {
  const std::vector<int> indices{2, -1, 0, 3, 2};
  Doubles gathered(5, 9), scattered(3, 9);
  gather(Doubles{1, 2, 3}, indices, gathered, Cpu{});
  EXPECT_EQ(gathered, (Doubles{3, 0, 1, 0, 3}));
  scatter(Doubles{1, 2, 3, 4, 5}, indices, scattered, Cpu{});
  EXPECT_EQ(scattered, (Doubles{3, 9, 5}));
  EXPECT_THROW(gather(gathered, indices, gathered, Cpu{}), ArgumentError);
  EXPECT_THROW(gather(gathered, indices, scattered, Cpu{}), ArgumentError);
}

TEST(PrimitivesOnCpu, SumsAreRightAtAnyThreadCount) {
  Doubles values(200'000);
  Seeded random(1);
  for (double& value : values) value = random.real();
  const std::vector<std::int64_t> offsets{-5, 3, 3, 150'000, 150'100, 999'999};
  Doubles one(5), three(5), total(1);
  segmented_reduce(values, offsets, one, Cpu{1});
  segmented_reduce(values, offsets, three, Cpu{3});
  tamis::reduce(values, total, Cpu{3});
  EXPECT_EQ(one, three);
  EXPECT_EQ(one[0], values[0] + values[1] + values[2]);
  EXPECT_EQ(one[1], 0);
  EXPECT_NEAR(one[2], std::accumulate(&values[3], &values[150'000], 0.0), 1e-9);
  EXPECT_NEAR(total[0], std::accumulate(values.begin(), values.end(), 0.0), 1e-9);
  EXPECT_NEAR(total[0], std::accumulate(one.begin(), one.end(), 0.0), 1e-9);
}

TEST(Clusters, OfAShuffledGridKeepNeighboursTogetherAtAnyThreadCount) {
  const auto grid =
      generate<double, std::int32_t>(parse_generator_spec("gen:stencil7:30:shuffled"));
  const auto pattern = detail::pattern_of(grid.view());
  std::vector<std::uint8_t> groups(grid.rows / 100);
  groups[3] = 1;
  const auto clusters_on = [&](int threads) {
    const auto clusters = detail::cluster_graph(pattern, 300, {groups.data(), 100}, Cpu{threads});
    EXPECT_EQ(clusters.offsets.data()[clusters.offsets.size() - 1], grid.rows - 100);
    return std::vector(clusters.cluster_of.data(), clusters.cluster_of.data() + grid.rows);
  };
  const auto cluster_of = clusters_on(1);
  EXPECT_EQ(clusters_on(3), cluster_of);
  std::int64_t inside = 0;
  for (std::uint32_t entry = 0; entry < pattern.entries; ++entry) {
    inside += cluster_of[pattern.row_of(entry)] == cluster_of[grid.columns[entry]] ? 1 : 0;
  }
  EXPECT_GT(inside, grid.nnz() * 3 / 4);
  EXPECT_NEAR(std::ranges::max(cluster_of), 90, 30);
}

}  // namespace
}  // namespace tamis::test
