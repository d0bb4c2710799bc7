// Vectors in files: plain lists of numbers, and several columns.
#include <cmath>

#include "tamis/files.hpp"
#include "tests/formats/support.hpp"

namespace tamis::test {
namespace {

using Complex = std::complex<double>;
using Reals = MultiVector<double>;

class VectorFiles : public FolderTest {
 protected:
  Reals read(const std::string& text, std::optional<std::int64_t> length = {}) {
    return read_vectors<double>(file_with(text), length);
  }

  template <class E = ParseError>
  testing::AssertionResult refused(const std::string& text, std::string_view words,
                                   std::optional<std::int64_t> length = {}) {
    return refuses<E>([&] { read(text, length); }, words);
  }
};

TEST_F(VectorFiles, AListIsReadAsProgramsSaveIt) {
  EXPECT_EQ(read_vectors<double>(file_case("three_rows_b.txt")), (Reals{3, 1, {2, 4, 10}}));
  for (const char* text :
       {"1.000000000000000000e+00 -2.500000000000000000e+00\n3.0e+00 4.0e+00\n",
        "# b and c\n# in volts\n1,-2.5\n3,4\n# the end\n", "b,c\r\n1, -2.5\r\n3, 4\r\n,\r\n\r\n",
        "\xef\xbb\xbf\"b\";\"c\"\n\"1\";\"-2.5\";\n3;4;",
        "% from MATLAB\n   1.0000000e+00\t  -2.5000000e+00\t\n   +3\t4  # last\n",
        "inflow outflow\r0.1D+01 -0.25D+01\r3. 4.\r"}) {
    EXPECT_EQ(read(text), (Reals{2, 2, {1, 3, -2.5, 4}})) << text;
  }
  const Reals special = read("nan\n-inf\n-0\n");
  EXPECT_TRUE(std::isnan(special.elements.at(0)));
  EXPECT_EQ(special.elements.at(1), -INFINITY);
  EXPECT_TRUE(std::signbit(special.elements.at(2)));
  EXPECT_EQ(read_vectors<float>(file_with("1.00000005960464477539062500001")).elements.at(0),
            1 + 0x1p-23F);
}

TEST_F(VectorFiles, AListIsComplexIfAnyNumberIs) {
  const MultiVector<Complex> expected{2, 2, {{1, 0}, {0, 3}, {-0.5, -20}, {4, 0}}};
  for (const char* text :
       {" (1.0e+00+0.0e+00j)  (-5.0e-01-2.0e+01j)\n (0.0e+00+3.0e+00j)  (4+0j)\n",
        " (1+0j), (-0.5+-20j)\n 3j, (4+0j)\n", "1,-0.5-20i\n0+3i,4\n",
        "(1,0) (-0.5, -20)\n(0,3) (4,0)\n"}) {
    EXPECT_EQ(std::get<MultiVector<Complex>>(read_any_vectors<double>(file_with(text))), expected)
        << text;
    EXPECT_TRUE(refused<ArgumentError>(text, "std::complex"));
  }
  EXPECT_EQ(read_vectors<Complex>(file_with("1\n2\n")), (MultiVector<Complex>{2, 1, {1, 2}}));
}

TEST_F(VectorFiles, AnAmbiguousOrDamagedListIsRefusedWithItsCause) {
  EXPECT_TRUE(refused("# b\n1,5\n-2,25e-3\n", ":2: every comma could be a decimal mark"));
  EXPECT_EQ(read("b,c\n1,5\n2,25\n"), (Reals{2, 2, {1, 2, 5, 25}}));
  EXPECT_TRUE(refused("2\n4,5\n", ":2: value '4,5' has a comma"));
  EXPECT_TRUE(refused("4,5\n2\n", "no decimal mark"));
  EXPECT_TRUE(refused("1,5;2,5\n", "has a comma"));
  EXPECT_TRUE(refused("1,5 2,5\n", "not a number"));
  EXPECT_TRUE(refused("1 2\n\n3\n", ":3: the number of values is 1, but on line 1 it is 2"));
  EXPECT_TRUE(refused("1,2,3\n4,,6\n", ":2: a value is missing"));
  EXPECT_TRUE(refused(",0\n0,2.0\n1,4.0\n", "row numbers"));
  EXPECT_TRUE(refused("NA\n1\n", ":1: value 'NA' is not a number"));
  EXPECT_TRUE(refused("1\n#N/A\n3\n", ":2: value '#N/A' is not a number"));
  EXPECT_TRUE(refused("1\n(2.5)\n", ":2: value '(2.5)' is not a number"));
  EXPECT_TRUE(refused("1\n1e999\n", ":2: value '1e999' is too large"));
  EXPECT_TRUE(refused("# nothing\n", "holds no numbers"));
  EXPECT_TRUE(refused("<html>\n", "a plain list of numbers, Matrix Market or"));
  EXPECT_TRUE(refused(std::string("\xff\xfe"
                                  "1\0\n\0",
                                  6),
                      "UTF-16"));
}

TEST_F(VectorFiles, AnyMatrixFileGivesItsColumns) {
  const std::string banner = "%%MatrixMarket matrix ";
  EXPECT_EQ(read_vectors<double>(file_case("three_rows_two_b.mtx")),
            (Reals{3, 2, {2, 4, 10, 1, 0, 0}}));
  EXPECT_EQ(read(banner + "array real symmetric\n2 2\n1\n2\n3\n"), (Reals{2, 2, {1, 2, 2, 3}}));
  EXPECT_EQ(read(banner + "coordinate real general\n2 2 2\n1 2 3\n1 2 4\n"),
            (Reals{2, 2, {0, 0, 7, 0}}));
  EXPECT_EQ(read_vectors<double>(file_case("scipy.npz")),
            (Reals{3, 3, {4, -1, 0, -1, 4, -1, 0, -1, 4}}));
}

TEST_F(VectorFiles, TheLengthSettlesWhatOneRowIs) {
  for (const char* row : {"1 2 3\n", "%%MatrixMarket matrix array real general\n1 3\n1\n2\n3\n"}) {
    EXPECT_EQ(read(row, 3), (Reals{3, 1, {1, 2, 3}}));
    EXPECT_EQ(read(row, 1), (Reals{1, 3, {1, 2, 3}}));
    EXPECT_TRUE(refused<ArgumentError>(row, "has 3 elements, but the matrix needs 2", 2));
  }
  EXPECT_TRUE(refused<ArgumentError>("1 2 3\n4 5 6\n", "a vector in each column", 3));
  // It is refused before it is spread out.
  EXPECT_TRUE(refused<ArgumentError>("%%MatrixMarket matrix coordinate real general\n1e9 1e9 0\n",
                                     "needs 3 rows", 3));
}

TEST_F(VectorFiles, SeveralColumnsAreWrittenAsAnArray) {
  write_vectors(folder / "x.mtx", Reals{3, 2, {2, 4, 10, 1, 0, 0}});
  EXPECT_EQ(content_of(folder / "x.mtx"), content_of(file_case("three_rows_two_b.mtx")));
  EXPECT_TRUE(refuses<ArgumentError>([&] { write_vectors(folder / "x.mtx", Reals{3, 2, {1}}); },
                                     "can't be 2 vectors"));
}

}  // namespace
}  // namespace tamis::test
