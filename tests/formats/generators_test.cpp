#include "tamis/generators.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "formats/generators/applications/portable_math.hpp"
#include "formats/row_blocks.hpp"
#include "tamis/formats.hpp"
#include "tamis/statistics.hpp"
#include "tests/formats/support.hpp"

namespace tamis::test {
namespace {

struct Sample {
  std::string spec;
  std::int64_t rows;
  double row_length;          ///< The recipe's mean, less what the boundary or repeats take
  std::uint64_t fingerprint;  ///< Pinned, since published figures rely on the matrix not changing
};

std::vector<Sample> samples() {
  return {{"gen:stencil7:24", 13824, 6.75, 0x2c0d0169b6a9b139},
          {"gen:stencil27:16", 4096, 23.76, 0x1f88dfd9bb124bfc},
          {"gen:fem3:10", 3000, 42.5, 0x2619d30e220a7af2},
          {"gen:mesh:20", 8000, 14.2, 0x0528b5f2b5161726},
          {"gen:road:160", 25600, 3.46, 0x6a5d8b2c7bff8495},
          {"gen:circuit:15000", 15000, 6.98, 0x17dc64b16eee6748},
          {"gen:rmat:13", 8192, 13.5, 0x7f03e1569c52c714},
          {"gen:uniform:4000", 4000, 24, 0x8589891987fb4f1d},
          {"gen:wide:400", 400, 200, 0x6490f2a5e344ff99}};
}

std::uint64_t fingerprint(const Csr<double>& matrix) {
  std::uint64_t sum = 0;
  const auto add = [&](std::uint64_t word) { sum = std::rotl(sum, 5) * 0x100000001b3 + word; };
  for (const auto offset : matrix.row_offsets) add(offset);
  for (const auto column : matrix.columns) add(column);
  for (const double value : matrix.values) add(std::bit_cast<std::uint64_t>(value));
  return sum;
}

bool columns_rise(const Csr<double>& matrix) {
  validate(matrix.view());
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (auto k = matrix.row_offsets[row] + 1; k < matrix.row_offsets[row + 1]; ++k) {
      if (matrix.columns[k - 1] >= matrix.columns[k]) return false;
    }
  }
  return true;
}

std::multiset<int> lengths_of(const Csr<double>& matrix) {
  std::multiset<int> lengths;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    lengths.insert(matrix.row_offsets[row + 1] - matrix.row_offsets[row]);
  }
  return lengths;
}

/// Hermitian with a positive, strictly dominant diagonal, which makes it positive definite.
template <Scalar T>
bool is_hermitian_and_dominant(const Csr<T>& matrix) {
  auto adjoint = transpose(matrix.view());
  if constexpr (ComplexScalar<T>) {
    for (T& value : adjoint.values) value = std::conj(value);
  }
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    double margin = 0;
    for (auto k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      margin +=
          matrix.columns[k] == row ? std::real(matrix.values[k]) : -std::abs(matrix.values[k]);
    }
    if (margin <= 0) return false;
  }
  return adjoint == matrix;
}

TEST(Generators, FollowTheirRecipesWithTheSameBitsAtAnyThreadCount) {
  for (const auto& [spec, rows, row_length, expected] : samples()) {
    SCOPED_TRACE(spec);
    for (const int count : {1, 3}) {
      const Threads threads(count);
      const auto matrix = generate<double>(spec + ":distinct");
      EXPECT_EQ(matrix.rows, rows);
      EXPECT_NEAR(row_lengths(matrix.view()).mean, row_length, 0.02 * row_length);
      EXPECT_TRUE(columns_rise(matrix));
      EXPECT_EQ(count_distinct_values(matrix.view()), matrix.nnz());
      EXPECT_EQ(fingerprint(matrix), expected);
    }
    EXPECT_NE(fingerprint(generate<double>(spec + ":seed=1:distinct")), expected);
  }
}

TEST(Generators, TheSmallestSizesWork) {
  auto all = large_suite();
  std::ranges::copy(application_suite(), std::back_inserter(all));
  for (auto [name, spec] : all) {
    for (spec.size = 1; spec.size <= 4; ++spec.size) {
      spec.shuffled = spec.size % 2 == 1;
      const auto matrix = generate<double>(spec);
      EXPECT_TRUE(matrix.nnz() > 0 && columns_rise(matrix)) << to_string(spec);
    }
  }
}

