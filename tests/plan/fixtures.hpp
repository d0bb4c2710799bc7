// Matrices built to call for one layout or another, and the check of a plan's product.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <random>

#include "src/runtime/hash.hpp"
#include "tamis/spmv_gpu.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::test {

using Random = std::mt19937_64;
using Matrix = Csr<double>;
using Columns = std::vector<std::int32_t>;

inline int below(int limit, Random& random) { return static_cast<int>(random() % limit); }
inline double random_value(Random& random) {
  return static_cast<double>(random() >> 11) * 0x1p-52 - 1;
}

/// The plan's choices scale with the device, so the tests' sizes do too.
inline constexpr std::int64_t many_products = 1000000;

inline int per_multiprocessor(int count) { return count * device_info().multiprocessors; }

/// Row r has the columns that `row(r, random)` lists, and random values.
inline Matrix matrix_of(int rows, int cols, const std::function<Columns(int, Random&)>& row,
                        int seed = 1) {
  Random random(seed);
  Matrix matrix{rows, cols};
  for (int r = 0; r < rows; ++r) {
    for (const int column : row(r, random)) {
      matrix.columns.push_back(column);
      matrix.values.push_back(random_value(random));
    }
    matrix.row_offsets.push_back(static_cast<int>(matrix.nnz()));
  }
  return matrix;
}

/// Unsorted, and now and then repeated.
inline Columns random_columns(int count, int first, int span, Random& random) {
  Columns columns(count);
  for (int& column : columns) column = first + below(span, random);
  return columns;
}

inline Columns band(int row, int cols, std::initializer_list<int> offsets) {
  Columns columns;
  for (const int offset : offsets) {
    if (row + offset >= 0 && row + offset < cols) columns.push_back(row + offset);
  }
  return columns;
}

template <Scalar T>
T scalar(double real, double imaginary) {
  if constexpr (ComplexScalar<T>) {
    return T(real, imaginary);
  } else {
    return static_cast<T>(real);
  }
}

template <Scalar T, Index I = std::int32_t>
Csr<T, I> converted(const Matrix& matrix) {
  Csr<T, I> result{matrix.rows,
                   matrix.cols,
                   {matrix.row_offsets.begin(), matrix.row_offsets.end()},
                   {matrix.columns.begin(), matrix.columns.end()}};
  for (const double value : matrix.values) result.values.push_back(scalar<T>(value, 0.5 - value));
  return result;
}

template <Scalar T>
std::vector<T> random_vector(std::int64_t size, int seed) {
  Random random(seed);
  std::vector<T> vector(size);
  for (T& element : vector) element = scalar<T>(random_value(random), random_value(random));
  return vector;
}

template <Scalar T>
std::vector<T> product(const SpmvPlan<T, Gpu>& plan, T alpha, const std::vector<T>& x, T beta,
                       const std::vector<T>& y) {
  auto result = to_device(y);
  plan.apply(alpha, to_device(x), beta, result);
  return to_host(result, Stream{});
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

/// Checks each row against the error bound, or against being NaN where the reference is.
template <Scalar T, Index I>
void expect_close(const Csr<T, I>& matrix, T alpha, const std::vector<T>& x, T beta,
                  const std::vector<T>& before, const std::vector<T>& after) {
  using Wide = std::conditional_t<ComplexScalar<T>, std::complex<long double>, long double>;
  const auto size_of = [](Wide value) {
    return std::abs(std::real(value)) + std::abs(std::imag(value));
  };
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    Wide exact = beta == T{} ? Wide{} : Wide(beta) * Wide(before[row]);
    long double size = size_of(exact);
    for (I i = matrix.row_offsets[row]; i < matrix.row_offsets[row + 1]; ++i) {
      const Wide term = Wide(alpha) * Wide(matrix.values[i]) * Wide(x[matrix.columns[i]]);
      exact += term;
      size += size_of(term);
    }
    const I length = matrix.row_offsets[row + 1] - matrix.row_offsets[row];
    const long double bound = (length + 4) * size * std::numeric_limits<RealOf<T>>::epsilon();
    const bool right = std::isnan(size) ? std::isnan(size_of(after[row]))
                                        : size_of(Wide(after[row]) - exact) <= bound;
    ASSERT_TRUE(right) << "row " << row << " of " << length << " entries is " << after[row]
                       << ", not " << exact;
  }
}

