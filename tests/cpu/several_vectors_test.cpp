// The product with several vectors.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <set>
#include <utility>

#include "src/spmv/cpu/packed_matrix.hpp"
#include "tamis/formats.hpp"
#include "tamis/spmv_cpu.hpp"
#include "tests/cpu/check.hpp"

namespace tamis::test {
namespace {

namespace cpu = detail::cpu;

constexpr Order by_row = Order::row_major;
constexpr Order by_column = Order::column_major;

template <class T>
T number(double real, double imaginary) {
  if constexpr (ComplexScalar<T>) {
    return T(real, imaginary);
  } else {
    return static_cast<T>(real);
  }
}

/// Small integers keep every sum exact, in any order.
double small_integer(std::uint64_t a, std::uint64_t b = 0) { return random_below(9, a, b) - 4; }

Matrix with_integers(Matrix a) {
  return with_values(std::move(a), [](std::int64_t entry) { return small_integer(entry); });
}

template <class T>
Csr<T> converted(const Matrix& a) {
  Csr<T> result{a.rows, a.cols, a.row_offsets, a.columns};
  for (const double value : a.values) result.values.push_back(number<T>(value, 1 - value));
  return result;
}

/// Vectors with `gap` markers between them, and none after the last.
template <class T>
struct Vectors {
  Vectors(std::int64_t length, int vectors, Order order, int gap)
      : shape{{}, length, vectors, order, (order == by_row ? vectors : length) + gap} {
    if (length > 0 && vectors > 0) elements.assign(place(length - 1, vectors - 1) + 1, T{0.5});
  }

  std::size_t place(std::int64_t i, int v) const {
    return i * shape.element_stride() + v * shape.vector_stride();
  }
  T& operator()(std::int64_t i, int v) { return elements[place(i, v)]; }

  void fill(auto value_at) {
    for (std::int64_t i = 0; i < shape.length; ++i) {
      for (int v = 0; v < shape.vectors; ++v) (*this)(i, v) = value_at(i, v);
    }
  }

  template <class Element>
  operator MultiVectorView<Element, Cpu>() {
    return {elements, shape.length, shape.vectors, shape.order, shape.leading_dimension};
  }

