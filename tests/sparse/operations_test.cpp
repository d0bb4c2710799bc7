// The operations of sparse.hpp, against a map from places to values.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "tamis/tamis.hpp"
#include "tests/support/counting_allocator.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Config>
class Sparse : public testing::Test {
 protected:
  using T = std::tuple_element_t<0, Config>;
  using I = std::tuple_element_t<1, Config>;
  using Where = std::tuple_element_t<2, Config>;
  using Entries = std::map<std::pair<I, I>, T>;
  static constexpr bool on_gpu = std::is_same_v<Where, Gpu>;

  void SetUp() override {
    if (on_gpu) {
      TAMIS_NEEDS_GPU();
    }
  }

  static auto there(const auto& host) {
    if constexpr (on_gpu) {
      return to_device(host);
    } else {
      return host;
    }
  }
  static auto here(const auto& placed) {
    if constexpr (on_gpu) {
      return to_host(placed, Stream{});
    } else {
      return placed;
    }
  }
  static Csr<T, I> matrix_here(const Csr<T, I, Where>& placed) { return here(placed); }

  /// Whole numbers, so that every sum is exact. Most rows of the last are empty, and one place is
  /// repeated often enough for a sum of three levels.
  static std::vector<Coo<T, I>> samples() {
    std::vector<Coo<T, I>> all{{0, 0}, {3, 0}, {2, 5}, {1, 1}, {40, 17}, {17, 40}, {3000, 70'000}};
    Seeded random(1);
    for (Coo<T, I>& coo : std::span(all).subspan(3)) {
      for (int k = 0; k < (coo.rows > 100 ? 6000 : 200); ++k) {
        const bool hub = coo.rows > 100 && k % 6 != 0;
        coo.row_indices.push_back(hub ? 9 : random.below(coo.rows));
        coo.columns.push_back(hub ? 9 : random.below(coo.cols));
        coo.values.push_back(static_cast<RealOf<T>>(random.below(9) - 4));
      }
    }
    return all;
  }

  static Entries entries_of(const Csr<T, I>& matrix, bool is_sorted = false) {
    const Coo<T, I> coo = to_coo(matrix);
    Entries entries;
    for (std::size_t k = 0; k < coo.values.size(); ++k) {
      const std::pair place(coo.row_indices[k], coo.columns[k]);
      EXPECT_TRUE(!is_sorted || entries.empty() || entries.rbegin()->first <= place);
      entries[place] += coo.values[k];
    }
    return entries;
  }

  static std::vector<I> shuffled(std::int64_t count) {
    std::vector<I> order(count);
    std::iota(order.begin(), order.end(), 0);
    Seeded random(count);
    for (auto i = count; i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
    return order;
  }
};

using Configs = testing::Types<std::tuple<double, int, Cpu>, std::tuple<double, int, Gpu>,
                               std::tuple<std::complex<float>, std::int64_t, Cpu>,
                               std::tuple<std::complex<float>, std::int64_t, Gpu>>;
TYPED_TEST_SUITE(Sparse, Configs, );

TYPED_TEST(Sparse, AssembleSumsRepeatsAndTakesNewValues) {
  using F = TestFixture;
  for (auto coo : F::samples()) {
    auto matrix = assemble(coo, typename F::Where{});
    const auto now = [&] {
      return F::here(
          static_cast<const Csr<typename F::T, typename F::I, typename F::Where>&>(matrix));
    };
    EXPECT_EQ(F::entries_of(now(), true), F::entries_of(to_csr(coo)));
    EXPECT_EQ(matrix.nnz(), F::entries_of(now()).size());
    std::ranges::reverse(coo.values);
    matrix.update_values(F::there(coo.values));
    EXPECT_EQ(F::entries_of(now()), F::entries_of(to_csr(coo)));

    for (auto& row : coo.row_indices) ++row;
    for (auto& column : coo.columns) ++column;
    const auto one_based = assemble(coo, typename F::Where{}, IndexBase::one);
    EXPECT_EQ(F::here(one_based.values), now().values);
    EXPECT_EQ(F::here(one_based.columns), now().columns);
    EXPECT_EQ(SpmvPlan(one_based, typename F::Where{}).rows(), coo.rows);
  }
}

TYPED_TEST(Sparse, TransposeAndPermuteMoveEveryEntry) {
  using F = TestFixture;
  for (const auto& coo : F::samples()) {
    const auto host = to_csr(coo);
    const auto matrix = F::there(host);
    const auto rows = F::shuffled(coo.rows);
    const auto columns = F::shuffled(coo.cols);
    typename F::Entries turned_back, moved_back;
    for (const auto& [at, value] : F::entries_of(F::here(transpose(matrix)), true))
      turned_back[{at.second, at.first}] = value;
    for (const auto& [at, value] :
         F::entries_of(F::here(permute(matrix, F::there(rows), F::there(columns))), true)) {
      moved_back[{rows[at.first], columns[at.second]}] = value;
    }
    EXPECT_EQ(turned_back, F::entries_of(host));
    EXPECT_EQ(moved_back, F::entries_of(host));
    EXPECT_EQ(F::entries_of(F::here(permute(matrix, {}, {})), true), F::entries_of(host));
  }
}

TYPED_TEST(Sparse, DiagonalAndScale) {
  using F = TestFixture;
  for (const auto& coo : F::samples()) {
    const auto host = to_csr(coo);
    const auto matrix = F::there(host);
    std::vector<typename F::T> expected(std::min(coo.rows, coo.cols)), left(coo.rows, 2),
        right(coo.cols, 3);
    for (std::size_t i = 0; i < left.size(); i += 2) left[i] = -1;
    for (std::size_t j = 0; j < right.size(); j += 3) right[j] = 5;
    auto scaled = F::entries_of(host);
    for (auto& [at, value] : scaled) {
      if (at.first == at.second) expected[at.first] = value;
      value *= left[at.first] * right[at.second];
    }
    EXPECT_EQ(F::here(diagonal(matrix)), expected);
    EXPECT_EQ(F::entries_of(F::here(scale(matrix, F::there(left), F::there(right)))), scaled);
    EXPECT_EQ(F::here(scale(matrix, {}, {})), host);
  }
}

/// Whole numbers, in unsorted and repeated columns. One row in 50 has `longest` entries.
template <class T, class I>
Csr<T, I> random_rows(int rows, int cols, int usual, int longest) {
  Seeded random(rows + cols + usual);
  Csr<T, I> matrix{rows, cols};
  for (int row = 0; row < rows; ++row) {
    for (auto left = row % 50 == 7 ? longest : random.below(2 * usual + 1); left > 0; --left) {
      matrix.columns.push_back(random.below(cols));
      matrix.values.push_back(static_cast<RealOf<T>>(random.below(9) - 4));
      if constexpr (ComplexScalar<T>) matrix.values.back().imag(random.below(3));
    }
    matrix.row_offsets.push_back(matrix.nnz());
  }
  return matrix;
}

TYPED_TEST(Sparse, DiagonalSumsRepeatsInRowsOfAnyLength) {
  using F = TestFixture;
  for (const int longest : {300, 3000}) {
    const auto host = random_rows<typename F::T, typename F::I>(40, 30, 20, longest);
    std::vector<typename F::T> expected(30);
    for (const auto& [at, value] : F::entries_of(host)) {
      if (at.first == at.second) expected[at.first] = value;
    }
    EXPECT_EQ(F::here(diagonal(F::there(host))), expected);
  }
}

// On a GPU, few rows have a warp each. Of many, only the long ones do.
TYPED_TEST(Sparse, DiagonalIsFoundAnywhereInARow) {
  using F = TestFixture;
  for (const int rows : {150, 6000}) {
    Csr<typename F::T, typename F::I> host{rows, rows + 1};
    std::vector<typename F::T> expected(rows);
    for (int row = 0; row < rows; ++row) {
      const int length = row % 50 == 7 ? 140 : 2;
      for (int k = 0; k < length; ++k) {
        const bool is_diagonal = k == row % 141;
        host.columns.push_back(is_diagonal ? row : rows);
        host.values.push_back(static_cast<RealOf<typename F::T>>(row + k + 1));
        if (is_diagonal) expected[row] = host.values.back();
      }
      host.row_offsets.push_back(host.nnz());
    }
    EXPECT_EQ(F::here(diagonal(F::there(host))), expected);
  }
}

TYPED_TEST(Sparse, DiagonalRefusesMalformedArrays) {
  using F = TestFixture;
  using Indices = std::vector<typename F::I>;
  const Indices sound{0, 1, 1};
  for (const auto& [offsets, columns] : {std::pair{Indices{1, 1, 2, 3}, sound},
                                         {{0, 1, 2, 2}, sound},
                                         {{0, 2, 1, 3}, sound},
                                         {{0, 9, 9, 3}, sound},
                                         {{0, -1, 2, 3}, sound},
                                         {{0, 1, 2, 3}, {0, 1, 2}},
                                         {{0, 1, 2, 3}, {-1, 1, 1}}}) {
    const Csr<typename F::T, typename F::I> matrix{3, 2, offsets, columns, {1, 2, 3}};
    EXPECT_THROW(diagonal(F::there(matrix)), ArgumentError);
  }
}

TYPED_TEST(Sparse, MultiplyTakesRowsOfAnyLengthAndNewValues) {
  using F = TestFixture;
  const auto make = random_rows<typename F::T, typename F::I>;
  // Rows that fit the small table, the large one, and neither; and empty matrices.
  for (auto [a, b] : {std::pair{make(161, 90, 2, 30), make(90, 300, 2, 9)},
                      {make(150, 60, 1, 90), make(60, 200'000, 12, 1300)},
                      {make(9, 0, 0, 0), make(0, 4, 0, 0)},
                      {{0, 3}, {3, 2, {}}}}) {
    auto product = multiply(F::there(a), F::there(b));
    for (int round = 0; round < 2; ++round) {
      typename F::Entries expected;
      for (const auto& [place, left] : F::entries_of(a)) {
        for (auto k = b.row_offsets[place.second]; k < b.row_offsets[place.second + 1]; ++k)
          expected[{place.first, b.columns[k]}] += left * b.values[k];
      }
      const auto found = F::matrix_here(product);
      EXPECT_EQ(found.nnz(), expected.size());
      EXPECT_EQ(F::entries_of(found, true), expected);
      std::ranges::reverse(a.values);
      std::ranges::reverse(b.values);
      product.update_values(F::there(a.values), F::there(b.values));
    }
    EXPECT_THROW(product.update_values({}, F::there(std::vector<typename F::T>(1))), ArgumentError);
  }
  EXPECT_THROW(multiply(F::there(make(2, 3, 1, 1)), F::there(make(2, 3, 1, 1))), ArgumentError);
}

TYPED_TEST(Sparse, AddMergesPatternsAndTakesNewValues) {
  using F = TestFixture;
  const auto make = random_rows<typename F::T, typename F::I>;
  for (auto [a, b] : {std::pair{make(70, 30, 3, 200), make(70, 30, 2, 0)},
                      {make(3, 2, 0, 0), make(3, 2, 2, 0)},
                      {make(70, 30, 3, 200), make(70, 30, 3, 200)},
                      {{2, 2, {0, 1, 2}, {0, 1}, {1, 2}}, {2, 2, {0, 2, 2}, {0, 1}, {3, 4}}},
                      {{1, 3, {0, 2}, {0, 1}, {1, 2}}, {1, 3, {0, 2}, {0, 2}, {3, 4}}},
                      {{2, 2, {0, 1, 2}, {0, 1}, {1, 2}}, {2, 2, {0, 1, 2}, {0, 1}, {3, 4}}}}) {
    auto sum = add(2, F::there(a), -1, F::there(b));
    for (const typename F::T alpha : {2.0F, 5.0F}) {
      typename F::Entries expected;
      for (const auto& [place, value] : F::entries_of(a)) expected[place] += alpha * value;
      for (const auto& [place, value] : F::entries_of(b)) expected[place] -= value;
      const auto found = F::matrix_here(sum);
      EXPECT_EQ(found.nnz(), expected.size());
      EXPECT_EQ(F::entries_of(found, true), expected);
      std::ranges::reverse(b.values);
      sum.update_values(5, F::there(a.values), -1, F::there(b.values));
    }
  }
  EXPECT_THROW(add(1, F::there(make(2, 3, 1, 1)), 1, F::there(make(2, 2, 1, 1))), ArgumentError);
}

TYPED_TEST(Sparse, RefusalsNameTheirCause) {
  using F = TestFixture;
  const auto refuses = [](const char* cause, const auto& call) {
    EXPECT_THAT(call, ThrowsMessage<ArgumentError>(HasSubstr(cause)));
  };
  const typename F::Where where{};
  const Coo<typename F::T, typename F::I> coo{2, 3, {1, 0}, {1, 3}, {1, 1}};
  refuses("entry 1 has column 3", [&] { assemble(coo, where); });
  refuses("entry 1 has row 0, but the matrix has 2 rows, counted from 1",
          [&] { assemble(coo, where, IndexBase::one); });
  Csr<typename F::T, typename F::I> matrix{2, 2, {0, 1, 2}, {0, 1}, {1, 1}};
  for (const std::vector<typename F::I>& order :
       {std::vector<typename F::I>{1, 1}, {0, 3}, {-2, 1}}) {
    refuses("each index from 0 to 1 once", [&] { permute(F::there(matrix), F::there(order), {}); });
  }
  matrix.columns[1] = 2;
  refuses("entry 1 has column 2", [&] { transpose(F::there(matrix)); });
}

TEST(SparseOnGpu, NewValuesAllocateNothingAndGiveTheBitsOfTheCpu) {
  TAMIS_NEEDS_GPU();
  Coo<double> coo{4, 4};
  Seeded random(2);
  for (int k = 0; k < 5000; ++k) {
    coo.row_indices.push_back(random.below(4));
    coo.columns.push_back(random.below(2));
    coo.values.push_back(random.real());
  }
  CountingAllocator allocator;
  auto matrix = assemble(coo, Gpu{{}, &allocator});
  const std::size_t calls = allocator.calls;
  matrix.update_values(to_device(coo.values));
  EXPECT_EQ(allocator.calls, calls);
  EXPECT_EQ(to_host(matrix.values, Stream{}), assemble(coo, Cpu{}).values);
}

}  // namespace
}  // namespace tamis::test