/// Checks two products, one with NaN in x and y, and that a second plan gives the same bits.
/// Returns the plan's report. Unless told otherwise it is thorough, however small the matrix.
template <Scalar T, Index I>
PlanReport check_plan(const Csr<T, I>& matrix, PlanOptions options = {}) {
  options.expected_products = options.expected_products.value_or(many_products);
  const SpmvPlan plan(matrix, Gpu{}, options);
  auto x = random_vector<T>(matrix.cols, 2);
  const auto y = random_vector<T>(matrix.rows, 3);
  const T alpha = scalar<T>(-1.25, 0.5);
  const T beta = scalar<T>(0.75, 2);
  const auto result = product(plan, alpha, x, beta, y);
  expect_close(matrix, alpha, x, beta, y, result);
  EXPECT_TRUE(same_bits(result, product(SpmvPlan(matrix, Gpu{}, options), alpha, x, beta, y)));

  const T nan = scalar<T>(std::nan(""), 0);
  x.front() = x.back() = nan;
  const std::vector<T> poison(matrix.rows, nan);
  expect_close(matrix, T{1}, x, T{}, poison, product(plan, T{1}, x, T{}, poison));
  return plan.report();
}

/// Enough rows for bands, and a last band that is not full.
inline int band_rows() { return per_multiprocessor(2048) + 100; }

inline Matrix tridiagonal() {
  const int size = band_rows();
  return matrix_of(size, size, [&](int row, Random&) { return band(row, size, {-1, 0, 1}); });
}

/// Short rows of random columns, enough of them for panels.
inline Matrix scattered_matrix(int entries_a_row = 6, int least_cols = 60000) {
  const int size = per_multiprocessor(30000 / entries_a_row);
  const int cols = std::max(size, least_cols);
  return matrix_of(size, cols, [&](int, Random& random) {
    return random_columns(entries_a_row, 0, cols, random);
  });
}

/// Fewer rows and more columns, for panels in strips.
inline Matrix flat_scattered_matrix() { return scattered_matrix(24, 400000); }

/// A few long rows of random columns, enough for staged slices. Row 3 is split in every strip.
inline Matrix wide_matrix() {
  const int cols = std::max(per_multiprocessor(2000), 30001);
  return matrix_of(70, cols, [&](int row, Random& random) {
    return random_columns(per_multiprocessor(row == 3   ? 12000
                                             : row == 5 ? 0
                                                        : 450),
                          0, cols, random);
  });
}

/// Makes each entry's value a function of its two indices that doesn't depend on their order.
inline Matrix with_symmetric_values(Matrix matrix) {
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (int i = matrix.row_offsets[row]; i < matrix.row_offsets[row + 1]; ++i) {
      const std::int64_t column = matrix.columns[i];
      matrix.values[i] = std::sin(static_cast<double>(row * column % 100003 + row + column) + 0.5);
    }
  }
  return matrix;
}

struct MeshShape {
  int reach = 1;      ///< neighbours are up to this far away along each axis of a square grid
  int node_rows = 1;  ///< unknowns a node
  bool shuffled = true;
};

/// A symmetric matrix on a grid that lacks a fifth of its links, large enough for tiles.
inline Matrix symmetric_mesh(MeshShape shape = {}) {
  const auto [reach, node_rows, shuffled] = shape;
  const double entries_a_node = 0.8 * std::pow((2 * reach + 1) * node_rows, 2);
  const int side = static_cast<int>(std::sqrt(per_multiprocessor(40000) / entries_a_node)) + reach;
  std::vector<int> node_at(std::size_t{1} * side * side);
  std::iota(node_at.begin(), node_at.end(), 0);
  std::vector<int> cell_of = node_at;
  if (shuffled) std::ranges::shuffle(node_at, Random(side));
  for (int cell = 0; cell < side * side; ++cell) cell_of[node_at[cell]] = cell;

  const int rows = side * side * node_rows;
  return with_symmetric_values(matrix_of(rows, rows, [&](int row, Random&) {
    const int cell = cell_of[row / shape.node_rows];
    Columns columns;
    for (int y = std::max(cell / side - shape.reach, 0);
         y <= std::min(cell / side + shape.reach, side - 1); ++y) {
      for (int x = std::max(cell % side - shape.reach, 0);
           x <= std::min(cell % side + shape.reach, side - 1); ++x) {
        const int other = y * side + x;
        if (detail::hash(std::uint64_t{1} * cell * other + cell + other) % 5 == 0) continue;
        for (int k = 0; k < shape.node_rows; ++k)
          columns.push_back(node_at[other] * shape.node_rows + k);
      }
    }
    std::ranges::sort(columns);
    return columns;
  }));
}

