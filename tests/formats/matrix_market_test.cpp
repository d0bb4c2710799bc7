#include "tamis/matrix_market.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <locale>
#include <map>
#include <random>

#include "formats/input/chunk_reader.hpp"
#include "tamis/generators.hpp"
#include "tamis/statistics.hpp"
#include "tests/formats/support.hpp"
#include "tests/support/real_matrices.hpp"

namespace tamis::test {
namespace {

namespace fs = std::filesystem;
using Complex = std::complex<double>;
using Doubles = std::vector<double>;

std::string banner(const std::string& kind = "coordinate real general") {
  return "%%MatrixMarket matrix " + kind + "\n";
}

std::vector<fs::path> cases(const char* verdict) {
  std::vector<fs::path> paths;
  for (const auto& file :
       fs::directory_iterator(fs::path(TAMIS_DATA_DIR) / "matrix-market" / verdict)) {
    if (file.path().extension() == ".mtx") paths.push_back(file.path());
  }
  return paths;
}

Doubles wanted_numbers(fs::path path) {
  Doubles numbers;
  std::istringstream words(content_of(path.replace_extension(".want")));
  for (std::string word; words >> word;) {
    std::from_chars(word.data(), word.data() + word.size(), numbers.emplace_back());
  }
  return numbers;
}

/// In the order of a .want file.
template <Scalar T, Index I>
Doubles numbers_of(const Csr<T, I>& matrix) {
  Doubles numbers{static_cast<double>(matrix.rows), static_cast<double>(matrix.cols)};
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (auto k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      numbers.insert(numbers.end(),
                     {row + 1.0, matrix.columns[k] + 1.0, std::real(matrix.values[k])});
      if (ComplexScalar<T>) numbers.push_back(std::imag(matrix.values[k]));
    }
  }
  return numbers;
}

Doubles read_numbers(const fs::path& path) {
  const MatrixMarketHeader header = read_matrix_market_header(path);
  if (header.is_complex()) return numbers_of(read_matrix_market<Complex>(path));
  if (needs_64_bit_indices(header))
    return numbers_of(read_matrix_market<double, std::int64_t>(path));
  return numbers_of(read_matrix_market<double>(path));
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

class MatrixMarket : public FolderTest {
 protected:
  template <Scalar T = double>
  T value_of(const std::string& word) {
    return read_matrix_market<T>(file_with(banner() + "1 1 1\n1 1 " + word)).values.at(0);
  }

  template <class E = ParseError>
  testing::AssertionResult refused(const std::string& content, std::string_view words) {
    return refuses<E>([&] { read_matrix_market<double>(file_with(content)); }, words);
  }
};

TEST_F(MatrixMarket, AcceptedCasesGiveTheirMatrix) {
  const auto paths = cases("accept");
  EXPECT_EQ(paths.size(), 48U);
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (const fs::path& path : paths) {
    EXPECT_TRUE(std::ranges::equal(read_numbers(path), wanted_numbers(path), same)) << path;
  }
}

TEST_F(MatrixMarket, RefusedCasesNameTheirLineAndCause) {
  const std::map<std::string, std::string> causes{
      {"array_rows_on_lines", "one value a line"},
      {"array_symmetric_stored_full", "the 3 of the packed"},
      {"banner_lacks_symmetry", "lacks the symmetry"},
      {"banner_unknown_symmetry", "'symetric'"},
      {"cut_inside_exponent", "'7.5e-' is not a number"},
      {"decimal_comma", "comma"},
      {"empty_file", "empty"},
      {"fractional_index", "'2.5' is not a whole number"},
      {"gzip_bad_crc", "checksum"},
      {"gzip_cut_short", "ends early"},
      {"head_of_huge_file", "after 2 of 4294967298"},
      {"hermitian_complex_diagonal", "must be real"},
      {"html_page", "<!DOCTYPE html>"},
      {"index_past_size", "column 4 exceeds the 2"},
      {"no_banner", "banner"},
      {"pattern_with_values", "a pattern has no values"},
      {"real_with_two_values", "complex?"},
      {"size_line_lacks_count", "ROWS COLUMNS ENTRIES"},
      {"size_negative_count", "negative"},
      {"skew_nonzero_diagonal", "must be zero"},
      {"symmetric_both_triangles", "both (2,1) and (1,2)"},
      {"symmetric_not_square", "not square"},
      {"too_few_entries", "after 3 of 5"},
      {"too_many_entries", "more entries than the 2"},
      {"utf16", "UTF-16"},
      {"value_missing", "no value"},
      {"value_na", "'NA' is not a number"},
      {"value_overflow", "too large for double"},
      {"zero_based", "start at 1"}};
  const auto paths = cases("refuse");
  EXPECT_EQ(paths.size(), causes.size());
  for (const fs::path& path : paths) {
    const auto read = [&] { read_numbers(path); };
    const auto line = static_cast<int>(wanted_numbers(path).at(0));
    const std::string place = path.string() + ":" + (line > 0 ? std::to_string(line) + ":" : "");
    EXPECT_TRUE(refuses<ParseError>(read, place)) << path;
    EXPECT_TRUE(refuses<ParseError>(read, causes.at(path.stem()))) << path;
  }
}

TEST_F(MatrixMarket, RealMatricesMatchTheirFacts) {
  const auto matrices = real_matrices();
  if (matrices.empty()) GTEST_SKIP() << "TAMIS_SHARED_DIR has no matrices";
  for (const RealMatrix& facts : matrices) {
    SCOPED_TRACE(facts.name);
    const auto matrix = read_matrix_market<Complex>(facts.path);
    ASSERT_EQ(matrix.rows, facts.rows);
    EXPECT_EQ(matrix.cols, facts.cols);
    EXPECT_EQ(matrix.nnz(), facts.nnz);
    EXPECT_EQ(row_lengths(matrix.view()).longest, facts.longest_row);
    double squares = 0;
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      Complex y = 0;
      for (auto k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
        y += matrix.values[k] * reference_x(matrix.columns[k]);
      }
      squares += std::norm(y);
    }
    EXPECT_NEAR(std::sqrt(squares), facts.y_norm, 1e-10 * facts.y_norm);
  }
}

TEST_F(MatrixMarket, NumbersInRareSpellings) {
  EXPECT_EQ(value_of("-1d-400"), 0);
  EXPECT_EQ(value_of("0e999999999999999999999"), 0);
  EXPECT_EQ(value_of("0." + std::string(400, '0') + "1"), 0);
  EXPECT_EQ(value_of("1" + std::string(400, '0') + "D-400"), 1);
  EXPECT_EQ(value_of("4.94065645841246544D-324"), std::numeric_limits<double>::denorm_min());
  EXPECT_EQ(value_of("9007199254740993"), 0x1p53);
  EXPECT_EQ(value_of("+inf"), INFINITY);
  EXPECT_TRUE(std::signbit(value_of("-0")));
  for (const std::string word : {"1-2", "2024-100", "1.5-10", "+-1", "-", ".", "0x10", "50%",
                                 "1.2.3", "1e", "1_000", "1.#INF"}) {
    EXPECT_TRUE(refuses<ParseError>([&] { value_of(word); }, "is not a number")) << word;
  }
  EXPECT_TRUE(refuses<ParseError>([&] { value_of("1" + std::string(400, '0')); }, "too large"));
  EXPECT_TRUE(refused(banner() + "2 2 1\n1.00000000000000000001 1 1", "not a whole number"));
  EXPECT_TRUE(refused(banner() + "2 2 1\n18446744073709551617 1 1", "too large"));
}

TEST_F(MatrixMarket, IndicesThatMayBeRoundedAreRefused) {
  EXPECT_TRUE(refused(content_of(file_case("rounded_index.mtx")), ":3: row '1.23457e+06' lacks"));
  const std::string wide = banner("coordinate pattern general") + "1 20000000 2\n1 7\n1 ";
  for (const std::string word : {"1e+06", "1.2e+06", "1.2346e+05", "1.234568e+07"}) {
    EXPECT_TRUE(refused(wide + word, ":4: column '" + word + "' lacks its last digits"));
  }
  EXPECT_TRUE(refused(banner() + "1.23457e+06 1 0\n", ":2: row count '1.23457e+06' lacks"));

  const auto last_column = [&](const std::string& content) {
    return read_matrix<double>(file_with(content)).columns.back() + 1;
  };
  EXPECT_EQ(last_column(wide + "1e+05"), 100'000);
  EXPECT_EQ(last_column(wide + "1.234570000000e+06"), 1'234'570);
  EXPECT_EQ(last_column(wide + "1.000000e+06"), 1'000'000);
  // No other index could round to the first. Beside the second is one that %g can't write.
  EXPECT_EQ(last_column(banner() + "1 1e+06 1\n1 1e+06 5\n"), 1'000'000);
  std::string from_r = banner("coordinate pattern general") + "1 3e+06 50002\n1 2e+06\n";
  for (int k = 0; k < 50'000; ++k) from_r += "1 1\n";
  EXPECT_EQ(last_column(from_r + "1 1999999\n"), 2'000'000);
  EXPECT_TRUE(refused(from_r + "1 999999\n", ":3: column '2e+06'"));
}

TEST_F(MatrixMarket, OtherFormatsAndEncodingsAreNamed) {
  EXPECT_TRUE(
      refused(content_of(file_case("harwell_boeing.rsa")), "in Matrix Market and in SciPy's .npz"));
  EXPECT_TRUE(refused(content_of(file_case("appended_rhs.mtx")),
                      ":11: there are more lines than the 7 entries"));
  const std::string utf16 = content_of(file_case("utf16.mtx"));
  // With its mark, without it, and in the other byte order.
  for (const int start : {0, 2, 3}) EXPECT_TRUE(refused(utf16.substr(start), "UTF-16"));
}

TEST_F(MatrixMarket, FloatsAreRoundedOnceAndNeverToInfinity) {
  // Just above a tie between two floats, but nearest to the double that is the tie.
  EXPECT_EQ(value_of<float>("1.00000005960464477539062500001"), 1 + 0x1p-23F);
  EXPECT_EQ(value_of<float>("1e-60"), 0);
  EXPECT_TRUE(refuses<ParseError>([&] { value_of<float>("1e39"); },
                                  ":3: value '1e39' is too large for float"));
  EXPECT_TRUE(refused(banner() + "1 1 2\n1 1 1e308\n1 1 1e308\n", "(1,1) overflows"));
}

TEST_F(MatrixMarket, TypesThatDoNotFitAreRefusedWithTheRemedy) {
  EXPECT_TRUE(
      refused<ArgumentError>(banner("array complex general") + "1 1\n1 0\n", "std::complex"));
  EXPECT_TRUE(refused<ArgumentError>(banner() + "1 2147483648 0\n", "std::int64_t"));
  EXPECT_EQ(read_matrix_market<double>(file_with(banner() + "1 2147483647 0\n")).cols, 2147483647);
  const auto wide = [&](const std::string& content) {
    return needs_64_bit_indices(read_matrix_market_header(file_with(content)));
  };
  EXPECT_FALSE(wide(banner() + "9 9 2000000000\n"));
  EXPECT_TRUE(wide(banner("coordinate real symmetric") + "9 9 2000000000\n"));
}

TEST_F(MatrixMarket, ClaimsBeyondTheMachineAreRefused) {
  const auto read = [&](const std::string& content) {
    return [=, this] { read_matrix_market<double, std::int64_t>(file_with(content)); };
  };
  EXPECT_TRUE(refuses<OutOfMemoryError>(read(banner() + "9223372036854775807 1 0\n"), "73.8 EB"));
  EXPECT_TRUE(refuses<ParseError>(read(banner("array real general") + "4e9 4e9\n"), "64 bits"));
  EXPECT_TRUE(refuses<OutOfMemoryError>(
      [&] { read_matrix_market_vector<double>(file_with(banner() + "1e15 1 0\n")); }, "PB"));

  std::string long_file = banner("coordinate pattern general") + "1 1 1e15\n";
  for (int line = 0; line < 1'200'000; ++line) long_file += "1 1\n";
  EXPECT_TRUE(refuses<OutOfMemoryError>(read(long_file), "PB"));
  EXPECT_TRUE(refused<ArgumentError>(long_file, "std::int64_t"));
}

TEST_F(MatrixMarket, LinesUpToTheLimitAreRead) {
  const std::string comment(detail::max_line_bytes, '%');
  EXPECT_EQ(value_of("5\n" + comment), 5);
  EXPECT_TRUE(refused(banner() + "1 1 1\n\n%" + comment + "\n1 1 5\n", ":4: the line is longer"));
}

TEST_F(MatrixMarket, MeaninglessBannersAreRefused) {
  EXPECT_TRUE(refused(banner("array pattern general") + "1 1\n", ":1: an array can't"));
  EXPECT_TRUE(refused(banner("coordinate pattern skew-symmetric") + "2 2 0\n", "no signs"));
  EXPECT_TRUE(refused(banner("coordinate real general symmetric") + "2 2 0\n", "'symmetric'"));
  EXPECT_TRUE(refused(banner() + "% only a comment\n", "before its size line"));
  EXPECT_TRUE(refuses<IoError>([&] { read_numbers(folder / "absent.mtx"); }, "No such file"));
  EXPECT_TRUE(refuses<IoError>([&] { read_numbers(folder); }, "directory"));
}

TEST_F(MatrixMarket, ALongUntidyFileIsTheSameAtAnyThreadCount) {
  constexpr int size = 500;
  constexpr int entries = 100'000;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::map<std::pair<int, int>, double> sums;
  std::string text = banner("coordinate real symmetric") + "500 500 100000\n";
  for (int k = 0; k < entries; ++k) {
    const int row = 1 + random() % size;
    const int column = 1 + random() % row;
    const std::string value = std::to_string(random()) + "e-7";
    text += std::to_string(row) + " " + std::to_string(column) + " " + value;
    text += k % 97 == 0 ? "\r\n% remark\r\n" : "\n";
    sums[{column, row}] = sums[{row, column}] += std::stod(value);
  }
  Doubles expected{size, size};
  for (const auto& [cell, sum] : sums) {
    expected.insert(expected.end(), {1.0 * cell.first, 1.0 * cell.second, sum});
  }
  for (const int count : {1, 3}) {
    const Threads threads(count);
    EXPECT_TRUE(read_numbers(file_with(text)) == expected);
  }
}

TEST_F(MatrixMarket, LineNumbersAreRightInEveryChunkWithEveryLineEnd) {
  const Threads threads(3);
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    // Shifting the lines puts a chunk's edge at each of their bytes in turn.
    for (std::string shift; shift.size() < 5; shift += ' ') {
      std::string text = "%%MatrixMarket matrix coordinate pattern symmetric" + shift;
      text.append(end).append("3 3 50002").append(end);
      for (int k = 0; k < 50'000; ++k) text.append(k % 2 == 0 ? "2 1" : "3 1").append(end);
      text.append(end).append("3 2").append(end);
      EXPECT_TRUE(refused(text + "1 x", ":50005: column 'x'"));
      if (!shift.empty()) continue;
      EXPECT_TRUE(refused(text + "1 3", ":50005: both (3,1) and (1,3)"));
      EXPECT_TRUE(refused(text.append("1 1").append(end).append("1 1"), ":50006: more entries"));
    }
  }
}

TEST_F(MatrixMarket, ALongPackedArrayKeepsItsPlaces) {
  constexpr int size = 400;
  std::string text = banner("array integer skew-symmetric") + "400 400\n";
  for (int column = 0; column < size; ++column) {
    for (int row = column + 1; row < size; ++row)
      text += std::to_string(row * size + column) + "\n";
  }
  Doubles expected{size, size};
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      if (row == column) continue;
      const double value = row > column ? row * size + column : -(column * size + row);
      expected.insert(expected.end(), {row + 1.0, column + 1.0, value});
    }
  }
  EXPECT_TRUE(read_numbers(file_with(text)) == expected);
}

TEST_F(MatrixMarket, VectorsComeInEitherLayoutAndOrientation) {
  const auto read = [&](const std::string& content) {
    return read_matrix_market_vector<double>(file_with(content));
  };
  EXPECT_EQ(read(banner("array real general") + "3 1\n1\n0\n2\n"), (Doubles{1, 0, 2}));
  EXPECT_EQ(read(banner("array real general") + "1 2\n1\n2\n"), (Doubles{1, 2}));
  EXPECT_EQ(read(banner() + "1 3 3\n1 3 4\n1 1 5\n1 3 2\n"), (Doubles{5, 0, 6}));
  EXPECT_EQ(read(banner("array real general") + "0 1\n"), Doubles{});
  EXPECT_TRUE(refuses<ArgumentError>([&] { read(banner() + "2 2 0\n"); }, "2 x 2"));
}

TEST_F(MatrixMarket, WritesGeneralCoordinateFormWhateverTheLocale) {
  struct Continental : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global({std::locale::classic(), new Continental});
  const Csr<double, std::int64_t> matrix{
      3, 5'000'000'000, {0, 0, 0, 2}, {0, 4'999'999'999}, {0.1, 0}};
  write_matrix_market(folder / "a.mtx", matrix);
  EXPECT_TRUE((read_matrix_market<double, std::int64_t>(folder / "a.mtx")) == matrix);
  std::locale::global(before);
  EXPECT_EQ(content_of(folder / "a.mtx"), banner() + "3 5000000000 2\n3 1 0.1\n3 5000000000 0\n");
}