TEST(Generators, TypesChangeOnlyTheRounding) {
  const auto wide = generate<std::complex<double>, std::int64_t>("gen:circuit:500");
  const auto narrow = generate<float>("gen:circuit:500");
  EXPECT_TRUE(std::ranges::equal(wide.columns, narrow.columns));
  EXPECT_TRUE(std::ranges::equal(wide.values, narrow.values, [](auto a, float b) {
    return static_cast<float>(a.real()) == b && a.imag() != 0;
  }));
}

TEST(Generators, NaturalValues) {
  const auto values_of = [](const char* spec) {
    const auto matrix = generate<double>(spec);
    return std::set<double>(matrix.values.begin(), matrix.values.end());
  };
  EXPECT_EQ(values_of("gen:stencil7:4"), (std::set<double>{-1, 6}));
  EXPECT_EQ(values_of("gen:stencil27:4"), (std::set<double>{-1, 26}));
  EXPECT_EQ(values_of("gen:road:9"), (std::set<double>{1}));
  EXPECT_EQ(values_of("gen:rmat:6"), (std::set<double>{1}));
  EXPECT_EQ(values_of("gen:wide:40"), (std::set<double>{1, 2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(values_of("gen:mesh:4"), values_of("gen:mesh:4:distinct"));
}

TEST(Generators, StencilNeighbours) {
  const auto matrix = generate<double>("gen:stencil7:3");
  const std::vector<int> centre(&matrix.columns[matrix.row_offsets[13]],
                                &matrix.columns[matrix.row_offsets[14]]);
  EXPECT_EQ(centre, (std::vector<int>{4, 10, 12, 13, 14, 16, 22}));
}

TEST(Generators, SpdIsPositiveDefinite) {
  for (const std::string spec :
       {"gen:stencil7:6", "gen:stencil27:5", "gen:fem3:4", "gen:mesh:6:shuffled", "gen:road:20",
        "gen:circuit:900", "gen:rmat:8", "gen:uniform:300", "gen:stencil7:5:shuffled:dense=3"}) {
    EXPECT_TRUE(is_hermitian_and_dominant(generate<float>(spec + ":spd"))) << spec;
    EXPECT_TRUE(is_hermitian_and_dominant(generate<std::complex<double>>(spec + ":spd"))) << spec;
  }
}

TEST(Generators, ShufflingKeepsTheRowsButNotTheirLocality) {
  for (const std::string spec : {"gen:mesh:12", "gen:wide:30"}) {
    const auto plain = generate<double>(spec);
    const auto shuffled = generate<double>(spec + ":shuffled");
    EXPECT_TRUE(columns_rise(shuffled));
    EXPECT_EQ(lengths_of(shuffled), lengths_of(plain));
    EXPECT_EQ(lengths_of(transpose(shuffled.view())), lengths_of(transpose(plain.view())));
    EXPECT_NE(shuffled.columns, plain.columns);
  }
}

TEST(Generators, DenseRowsAndColumnsAreAppended) {
  const auto matrix = generate<double>("gen:stencil7:5:dense=10");
  EXPECT_EQ(matrix.rows, 135);
  EXPECT_EQ(matrix.nnz() - generate<double>("gen:stencil7:5").nnz(), 2 * 10 * 125 + 10 * 10);
  EXPECT_EQ(lengths_of(matrix).count(135), 10U);
  EXPECT_TRUE(columns_rise(matrix));
}

/// For each row, the sum of `term(row, column, value)` over its entries.
std::vector<double> row_sums(const Csr<double>& a, const auto& term) {
  std::vector<double> sums(a.rows);
  for (int row = 0; row < a.rows; ++row) {
    for (int k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k) {
      sums[row] += term(row, a.columns[k], a.values[k]);
    }
  }
  return sums;
}

double its_value(int /*row*/, int /*column*/, double value) { return value; }

std::int64_t count_near(const std::vector<double>& numbers, double wanted, double within = 1e-12) {
  return std::ranges::count_if(numbers, [&](double x) { return std::abs(x - wanted) <= within; });
}

double total(const std::vector<double>& numbers) {
  return std::reduce(numbers.begin(), numbers.end());
}

TEST(Applications, HaveTheSameBitsAtAnyThreadCountAndInAnyRangeOfRows) {
  const std::pair<std::string, std::uint64_t> pinned[] = {
      {"gen:poisson:4", 0x9cf6945767401c6c},    {"gen:refined:4", 0x04c13efb6acb5734},
      {"gen:convection:4", 0xa107e29e9e21cabb}, {"gen:elasticity:5", 0xca1001b329704dad},
      {"gen:control:6", 0x902309ab5565a81b},    {"gen:reservoir:42", 0x96b754be199000e9},
      {"gen:spins:16", 0xaa94184a71f011eb},     {"gen:tomography:48", 0x30c4581b1f472ab6},
      {"gen:counts:1500", 0x4532a54a1ac76e70},  {"gen:pagerank:15000", 0xd0d19aacfeaa4ec5}};
  for (const auto& [text, expected] : pinned) {
    SCOPED_TRACE(text);
    const GeneratorSpec spec = parse_generator_spec(text, GeneratedValues::distinct);
    const Threads three(3);
    const auto matrix = generate<double>(spec);
    EXPECT_TRUE(columns_rise(matrix));
    EXPECT_EQ(fingerprint(matrix), expected);
    const Threads one(1);
    EXPECT_TRUE(generate<double>(text) == matrix);
    EXPECT_NE(generate<double>(text + ":seed=1").values, matrix.values);
    const auto last_rows = detail::generate_rows<double, int>(spec, {.begin = 100});
    EXPECT_TRUE(std::ranges::equal(last_rows.values,
                                   std::span(matrix.values).subspan(matrix.row_offsets[100])));
  }
}

TEST(Applications, AreSymmetricToTheBitWhereTheirOperatorsAre) {
  for (const char* spec :
       {"gen:poisson:2", "gen:refined:2", "gen:elasticity:3", "gen:control:3", "gen:reservoir:11",
        "gen:spins:2", "gen:spins:9", "gen:elasticity:2:shuffled"}) {
    const auto matrix = generate<double>(spec);
    EXPECT_EQ(fingerprint(transpose(matrix.view())), fingerprint(matrix)) << spec;
  }
  const auto flow = generate<double>("gen:convection:2");
  EXPECT_EQ(transpose(flow.view()).columns, flow.columns);
  EXPECT_EQ(count_distinct_values(flow.view()), flow.nnz());
  EXPECT_TRUE(is_hermitian_and_dominant(generate<double>("gen:control:2:dense=1:spd")));
}

TEST(Applications, TheMeshIsConformingAndIrregular) {
  const auto ordered = generate<double>("gen:poisson:5");
  const auto refined = generate<double>("gen:refined:5");
  // By Euler's formula, a conforming mesh has the edges of a grid with one diagonal a face and
  // cell.
  EXPECT_EQ(ordered.rows, 40 * 21 * 21);
  EXPECT_EQ(ordered.nnz(), 2LL * (40 + 39) * (21 + 20) * (21 + 20) - ordered.rows);
  EXPECT_EQ(lengths_of(ordered), lengths_of(refined));
  EXPECT_GT(row_lengths(ordered.view()).longest, 20);
  EXPECT_GT(count_distinct_values(ordered.view()), ordered.nnz() / 2);
  const auto distance = [](int row, int column, double) { return std::abs(row - column); };
  EXPECT_LT(10 * total(row_sums(ordered, distance)), total(row_sums(refined, distance)));
}

TEST(Applications, ConstantsCostNothingAwayFromTheFixedFace) {
  // The face has 13 x 13 nodes in each of these, and only the next layer can touch it.
  for (const auto& [spec, unknowns] : {std::pair("gen:poisson:3", 1),
                                       {"gen:convection:3", 1},
                                       {"gen:elasticity:6", 3},
                                       {"gen:reservoir:13", 1}}) {
    const auto matrix = generate<double>(spec);
    EXPECT_EQ(count_near(row_sums(matrix, its_value), 0, 1e-8), matrix.rows - 13LL * 13 * unknowns)
        << spec;
    const auto diagonal = [](int row, int column, double value) {
      return row == column ? value : 0;
    };
    EXPECT_GT(std::ranges::min(row_sums(matrix, diagonal)), 0) << spec;
  }
}

TEST(Applications, ControlHasTheBarsMassInItsDiagonalBlocks) {
  const auto matrix = generate<double>("gen:control:8");
  const auto sum_of_block = [&](bool second) {
    return total(row_sums(matrix, [&](int row, int column, double value) {
      return (row >= matrix.rows / 2) == second && (column >= matrix.rows / 2) == second ? value
                                                                                         : 0;
    }));
  };
  EXPECT_NEAR(sum_of_block(false), 2, 0.06);  // The fixed face takes a little.
  EXPECT_NEAR(sum_of_block(true), -sum_of_block(false) / 100, 1e-12);
}

TEST(Applications, SpinsExchangeWithOneValue) {
  const auto matrix = generate<double>("gen:spins:10");
  EXPECT_EQ(matrix.rows, 252);
  EXPECT_EQ(std::ranges::count(matrix.values, 0.5), matrix.nnz() - matrix.rows);
  // Exchange gives each row a quarter for each bond, and the field sums to zero over the states.
  EXPECT_NEAR(total(row_sums(matrix, its_value)), 252 * 10 / 4.0, 1e-9);
}

TEST(Applications, RowsOrColumnsAreNormalised) {
  const auto column_sums = [](const char* spec) {
    return row_sums(transpose(generate<double>(spec).view()), its_value);
  };
  EXPECT_EQ(count_near(column_sums("gen:pagerank:3000"), 1), 3000);
  EXPECT_EQ(count_near(column_sums("gen:tomography:32"), 15), 32 * 32);  // One for each view
  const auto square = [](int, int, double value) { return value * value; };
  EXPECT_EQ(count_near(row_sums(generate<double>("gen:counts:600"), square), 1), 600);
}

TEST(Applications, TheSuiteKeepsItsOwnValues) {
  EXPECT_EQ(application_suite().size(), 10U);
  for (const auto& [name, spec] : application_suite()) {
    EXPECT_TRUE(parse_generator_spec("gen:" + name + ":" + std::to_string(spec.size),
                                     GeneratedValues::distinct) == spec);
    EXPECT_FALSE(needs_64_bit_indices(spec));
  }
}

TEST(Applications, PortableFunctionsAgreeWithTheLibrary) {
  for (int k = -200; k <= 200; ++k) {
    const double x = k / 13.0;
    EXPECT_NEAR(detail::portable::sin(x), std::sin(x), 1e-9);
    EXPECT_NEAR(detail::portable::exp(x) / std::exp(x), 1, 1e-9);
    EXPECT_NEAR(detail::portable::log(std::exp(x)), x, 1e-9);
  }
}

TEST(GeneratorSpec, TextGoesThereAndBack) {
  const GeneratorSpec spec{Recipe::mesh, 30, 7, true, 2, GeneratedValues::spd};
  EXPECT_EQ(to_string(spec), "gen:mesh:30:seed=7:shuffled:dense=2:spd");
  EXPECT_TRUE(parse_generator_spec("gen:mesh:30:spd:dense=2:shuffled:seed=7") == spec);
  EXPECT_EQ(to_string(parse_generator_spec("gen:road:9", GeneratedValues::distinct)),
            "gen:road:9:distinct");
  const auto suite = large_suite(GeneratedValues::natural);
  EXPECT_EQ(suite.size(), 9U);
  for (const auto& [name, member] : suite) {
    EXPECT_TRUE(parse_generator_spec("gen:" + name + ":" + std::to_string(member.size)) == member);
  }
}

TEST(GeneratorSpec, MistakesAreNamed) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"stencil7:9", "gen:stencil7:200"},
      {"gen:stencil5:9", "the recipes are stencil7"},
      {"gen:\x1b[2J:9", "'\\x1b[2J'"},
      {"gen:mesh", "needs a size"},
      {"gen:mesh:0", "at least 1"},
      {"gen:mesh:2.5", "not a whole number"},
      {"gen:mesh:99999999999999999999", "too large"},
      {"gen:mesh:9:", "unknown option"},
      {"gen:mesh:9:dense=-1", "negative"},
      {"gen:mesh:9:spd:natural", "twice"},
      {"gen:wide:9:spd", "square"},
      {"gen:pagerank:9:spd", "symmetric pattern"},
      {"gen:poisson:2:dense=1", "add distinct"},
      {"gen:counts:4294967296", "rows, and the limit is"},
      {"gen:spins:35", "the limit is"},
      {"gen:spins:999999999999", "the limit is"},
      {"gen:stencil7:4194304", "the limit is 4294967295"},
      {"gen:rmat:5000000", "2^SIZE"}};
  for (const auto& mistake : mistakes) {
    EXPECT_TRUE(
        refuses<ArgumentError>([&] { parse_generator_spec(mistake.first); }, mistake.second));
  }
}

TEST(GeneratorSpec, SizesBeyondTheIndexOrTheMachineAreRefused) {
  EXPECT_FALSE(needs_64_bit_indices(parse_generator_spec("gen:stencil27:430")));
  EXPECT_TRUE(needs_64_bit_indices(parse_generator_spec("gen:stencil27:431")));
  EXPECT_TRUE(refuses<ArgumentError>([] { generate<double>("gen:stencil27:440"); }, "int64_t"));
  EXPECT_TRUE(refuses<OutOfMemoryError>([] { generate<double, std::int64_t>("gen:wide:30000000"); },
                                        "7.20 PB"));
  EXPECT_TRUE(refuses<OutOfMemoryError>(
      [] { generate<double, std::int64_t>("gen:counts:4000000000"); }, "gen:counts"));
}

}  // namespace
}  // namespace tamis::test