/// Each row for which `replacement` gives columns has those, and random values, instead of its own.
inline Matrix with_rows_replaced(const Matrix& matrix,
                                 const std::function<std::optional<Columns>(int)>& replacement) {
  Matrix result{matrix.rows, matrix.cols};
  Random random(matrix.rows);
  for (int row = 0; row < matrix.rows; ++row) {
    const auto columns = replacement(row);
    for (const int column : columns.value_or(Columns{})) {
      result.columns.push_back(column);
      result.values.push_back(random_value(random));
    }
    for (int i = matrix.row_offsets[row]; !columns && i < matrix.row_offsets[row + 1]; ++i) {
      result.columns.push_back(matrix.columns[i]);
      result.values.push_back(matrix.values[i]);
    }
    result.row_offsets.push_back(static_cast<int>(result.nnz()));
  }
  return result;
}

inline Matrix bordered_mesh() {
  const Matrix mesh = symmetric_mesh();
  Columns all(mesh.cols);
  std::iota(all.begin(), all.end(), 0);
  return with_rows_replaced(
      mesh, [&](int row) { return row == 300 ? std::optional(all) : std::nullopt; });
}

/// Its diagonals lie within a band of 128 rows, across two, and a whole number of bands away.
inline Matrix symmetric_bands() {
  const int size = band_rows();
  return with_symmetric_values(matrix_of(size, size, [&](int row, Random&) {
    return band(row, size, {-256, -175, -1, 0, 1, 175, 256});
  }));
}

/// Large enough for column factors. Its last column is empty.
inline Matrix one_value_a_column() {
  const int size = per_multiprocessor(4000);
  Matrix matrix = matrix_of(size, size, [&](int row, Random& random) {
    return random_columns(8, std::min(row, size - 101), 100, random);
  });
  std::ranges::transform(matrix.columns, matrix.values.begin(),
                         [](int column) { return 1.0 / (3 + column); });
  return matrix;
}

/// Some rows are empty, some take several lanes, and row 7 is split.
inline Matrix one_value_a_row() {
  Matrix matrix = matrix_of(per_multiprocessor(1200), 3000, [](int row, Random& random) {
    return random_columns(row == 7 ? 2000 : row % 23, 0, 200, random);
  });
  for (int row = 0; row < matrix.rows; ++row) {
    std::fill(matrix.values.begin() + matrix.row_offsets[row],
              matrix.values.begin() + matrix.row_offsets[row + 1], 1.0 / (3 + row));
  }
  return matrix;
}

/// One value everywhere but on the diagonal, which each row has once. Row 7 is split.
inline Matrix constant_but_for_the_diagonal() {
  const int size = per_multiprocessor(1200);
  Matrix matrix = matrix_of(size, size, [](int row, Random& random) {
    Columns columns = random_columns(row == 7 ? 2000 : row % 19, 0, 700, random);
    std::erase(columns, row);
    columns.insert(columns.begin() + below(static_cast<int>(columns.size()) + 1, random), row);
    return columns;
  });
  for (int row = 0; row < matrix.rows; ++row) {
    for (int i = matrix.row_offsets[row]; i < matrix.row_offsets[row + 1]; ++i) {
      if (matrix.columns[i] != row) matrix.values[i] = 0.1;
    }
  }
  return matrix;
}

}  // namespace tamis::test