  MultiVectorView<T, Cpu> shape;
  std::vector<T> elements;
};

struct Case {
  int vectors;
  Order x_order = by_row;
  Order y_order = by_row;
  int gap = 0;
  double alpha = 1;
  double beta = 0;
};

/// Unless alpha is 0, X has some infinities, which must reach their own rows and vectors alone.
template <class T>
void expect_exact(const Csr<T>& a, const SpmvPlan<T, Cpu>& plan, Case c) {
  const T alpha = number<T>(c.alpha, c.alpha == 1 ? 0 : c.alpha);
  const T beta = number<T>(c.beta, c.beta == 1 ? 0 : -c.beta);
  const T nan = std::numeric_limits<RealOf<T>>::quiet_NaN();
  Vectors<T> x(a.cols, c.vectors, c.x_order, c.gap);
  Vectors<T> y(a.rows, c.vectors, c.y_order, 2 * c.gap);
  x.fill([&](std::int64_t i, int v) {
    if (c.alpha == 0) return nan;
    const bool is_infinite = v % 4 == 1 && (i + v) % 61 == 0;
    return number<T>(is_infinite ? INFINITY : small_integer(i, v), small_integer(v, i));
  });
  y.fill([&](std::int64_t i, int v) { return c.beta == 0 ? nan : T(small_integer(i, v + 1)); });

  Vectors<T> expected = y;
  expected.fill([&](std::int64_t row, int v) {
    T sum{};
    for (int e = a.row_offsets[row]; c.alpha != 0 && e < a.row_offsets[row + 1]; ++e) {
      sum += a.values[e] * x(a.columns[e], v);
    }
    return alpha * sum + (c.beta == 0 ? T{} : beta * y(row, v));
  });
  plan.apply(alpha, x, beta, y);
  const auto agree = [](T p, T q) {
    return p == q || (!std::isfinite(std::real(p)) && !std::isfinite(std::real(q)));
  };
  EXPECT_TRUE(std::ranges::equal(y.elements, expected.elements, agree))
      << a.nnz() << " entries, " << c.vectors << " vectors, X by "
      << (c.x_order == by_row ? "row" : "column") << ", Y by "
      << (c.y_order == by_row ? "row" : "column") << ", beta " << c.beta;
}

/// Rows that share their columns in ones, twos and threes, some long, and some empty.
Matrix shared_lists() {
  return build(150, 900, [](int row) {
    const int node = row < 50 ? row : row < 100 ? row / 2 * 2 : row / 3 * 3;
    Columns columns(node % 7 == 0 ? 0 : node % 60 == 12 ? 700 : 3 + node % 9);
    for (std::size_t k = 0; k < columns.size(); ++k) columns[k] = random_below(900, node, k);
    return columns;
  });
}

/// Diagonals with holes, and stray entries beside them.
Matrix holed_diagonals() {
  return build(301, 301, [](int row) {
    Columns columns{row - 9, row, row + 1, row + 2};
    if (row % 8 != 0) columns.push_back(row + 5);
    if (row % 7 == 0) columns.push_back(random_below(301, row));
    return columns;
  });
}

std::vector<Matrix> small_matrices() {
  return {with_integers(shared_lists()), with_integers(holed_diagonals()),
          with_integers(random_rows(600, 700, 1))};
}

template <class T>
class CpuSeveralVectors : public testing::Test {};
using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(CpuSeveralVectors, Scalars);

TYPED_TEST(CpuSeveralVectors, AnyCountInEitherOrder) {
  for (const Matrix& pattern : small_matrices()) {
    const auto a = converted<TypeParam>(pattern);
    const SpmvPlan plan(a, Cpu{1});
    for (const int vectors : {0, 1, 2, 3, 4, 7, 8, 9, 16, 17, 32, 33, 63, 65, 128, 131}) {
      expect_exact(a, plan, {vectors});
      expect_exact(a, plan, {vectors, by_row, by_row, 1, -2, 3});
    }
    for (const Order x : {by_row, by_column}) {
      for (const Order y : {by_row, by_column}) {
        for (const int vectors : {1, 2, 19}) {
          expect_exact(a, plan, {vectors, x, y, 0, 2, 0});
          expect_exact(a, plan, {vectors, x, y, 3, 1, 1});
          expect_exact(a, plan, {vectors, x, y, 1, 0, 3});
        }
      }
    }
  }
}

TYPED_TEST(CpuSeveralVectors, LongRowsInPieces) {
  const auto a = converted<TypeParam>(with_integers(build(4, 300, [](int row) {
    Columns columns(row % 2 == 0 ? 17'000 : 5);
    for (std::size_t k = 0; k < columns.size(); ++k) columns[k] = random_below(300, row, k);
    return columns;
  })));
  const SpmvPlan plan(a, Cpu{3});
  expect_exact(a, plan, {35});
  expect_exact(a, plan, {35, by_column, by_column, 1, 2, 3});
  expect_exact(a, plan, {3, by_row, by_column, 1, 2, 0});
  expect_exact(a, plan, {3, by_column, by_row, 1, 2, 1});
}

TYPED_TEST(CpuSeveralVectors, TransposesAndAdjoints) {
  const auto a = converted<TypeParam>(with_integers(shared_lists()));
  auto turned = transpose(a.view());
  expect_exact(turned, SpmvPlan(a, Cpu{}, {.operation = Operation::transpose}), {21});
  for (TypeParam& value : turned.values) value = cpu::conjugate_of(value);
  expect_exact(turned, SpmvPlan(a, Cpu{}, {.operation = Operation::adjoint}), {21});
}

TYPED_TEST(CpuSeveralVectors, EmptyMatricesScaleY) {
  for (const Matrix& pattern :
       {Matrix{3, 2, {0, 0, 0, 0}}, Matrix{2, 0, {0, 0, 0}}, Matrix{0, 2}}) {
    const auto a = converted<TypeParam>(pattern);
    expect_exact(a, SpmvPlan(a, Cpu{}), {5, by_row, by_row, 1, 2, 3});
    expect_exact(a, SpmvPlan(a, Cpu{}), {5});
  }
}

TYPED_TEST(CpuSeveralVectors, TheSameBitsOnEveryInstructionSetAndThreadCount) {
  using T = TypeParam;
  for (const Matrix& pattern :
       {shared_lists(), holed_diagonals(), random_rows(600, 700, 1), random_band(2'000, 9, 99)}) {
    const auto a = converted<T>(pattern);
    const cpu::PackedMatrix packed = cpu::pack(a.view(), 1, {});
    for (const int vectors : {3, 13, 150}) {
      Vectors<T> x(a.cols, vectors, by_row, 0);
      x.fill([](std::int64_t i, int v) { return number<T>(random_value(i, v), 0.3); });
      const auto product = [&](int isa, int threads) {
        Vectors<T> y(a.rows, vectors, by_row, 0);
        cpu::multiply_several<T>(packed, T(0.7), x, T(0.1), y, static_cast<cpu::Isa>(isa), threads);
        return y.elements;
      };
      const std::vector<T> first = product(0, 1);
      for (int isa = 0; isa <= static_cast<int>(cpu::last_isa()); ++isa) {
        EXPECT_EQ(std::memcmp(first.data(), product(isa, 3).data(), first.size() * sizeof(T)), 0)
            << vectors << " vectors, instruction set " << isa;
      }
    }
  }
}

TEST(CpuSeveralVectorsInDouble, EveryLayoutWithEveryCoding) {
  std::set<std::pair<cpu::Layout, cpu::Coding>> met;
  const auto check = [&](const Matrix& a) {
    const cpu::PackedMatrix packed = cpu::pack(a.view(), 2, cpu::worthwhile_savings(a.nnz(), {}));
    for (const cpu::Block& block : packed.blocks) {
      for (const cpu::Part& part : block.parts) met.emplace(part.layout, part.coding);
    }
    expect_exact(a, SpmvPlan(a, Cpu{2}), {3});
  };
  for (const Matrix& a : small_matrices()) {
    check(a);
    check(with_values(a, [](std::int64_t) { return 3; }));
    check(with_values(a, [](std::int64_t entry) { return (1 << 26) + 2 * entry + 1; }));
  }
  // Dictionaries need a large matrix. Its last rows have more diagonals than a list holds.
  check(with_integers(build(20'000, 20'000, [](int row) {
    Columns columns(row < 10'000 ? 1 : row < 14'000 ? 40 : 150);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      columns[k] = row < 14'000 ? random_below(20'000, row, k) : row - static_cast<int>(k);
    }
    return columns;
  })));

  check(with_values(banded(300, {0, 1}), [](std::int64_t entry) { return 1 + entry % 2; }));
  EXPECT_EQ(met.size(), 3 * 4 + 1);
}

TEST(CpuSeveralVectorsInDouble, ADiagonalKeptApart) {
  // Stretches of rows have no diagonal, and so nothing in their block's first part.
  Matrix a = build(70'000, 70'000, [](int row) {
    Columns columns(row % 500 < 70 ? 0 : 1, row);
    for (int k = 1; k < 16; ++k) columns.push_back(row + 3 * k);
    return columns;
  });
  for (int row = 0; row < a.rows; ++row) {
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e) {
      a.values[e] = a.columns[e] == row ? row : -1;
    }
  }
  const SpmvPlan plan(a, Cpu{2});
  EXPECT_LT(plan.report().bytes, 2 * a.nnz());
  expect_exact(a, plan, {3});
}

TEST(CpuSeveralVectorsInDouble, UnlikePartsAndSeveralWindows) {
  const Matrix windows = build(900, 200'000, [](int row) {
    // Rows that the first window leaves out, and that only the second has.
    Columns columns{150'000 + row / 3, 150'900 - row / 3, 151'000, 152'000};
    if (row % 5 != 0) columns.insert(columns.end(), {row % 11, 20 + row % 7, 50, 60});
    return columns;
  });
  for (const Matrix& a : {with_integers(unlike_parts()), with_integers(windows)}) {
    const SpmvPlan plan(a, Cpu{3}, {.vectors = 100});
    expect_exact(a, plan, {5});
    expect_exact(a, plan, {2, by_column, by_column, 1, -2, 3});
  }
}

}  // namespace
}  // namespace tamis::test