TEST_F(MatrixMarket, WhatIsWrittenReadsBackExactly) {
  const Threads threads(3);
  const auto matrix = generate<Complex>("gen:rmat:12:distinct");
  for (const char* name : {"a.mtx", "a.mtx.gz"}) {
    write_matrix_market(folder / name, matrix);
    EXPECT_TRUE(read_matrix_market<Complex>(folder / name) == matrix);
  }
  EXPECT_TRUE(content_of(folder / "a.mtx.gz").starts_with("\x1f\x8b"));

  std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed)
  Doubles doubles{-0.0, INFINITY, -std::numeric_limits<double>::min()};
  std::vector<float> floats{-0.0F, -INFINITY, 7.038531e-26F};
  while (doubles.size() < 30'000) {
    const auto wide = std::bit_cast<double>(random());
    const auto narrow = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    if (!std::isnan(wide)) doubles.push_back(wide);
    if (!std::isnan(narrow)) floats.push_back(narrow);
  }
  write_matrix_market_vector(folder / "x.mtx", doubles);
  EXPECT_TRUE(same_bits(read_matrix_market_vector<double>(folder / "x.mtx"), doubles));
  write_matrix_market_vector(folder / "x.mtx", floats);
  EXPECT_TRUE(same_bits(read_matrix_market_vector<float>(folder / "x.mtx"), floats));
}

}  // namespace
}  // namespace tamis::test
