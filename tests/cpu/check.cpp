#include "tests/cpu/check.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "src/spmv/cpu/packed_matrix.hpp"
#include "tamis/spmv_cpu.hpp"

namespace tamis::test {

std::uint64_t random_bits(std::uint64_t a, std::uint64_t b) {
  std::uint64_t bits = (a + 1) * 0x9E3779B97F4A7C15U + b * 0xD1B54A32D192ED03U;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
  return bits ^ bits >> 32;
}

std::int32_t random_below(std::int32_t limit, std::uint64_t a, std::uint64_t b) {
  return static_cast<std::int32_t>(random_bits(a, b) % limit);
}

double random_value(std::uint64_t a, std::uint64_t b) {
  return static_cast<double>(random_bits(a, b) >> 10 | 1) * 0x1p-53 - 1;
}

std::vector<double> random_vector(std::int64_t size, std::uint64_t seed) {
  std::vector<double> vector(size);
  for (std::int64_t i = 0; i < size; ++i) vector[i] = random_value(i, seed);
  return vector;
}

Matrix build(std::int32_t rows, std::int32_t cols,
             const std::function<Columns(std::int32_t)>& columns_of) {
  Matrix matrix{.rows = rows, .cols = cols};
  for (std::int32_t row = 0; row < rows; ++row) {
    for (const std::int32_t column : columns_of(row)) {
      if (column >= 0 && column < cols) matrix.columns.push_back(column);
    }
    matrix.row_offsets.push_back(static_cast<std::int32_t>(matrix.columns.size()));
  }
  matrix.values = random_vector(std::ssize(matrix.columns), 99);
  return matrix;
}

namespace {

Columns draw(int length, std::int32_t first, std::int32_t range, std::int32_t row) {
  Columns columns;
  for (int k = 0; k < length; ++k) columns.push_back(first + random_below(range, row, k));
  return columns;
}

}  // namespace

Matrix banded(std::int32_t rows, const Columns& offsets) {
  return build(rows, rows, [&](std::int32_t row) {
    Columns columns = offsets;
    for (std::int32_t& column : columns) column += row;
    return columns;
  });
}

Matrix random_band(std::int32_t rows, int length, std::int32_t reach) {
  return build(rows, rows,
               [&](std::int32_t row) { return draw(length, row - reach, 2 * reach + 1, row); });
}

Matrix random_rows(std::int32_t rows, std::int32_t cols, int length) {
  return build(rows, cols, [&](std::int32_t row) { return draw(length, 0, cols, row); });
}

Matrix unlike_parts() {
  constexpr std::int32_t cols = 400'000;
  return build(35'001, cols, [](std::int32_t row) -> Columns {
    if (row < 10'000) return {row, row + 1, row + 2, row + 100, row + 90'000};
    if (row < 20'000) return draw(6, row, 500, row);
    if (row < 30'000) return draw(3, 0, cols, row);
    return draw(row == 30'000 ? 100'000 : 0, 0, cols, row);
  });
}

Matrix with_values(Matrix matrix, const std::function<double(std::int64_t)>& value_of) {
  for (std::int64_t i = 0; i < matrix.nnz(); ++i) matrix.values[i] = value_of(i);
  return matrix;
}

PlanReport report_of(const Matrix& matrix, AsIf size) {
  if (size == AsIf::large) return describe(detail::cpu::pack(matrix.view(), 2, {}));
  return SpmvPlan(matrix, Cpu{2}).report();
}

PlanRegion main_region(const Matrix& matrix, AsIf size) {
  return std::ranges::max(report_of(matrix, size).regions, {}, &PlanRegion::entries);
}

namespace {

using Wide = std::complex<long double>;
using Numbers = std::vector<std::complex<double>>;

/// A product's operands and result, whatever its value type.
struct Product {
  std::complex<double> alpha;
  std::complex<double> beta;
  Numbers values;
  Numbers x;
  Numbers y_before;
  Numbers y;
  double epsilon;
};

/// At least the modulus, and cheaper.
long double size_of(Wide z) { return std::abs(z.real()) + std::abs(z.imag()); }

void expect_within_bound(const Matrix& pattern, const Product& product) {
  for (std::int64_t row = 0; row < pattern.rows; ++row) {
    const std::int32_t begin = pattern.row_offsets[row];
    const std::int32_t end = pattern.row_offsets[row + 1];
    Wide sum = 0;
    long double size = 0;
    bool meets_infinity = false;
    for (std::int32_t i = begin; i < end && !meets_infinity; ++i) {
      meets_infinity = std::isinf(product.x[pattern.columns[i]].real());
      if (meets_infinity) continue;
      const Wide term =
          Wide(product.alpha) * Wide(product.values[i]) * Wide(product.x[pattern.columns[i]]);
      sum += term;
      size += size_of(term);
    }
    ASSERT_NE(std::isfinite(product.y[row].real()), meets_infinity) << "row " << row;
    if (meets_infinity) continue;
    const Wide kept = product.beta == 0.0 ? 0 : Wide(product.beta) * Wide(product.y_before[row]);
    ASSERT_LE(size_of(Wide(product.y[row]) - sum - kept),
              (end - begin + 4) * product.epsilon * (size + size_of(kept)))
        << "row " << row;
  }
}

template <Scalar T>
T narrow(double value) {
  const auto real = static_cast<RealOf<T>>(value);
  if constexpr (ComplexScalar<T>) {
    return {real, 1 - real};
  } else {
    return real;
  }
}

template <Scalar T>
std::vector<T> narrow(const std::vector<double>& values) {
  std::vector<T> narrowed;
  narrowed.reserve(values.size());
  for (const double value : values) narrowed.push_back(narrow<T>(value));
  return narrowed;
}

template <Scalar T>
Numbers widen(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

/// Which NaN an operation returns is the compiler's choice.
bool same_bits(const Numbers& a, const Numbers& b) {
  const auto same = [](double p, double q) {
    return std::isnan(p) ? std::isnan(q) : p == q && std::signbit(p) == std::signbit(q);
  };
  return std::ranges::equal(a, b, [&](std::complex<double> p, std::complex<double> q) {
    return same(p.real(), q.real()) && same(p.imag(), q.imag());
  });
}

}  // namespace

template <Scalar T, Index I>
void expect_right_products(const Matrix& matrix, AsIf size) {
  namespace cpu = detail::cpu;
  const Csr<T, I> a{matrix.rows,
                    matrix.cols,
                    {matrix.row_offsets.begin(), matrix.row_offsets.end()},
                    {matrix.columns.begin(), matrix.columns.end()},
                    narrow<T>(matrix.values)};
  const auto savings = size == AsIf::large ? cpu::Savings{} : cpu::worthwhile_savings(a.nnz(), {});
  const cpu::PackedMatrix alone = cpu::pack(a.view(), 1, savings);
  const cpu::PackedMatrix packed = cpu::pack(a.view(), 3, savings);

  for (const bool awkward : {false, true}) {
    const T alpha = awkward ? T{1} : narrow<T>(-0.7);
    const T beta = awkward ? T{0} : narrow<T>(0.3);
    auto x = narrow<T>(random_vector(a.cols, 1));
    auto y_before = narrow<T>(random_vector(a.rows, 2));
    if (awkward) {
      for (std::size_t j = 0; j < x.size(); j += 61) x[j] = std::numeric_limits<float>::infinity();
      y_before.assign(a.rows, std::numeric_limits<float>::quiet_NaN());
    }
    auto y = y_before;
    cpu::multiply(alone, alpha, x.data(), beta, y.data(), cpu::best_isa(), 1);
    const Product product{alpha,
                          beta,
                          widen(a.values),
                          widen(x),
                          widen(y_before),
                          widen(y),
                          std::numeric_limits<RealOf<T>>::epsilon()};
    expect_within_bound(matrix, product);

    for (int isa = 0; isa <= static_cast<int>(cpu::last_isa()); ++isa) {
      y = y_before;
      cpu::multiply(packed, alpha, x.data(), beta, y.data(), static_cast<cpu::Isa>(isa), 3 + isa);
      EXPECT_TRUE(same_bits(widen(y), product.y)) << "instruction set " << isa;
    }
  }
}

template void expect_right_products<double>(const Matrix&, AsIf);
template void expect_right_products<float>(const Matrix&, AsIf);

void expect_right_products_in_every_type(const Matrix& matrix, AsIf size) {
  expect_right_products<double>(matrix, size);
  expect_right_products<float>(matrix, size);
  expect_right_products<std::complex<double>, std::int64_t>(matrix, size);
  expect_right_products<std::complex<float>, std::int64_t>(matrix, size);
}

}  // namespace tamis::test
