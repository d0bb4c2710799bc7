// Pairs, which are stored once, and the tiles that bring them together.
#include <gmock/gmock.h>

#include <algorithm>
#include <complex>
#include <numeric>
#include <set>
#include <tuple>

#include "src/spmv/cpu/packed_matrix.hpp"
#include "tamis/spmv_cpu.hpp"
#include "tests/cpu/check.hpp"

namespace tamis::test {
namespace {

namespace cpu = detail::cpu;
using testing::HasSubstr;
using testing::Not;

/// Gives the entry at (row, column) the value `value_at(row, column)`.
template <class T>
Csr<T> filled(const Matrix& pattern, auto value_at) {
  Csr<T> a{pattern.rows, pattern.cols, pattern.row_offsets, pattern.columns};
  for (int row = 0; row < a.rows; ++row) {
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e) {
      a.values.push_back(value_at(row, a.columns[e]));
    }
  }
  return a;
}

double symmetric_value(int i, int j) { return random_value(std::min(i, j), std::max(i, j)); }

Matrix symmetric(const Matrix& pattern) { return filled<double>(pattern, symmetric_value); }

/// A grid whose nodes meet most others within two steps each way. Node n is numbered
/// n * `stride`, modulo their count, which must have no factor in common with it.
Matrix mesh(int width, int height, int unknowns, std::int64_t stride) {
  const int nodes = width * height;
  std::vector<int> node_numbered(nodes);
  for (int node = 0; node < nodes; ++node) node_numbered[node * stride % nodes] = node;
  return build(nodes * unknowns, nodes * unknowns, [&](int row) {
    const int node = node_numbered[row / unknowns];
    Columns columns;
    for (int k = 0; k < 25; ++k) {
      const int across = node % width + k % 5 - 2;
      const int other = node + (k / 5 - 2) * width + k % 5 - 2;
      if (across < 0 || across >= width || other < 0 || other >= nodes) continue;
      if (other != node && symmetric_value(node, other) > 0.2) continue;
      for (int u = 0; u < unknowns; ++u) {
        columns.push_back(static_cast<int>(other * stride % nodes) * unknowns + u);
      }
    }
    return columns;
  });
}

Matrix shuffled_mesh() { return mesh(128, 128, 2, 5'063); }

/// Diagonals with holes, strays between them, repeats, empty rows, and some long rows.
Matrix ragged() {
  return build(9'001, 9'001, [](int row) {
    Columns columns;
    const auto is_empty = [](int i) { return i % 97 == 5; };
    for (int column = row - 40; column <= row + 40 && !is_empty(row); ++column) {
      const int distance = std::abs(column - row);
      const bool is_long = row > 4'500 && (row % 50 == 0 || column % 50 == 0);
      const double chance = distance < 4 || is_long ? 0.9 : -0.99;
      if (is_empty(column) || symmetric_value(row, column) > chance) continue;
      columns.insert(columns.end(), distance == 2 && std::min(row, column) % 64 == 0 ? 2 : 1,
                     column);
    }
    return columns;
  });
}

std::vector<Matrix> patterns() {
  return {banded(20'011, {-9'000, -30, -2, -1, 0, 1, 2, 30, 9'000}), ragged(), mesh(20, 80, 1, 1),
          mesh(4, 200, 3, 1), shuffled_mesh()};
}

template <class T>
double bytes_an_entry(const Csr<T>& a, cpu::Savings savings = {}) {
  return static_cast<double>(describe(cpu::pack(a.view(), 2, savings)).bytes) /
         static_cast<double>(a.nnz());
}

TEST(CpuSymmetry, PairsInEveryLayout) {
  std::set<std::tuple<cpu::BlockKind, cpu::Layout>> met;
  for (const Matrix& pattern : patterns()) {
    const Matrix a = symmetric(pattern);
    SCOPED_TRACE(a.nnz());
    const cpu::PackedMatrix packed = cpu::pack(a.view(), 2, {});
    for (const cpu::Block& block : packed.blocks) {
      for (const cpu::Part& part : block.parts) {
        if (part.twins != cpu::Twins::none) met.emplace(block.kind, part.layout);
      }
    }
    EXPECT_THAT(main_region(a, AsIf::large).values, HasSubstr("in pairs"));
    expect_right_products_in_every_type(a, AsIf::large);
  }
  for (const auto layout : {cpu::Layout::bands, cpu::Layout::slices, cpu::Layout::scattered}) {
    EXPECT_TRUE(met.contains({cpu::BlockKind::rows, layout}));
  }
  EXPECT_TRUE(met.contains({cpu::BlockKind::tile, cpu::Layout::slices}));
}

TEST(CpuSymmetry, TilesFindWhatTheNumberingHides) {
  const Matrix a = symmetric(shuffled_mesh());
  const PlanReport report = report_of(a, AsIf::large);
  ASSERT_EQ(report.regions.size(), 1U);
  EXPECT_THAT(report.regions[0].layout, HasSubstr("tiles"));
  EXPECT_THAT(report.regions[0].indices, HasSubstr("shared column lists"));
  EXPECT_EQ(report.regions[0].rows, a.rows);
  EXPECT_EQ(report.regions[0].entries, a.nnz());
  EXPECT_LT(bytes_an_entry(a), 0.8 * bytes_an_entry(a, {.pairs = false}));
}

TEST(CpuSymmetry, NoTilesWhereTheyWouldGainNothing) {
  const Matrix few_values = with_values(shuffled_mesh(), [](std::int64_t) { return 0.1; });
  const Matrix no_locality = symmetric(build(32'768, 32'768, [](int row) {
    Columns columns(20);
    for (int k = 0; k < 20; ++k) columns[k] = row ^ random_below(32'768, k);
    return columns;
  }));
  for (const Matrix& a :
       {shuffled_mesh(), few_values, no_locality, symmetric(mesh(128, 128, 2, 1))}) {
    EXPECT_THAT(main_region(a, AsIf::large).layout, Not(HasSubstr("tiles")));
  }
}

TEST(CpuSymmetry, RowsThatNoSeedReachesMayOutgrowATile) {
  Matrix a = shuffled_mesh();
  for (int row = 0; row < 20'000; ++row) {
    if (row % 3 != 0) a.columns.push_back(static_cast<int>(a.rows));
    a.row_offsets.push_back(static_cast<int>(a.columns.size()));
    a.cols = ++a.rows;
  }
  a = symmetric(a);
  EXPECT_THAT(main_region(a, AsIf::large).layout, HasSubstr("tiles"));
  expect_right_products<double>(a, AsIf::large);
}

TEST(CpuSymmetry, TwinsThatDifferCostOnlyThemselves) {
  for (const Matrix& pattern : {mesh(20, 400, 1, 1), shuffled_mesh()}) {
    const Matrix a = filled<double>(pattern, [](int i, int j) {
      return i % 50 == 0 ? random_value(i, j + 1) : symmetric_value(i, j);
    });
    EXPECT_LT(bytes_an_entry(a), 1.15 * bytes_an_entry(symmetric(pattern)));
    expect_right_products<double>(a, AsIf::large);
  }
}

TEST(CpuSymmetry, APairHasEqualBits) {
  using Complex = std::complex<double>;
  EXPECT_FALSE(cpu::are_a_pair(cpu::Twins::equal, 0.0, -0.0));
  EXPECT_TRUE(cpu::are_a_pair(cpu::Twins::equal, NAN, NAN));
  EXPECT_FALSE(cpu::are_a_pair(cpu::Twins::conjugate, Complex(1, 0), Complex(1, 0)));
  EXPECT_TRUE(cpu::are_a_pair(cpu::Twins::conjugate, Complex(1, 2), Complex(1, -2)));
  const Matrix rounded = filled<double>(mesh(20, 80, 1, 1), [](int i, int j) {
    return std::nextafter(symmetric_value(i, j), i < j ? 2 : -2);
  });
  EXPECT_THAT(main_region(rounded, AsIf::large).values, Not(HasSubstr("in pairs")));
}

/// Every other use of a packed matrix. Its values are integers, so that sums are exact in any
/// order.
template <class T>
void expect_exact_in_every_use(const Csr<T>& a) {
  constexpr int vectors = 3;
  const cpu::PackedMatrix packed = cpu::pack(a.view(), 2, {});
  const auto integer = [](std::int64_t i, int v) { return T(random_below(9, i, v) - 4); };
  std::vector<T> product(a.rows * vectors);
  std::vector<T> diagonal(a.rows);
  for (int row = 0; row < a.rows; ++row) {
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e) {
      if (a.columns[e] == row) diagonal[row] += a.values[e];
      for (int v = 0; v < vectors; ++v)
        product[v * a.rows + row] += a.values[e] * integer(a.columns[e], v);
    }
  }

  std::vector<T> x(product.size());
  std::vector<T> y(product.size());
  for (const Order order : {Order::row_major, Order::column_major}) {
    for (const T beta : {T{0}, T{3}}) {
      const auto place = [&](std::int64_t i, int v) {
        return order == Order::row_major ? i * vectors + v : v * a.rows + i;
      };
      std::vector<T> expected(product.size());
      for (std::int64_t i = 0; i < a.rows; ++i) {
        for (int v = 0; v < vectors; ++v) {
          x[place(i, v)] = integer(i, v);
          y[place(i, v)] = beta == T{} ? NAN : integer(i, v + 1);
          expected[place(i, v)] = T{2} * product[v * a.rows + i] + beta * integer(i, v + 1);
        }
      }
      cpu::multiply_several<T>(packed, 2, {x, a.rows, vectors, order}, beta,
                               {y, a.rows, vectors, order}, cpu::best_isa(), 2);
      EXPECT_TRUE(y == expected) << (order == Order::row_major ? "by row" : "by column")
                                 << ", beta " << beta;
    }
  }

  // x is now column-major, so it starts with its first vector.
  y.resize(a.rows);
  EXPECT_EQ(cpu::multiply_dot(packed, x.data(), y.data(), x.data(), cpu::best_isa(), 2),
            std::inner_product(x.data(), x.data() + a.rows, product.data(), T{}));
  cpu::copy_diagonal<T>(packed, y, 2);
  EXPECT_TRUE(y == diagonal);
}

TEST(CpuSymmetry, SeveralVectorsTheDotAndTheDiagonal) {
  for (const Matrix& pattern : patterns()) {
    SCOPED_TRACE(pattern.nnz());
    // Values that are distinct, that floats hold, and that repeat.
    for (const auto& [kinds, unit] : {std::pair{1e8, 1.0}, {1e5, 1.0}, {200.0, 0x1p24 + 1}}) {
      expect_exact_in_every_use(filled<double>(pattern, [kinds = kinds, unit = unit](int i, int j) {
        return unit * std::round(kinds * symmetric_value(i, j));
      }));
    }
  }
}

TEST(CpuSymmetry, HermitianPairs) {
  using Complex = std::complex<double>;
  for (const Matrix& pattern : patterns()) {
    SCOPED_TRACE(pattern.nnz());
    const auto a = filled<Complex>(pattern, [](int i, int j) {
      return Complex(std::round(1e4 * symmetric_value(i, j)), i - j);
    });
    EXPECT_LT(bytes_an_entry(a), 0.85 * bytes_an_entry(a, {.pairs = false}));
    expect_exact_in_every_use(a);
  }
}

TEST(CpuSymmetry, OnlyALargeMatrixWithManyProductsAndFixedValuesGetsPairs) {
  constexpr std::int64_t large = 1 << 23;
  EXPECT_TRUE(cpu::worthwhile_savings(large, {}).pairs);
  EXPECT_TRUE(cpu::worthwhile_savings(large, {.expected_products = 150}).pairs);
  EXPECT_FALSE(cpu::worthwhile_savings(large - 1, {}).pairs);
  EXPECT_FALSE(cpu::worthwhile_savings(large, {.expected_products = 149}).pairs);
  EXPECT_FALSE(cpu::worthwhile_savings(large, {.changing_values = true}).pairs);
  EXPECT_FALSE(cpu::worthwhile_savings(large, {.vectors = 8}).pairs);

  Columns offsets(33);
  std::iota(offsets.begin(), offsets.end(), -16);
  const Matrix a = symmetric(banded(large / 32, offsets));
  EXPECT_LT(SpmvPlan(a, Cpu{2}, {.operation = Operation::transpose}).report().bytes, 5 * a.nnz());
}

}  // namespace
}  // namespace tamis::test
