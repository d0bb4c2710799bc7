// Transposes, changing values, the diagonal and the fused dot.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>

#include "tamis/formats.hpp"
#include "tamis/spmv_cpu.hpp"
#include "tests/cpu/check.hpp"
#include "tests/support/plain_product.hpp"

namespace tamis::test {
namespace {

using Doubles = std::vector<double>;
using Plan = SpmvPlan<double, Cpu>;

/// Small integers keep every sum exact, in any order.
Doubles integers(std::int64_t size, std::uint64_t seed, int kinds = 9) {
  Doubles x(size);
  const int middle = kinds / 2;
  for (std::int64_t i = 0; i < size; ++i) x[i] = random_below(kinds, i, seed) - middle;
  return x;
}

/// Between them, every layout, kind of block and coding.
std::vector<Matrix> matrices() {
  const auto filled = [](Matrix a, int kinds) {
    a.values = integers(a.nnz(), 1, kinds);
    return a;
  };
  const Matrix nodes = build(90, 200, [](int row) { return Columns{row / 3, row, 150, row / 3}; });
  const Matrix shared = build(90, 99, [](int row) { return Columns{row / 3 * 3, 5, 98, 7}; });
  const Matrix band = banded(300, {-9, 0, 1});
  return {filled(unlike_parts(), 9),
          filled(banded(160'000, {-400, -2, -1, 0, 1, 2, 400}), 9),
          filled(nodes, 1 << 26),
          filled(shared, 1001),
          filled(random_rows(3, 50'000, 30'000), 9),
          with_values(band, [](std::int64_t) { return 3; }),
          with_values(band, [&](std::int64_t e) { return e > 18 && e % 3 == 0 ? 2 : -1; }),
          Matrix{3, 2, {0, 0, 0, 0}}};
}

void expect_plan_of(const Matrix& a, const Plan& plan) {
  const Doubles x = integers(a.cols, 2);
  const Doubles w = integers(a.rows, 3);
  const Doubles expected = plain_product(a, x);
  Doubles y(a.rows, NAN);
  double dot = NAN;
  plan.apply_dot(x, y, w, {&dot, 1});
  EXPECT_TRUE(y == expected);

  Doubles diagonal(std::min(a.rows, a.cols), NAN);
  plan.diagonal(diagonal);
  for (int row = 0; row < a.rows; ++row) {
    dot -= w[row] * expected[row];
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e) {
      if (a.columns[e] == row) diagonal[row] -= a.values[e];
    }
  }
  EXPECT_EQ(dot, 0);
  EXPECT_TRUE(diagonal == Doubles(diagonal.size()));
}

TEST(CpuOptions, TheDotAndTheDiagonalFollowTransposesAndNewValues) {
  for (const Matrix& a : matrices()) {
    SCOPED_TRACE(a.nnz());
    expect_plan_of(a, Plan(a, Cpu{3}));
    const Matrix ones = with_values(a, [](std::int64_t) { return 1; });
    Plan plain(ones, Cpu{3}, {.changing_values = true});
    plain.update_values(a.values);
    expect_plan_of(a, plain);
    const Matrix turned = transpose(a.view());
    expect_plan_of(turned, Plan(a, Cpu{3}, {.operation = Operation::transpose}));
    Plan transposed(ones, Cpu{3}, {.operation = Operation::transpose, .changing_values = true});
    transposed.update_values(a.values);
    expect_plan_of(turned, transposed);
  }
}

TEST(CpuOptions, TheDotHasTheSameBitsAtAnyThreadCount) {
  const Matrix a = unlike_parts();
  const Doubles x = random_vector(a.cols, 1);
  const Doubles w = random_vector(a.rows, 2);
  Doubles y(a.rows);
  double alone = 0;
  double shared = 1;
  Plan(a, Cpu{1}).apply_dot(x, y, w, {&alone, 1});
  Plan(a, Cpu{5}).apply_dot(x, y, w, {&shared, 1});
  EXPECT_EQ(alone, shared);
}

TEST(CpuOptions, TheAdjointAndTheDotConjugate) {
  using Z = std::complex<float>;
  using Vector = std::vector<Z>;
  const Csr<Z> a{1, 2, {0, 2}, {1, 0}, {{1, 2}, {3, -4}}};
  SpmvPlan plan(a, Cpu{}, {.operation = Operation::adjoint, .changing_values = true});
  Vector y(2);
  Z dot;
  plan.apply_dot(Vector{1}, y, Vector{{0, 1}, 0}, {&dot, 1});
  EXPECT_EQ(y, (Vector{{3, 4}, {1, -2}}));
  EXPECT_EQ(dot, Z(4, -3));
  plan.update_values(Vector{{5, 6}, {7, 8}});
  plan.apply(Vector{1}, y);
  EXPECT_EQ(y, (Vector{{7, -8}, {5, -6}}));
  SpmvPlan(a, Cpu{}, {.operation = Operation::transpose}).apply(Vector{1}, y);
  EXPECT_EQ(y, (Vector{{3, -4}, {1, 2}}));
}

TEST(CpuOptions, WrongUseIsRefused) {
  const Matrix a = banded(5, {0});
  Doubles four(4), five(5);
  EXPECT_THROW(Plan(a, Cpu{}).update_values(five), ArgumentError);
  EXPECT_THROW(Plan(a, Cpu{}, {.changing_values = true}).update_values(four), ArgumentError);
  EXPECT_THROW(Plan(a, Cpu{}, {.vectors = 0}), ArgumentError);
  EXPECT_THROW(Plan(a, Cpu{}).diagonal(four), ArgumentError);
  EXPECT_THROW(Plan(a, Cpu{}).apply_dot(a.values, five, five, {four.data(), 1}), ArgumentError);
  EXPECT_THROW(Plan(a, Cpu{}).apply(1, {four, 5, 1}, 0, {five, 5, 1}), ArgumentError);
  EXPECT_THROW(Plan(a, Cpu{}).apply_dot(a.values, five, a.values, {five.data(), 1}), ArgumentError);
}

TEST(CpuOptions, XAndYMayBeBlocksOfOneArray) {
  const Plan plan(Matrix{2, 2, {0, 1, 2}, {1, 0}, {10, 10}}, Cpu{});
  Doubles both{1, 2, 0, 0, 3, 4, 0, 0};
  const auto multiply = [&](int from, int to) {
    plan.apply(1, {std::span(both).subspan(from), 2, 2, Order::row_major, 4}, 0,
               {std::span(both).subspan(to), 2, 2, Order::row_major, 4});
  };
  multiply(0, 2);
  EXPECT_EQ(both, (Doubles{1, 2, 30, 40, 3, 4, 10, 20}));
  multiply(2, 0);
  EXPECT_EQ(both, (Doubles{100, 200, 30, 40, 300, 400, 10, 20}));
  EXPECT_THROW(multiply(0, 1), ArgumentError);
  EXPECT_THROW(multiply(2, 1), ArgumentError);
}

TEST(CpuOptions, ABetaOfOneLeavesAnInfiniteYAsItIs) {
  using Complex = std::complex<double>;
  const SpmvPlan plan(Csr<Complex>{1, 1, {0, 1}, {0}, {2}}, Cpu{});
  std::vector<Complex> y{{INFINITY, 0}};
  plan.apply(0, std::vector<Complex>(1), 1, y);
  EXPECT_EQ(y[0], Complex(INFINITY, 0));
}

}  // namespace
}  // namespace tamis::test
