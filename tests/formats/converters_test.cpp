#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "tamis/formats.hpp"
#include "tamis/generators.hpp"
#include "tamis/statistics.hpp"
#include "tests/formats/support.hpp"

namespace tamis::test {
namespace {

using Indices = std::vector<std::int32_t>;
using Doubles = std::vector<double>;

/// Rows of 1, 3, 0, 2 and 1 entries, with a stored zero and an unsorted, repeated column.
Csr<double> sample() {
  return {5, 4, {0, 1, 4, 4, 6, 7}, {2, 3, 0, 3, 1, 2, 0}, {1, 2, 3, 4, 0, 6, 7}};
}

template <Scalar T, Index I>
Csr<T, I> random_matrix(std::uint32_t seed) {
  std::mt19937 random(seed);
  Csr<T, I> matrix{static_cast<std::int64_t>(random() % 100), 1 + seed % 50};
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (auto left = random() % (random() % 10 == 0 ? 70 : 4); left > 0; --left) {
      matrix.columns.push_back(static_cast<I>(random() % matrix.cols));
      matrix.values.push_back(static_cast<T>(random() % 9));
    }
    matrix.row_offsets.push_back(static_cast<I>(matrix.nnz()));
  }
  return matrix;
}

template <class... Arrays>
std::int64_t bytes_of(const Arrays&... arrays) {
  return (std::span(arrays).size_bytes() + ...);
}

template <Scalar T, Index I>
void expect_lossless_and_counted(const Csr<T, I>& matrix, std::int64_t width, SliceOptions slices) {
  const auto view = matrix.view();
  const auto check = [&](const auto& format, Footprint footprint, std::int64_t index_bytes) {
    EXPECT_TRUE(to_csr(format) == matrix);
    EXPECT_EQ(footprint.bytes, bytes_of(format.columns, format.values) + index_bytes);
    EXPECT_EQ(footprint.padding, std::ranges::count(format.columns, padding_column));
  };
  const auto coo = to_coo(view);
  const auto padded = to_padded_csr(view, width);
  const auto sliced = to_sliced_ell(view, slices);
  check(coo, coo_footprint(view), bytes_of(coo.row_indices));
  check(to_ell(view), ell_footprint(view), 0);
  check(padded, padded_csr_footprint(view, width), bytes_of(padded.row_offsets));
  check(sliced, sliced_ell_footprint(view, slices),
        bytes_of(sliced.slice_offsets, sliced.row_order));
  EXPECT_EQ(csr_footprint(view).bytes, bytes_of(matrix.row_offsets, matrix.columns, matrix.values));
}

TEST(Converters, EllIsColumnMajor) {
  const auto ell = to_ell(sample().view());
  EXPECT_EQ(ell.width, 3);
  EXPECT_EQ(ell.columns, (Indices{2, 3, -1, 1, 0, -1, 0, -1, 2, -1, -1, 3, -1, -1, -1}));
  EXPECT_EQ(ell.values, (Doubles{1, 2, 0, 0, 7, 0, 3, 0, 6, 0, 0, 4, 0, 0, 0}));
}

TEST(Converters, PaddedCsrRoundsRowsUp) {
  const auto padded = to_padded_csr(sample().view(), 2);
  EXPECT_EQ(padded.row_offsets, (Indices{0, 2, 6, 6, 8, 10}));
  EXPECT_EQ(padded.columns, (Indices{2, -1, 3, 0, 3, -1, 1, 2, 0, -1}));
  EXPECT_EQ(padded.values, (Doubles{1, 0, 2, 3, 4, 0, 0, 6, 7, 0}));
}

TEST(Converters, SlicedEllPadsItsLastSliceToFullHeight) {
  const auto sliced = to_sliced_ell(sample().view(), {.height = 2});
  EXPECT_EQ(sliced.slice_offsets, (Indices{0, 6, 10, 12}));
  EXPECT_EQ(sliced.columns, (Indices{2, 3, -1, 0, -1, 3, -1, 1, -1, 2, 0, -1}));
  EXPECT_TRUE(sliced.row_order.empty());
}

TEST(Converters, SlicedEllSortsOnlyWithinAWindow) {
  const auto sliced = to_sliced_ell(sample().view(), {.height = 2, .sort_window = 4});
  EXPECT_EQ(sliced.row_order, (Indices{1, 3, 0, 2, 4}));
  EXPECT_EQ(sliced.columns, (Indices{3, 1, 0, 2, 3, -1, 2, -1, 0, -1}));
}

TEST(Converters, CooInAnyOrderKeepsItsOrderWithinRows) {
  const Coo<double> coo{3, 3, {2, 0, 2, 0}, {1, 2, 0, 2}, {1, 2, 3, 4}};
  EXPECT_TRUE(to_csr(coo) == (Csr<double>{3, 3, {0, 2, 2, 4}, {2, 2, 1, 0}, {2, 4, 1, 3}}));
}

TEST(Converters, Transpose) {
  const Csr<double> expected{4, 5, {0, 2, 3, 5, 7}, {1, 4, 3, 0, 3, 1, 1}, {3, 7, 0, 1, 6, 2, 4}};
  EXPECT_TRUE(transpose(sample().view()) == expected);
}

TEST(Converters, RandomMatricesSurviveEveryFormat) {
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const SliceOptions slices{.height = 1 + seed % 41, .sort_window = 1 + seed % 3 * seed};
    expect_lossless_and_counted(random_matrix<double, std::int32_t>(seed), 1 + seed % 9, slices);
    expect_lossless_and_counted(random_matrix<std::complex<float>, std::int64_t>(seed), 4, slices);
  }
}

TEST(Converters, WorkSharedAmongThreadsSurvives) {
  const Threads threads(3);
  const auto matrix = generate<double>("gen:road:400:distinct");
  expect_lossless_and_counted(matrix, 4, {.height = 100, .sort_window = 1000});
  EXPECT_TRUE(transpose(transpose(matrix.view()).view()) == matrix);
}

TEST(Converters, EmptyMatrices) {
  expect_lossless_and_counted(Csr<double>{0, 3}, 4, {});
  const Csr<double> no_columns{3, 0, {0, 0, 0, 0}};
  expect_lossless_and_counted(no_columns, 4, {.sort_window = 2});
  const CsrView<double> null_arrays{3, 0};
  EXPECT_TRUE(to_csr(to_coo(null_arrays)) == no_columns);
  EXPECT_TRUE(to_csr(to_sliced_ell(null_arrays)) == no_columns);
  EXPECT_TRUE(transpose(null_arrays) == (Csr<double>{0, 3}));
}

TEST(Converters, BlowUpIsRefusedWithTheFigureAndABetterFormat) {
  const auto matrix = generate<double>("gen:stencil7:20:dense=1");
  const auto view = matrix.view();
  EXPECT_EQ(ell_footprint(view).bytes, std::int64_t{8001} * 8001 * 12);
  EXPECT_TRUE(refuses<UnsuitableFormatError>([&] { to_ell(view); }, "ELL would take 768 MB"));
  EXPECT_TRUE(refuses<UnsuitableFormatError>([&] { to_padded_csr(view, 4096); }, "use CSR"));
  EXPECT_TRUE(refuses<UnsuitableFormatError>([&] { to_padded_csr(view, 1 << 20, 1e9); }, "32-bit"));
}

TEST(Converters, AbsurdParametersDoNotWrap) {
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  const auto matrix = sample();
  EXPECT_EQ(padded_csr_footprint(matrix.view(), most).bytes, most);
  EXPECT_EQ(sliced_ell_footprint(matrix.view(), {most, most}).padding, most);
  EXPECT_TRUE(refuses<UnsuitableFormatError>([&] { to_sliced_ell(matrix.view(), {most}); }, "use"));
  EXPECT_TRUE(refuses<ArgumentError>([&] { to_padded_csr(matrix.view(), 0); }, "at least 1"));
  EXPECT_TRUE(refuses<OutOfMemoryError>([&] { transpose(CsrView<double, std::int64_t>{1, most}); },
                                        "needs"));
}

TEST(Converters, MalformedArraysAreRefused) {
  const auto refused = [](auto format, auto damage, std::string_view words) {
    damage(format);
    return refuses<ArgumentError>([&] { to_csr(format); }, words);
  };
  auto matrix = sample();
  const auto sliced = to_sliced_ell(matrix.view(), {.height = 2, .sort_window = 4});
  EXPECT_TRUE(refused(sliced, [](auto& a) { a.row_order[0] = 3; }, "repeated"));
  EXPECT_TRUE(refused(sliced, [](auto& a) { a.slice_offsets[1] = 5; }, "multiple"));
  EXPECT_TRUE(refused(sliced, [](auto& a) { a.slice_offsets.clear(); }, "offsets"));
  EXPECT_TRUE(refused(sliced, [](auto& a) { a.columns.back() = 0; }, "below the last row"));
  EXPECT_TRUE(refused(sliced, [](auto& a) { a.columns[0] = 4; }, "column 4"));
  EXPECT_TRUE(refused(to_ell(matrix.view()), [](auto& a) { a.width = 4; }, "needs 5 x 4"));
  EXPECT_TRUE(refused(to_coo(matrix.view()), [](auto& a) { a.row_indices[2] = 5; }, "row 5"));
  matrix.row_offsets[2] = 0;
  EXPECT_TRUE(refuses<ArgumentError>([&] { to_ell(matrix.view()); }, "falls"));
}

TEST(Statistics, RowLengths) {
  const RowLengths lengths = row_lengths(sample().view());
  EXPECT_EQ(lengths.shortest, 0);
  EXPECT_EQ(lengths.longest, 3);
  EXPECT_EQ(lengths.empty_rows, 1);
  EXPECT_DOUBLE_EQ(lengths.mean, 1.4);
  EXPECT_DOUBLE_EQ(lengths.standard_deviation, std::sqrt(1.04));
  EXPECT_EQ(row_lengths(CsrView<double>{7, 2}).empty_rows, 7);
}

TEST(Statistics, DistinctValuesAreBitPatterns) {
  auto matrix = sample();
  matrix.values = {0.0, -0.0, NAN, NAN, 1, 1, 0.0};
  EXPECT_EQ(count_distinct_values(matrix.view()), 4);
  const Csr<std::complex<double>> complex{1, 3, {0, 3}, {0, 1, 2}, {{1, 2}, {1, 3}, {1, 2}}};
  EXPECT_EQ(count_distinct_values(complex.view()), 2);
}

TEST(Statistics, DistinctValuesAreExactAcrossThreads) {
  const Threads threads(3);
  auto matrix = generate<float>("gen:stencil7:30");
  for (std::size_t k = 0; k < matrix.values.size(); ++k) matrix.values[k] = k % 50'001;
  EXPECT_EQ(count_distinct_values(matrix.view()), 50'001);
}

}  // namespace
}  // namespace tamis::test
