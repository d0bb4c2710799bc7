// SciPy's .npz: files that SciPy wrote, and files put together here, sound and damaged.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>
#include <cmath>
#include <map>

#include "formats/read/matrix_file.hpp"
#include "tests/formats/pack.hpp"
#include "tests/formats/support.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test {
namespace {

using Complex = std::complex<double>;
using Arrays = std::map<std::string, std::string>;
using Integers = std::vector<std::int64_t>;

std::filesystem::path sample(const std::string& name) {
  return std::filesystem::path(TAMIS_DATA_DIR) / "npz" / (name + ".npz");
}

/// The matrix of data/npz/make.py.
template <Scalar T>
Csr<T> sample_times(T factor) {
  Csr<T> matrix{4, 6, {0, 2, 2, 5, 7}, {0, 2, 0, 1, 5, 3, 5}, {1, 2, 3, 4, 5, 6, 7}};
  for (T& value : matrix.values) value *= factor;
  return matrix;
}

template <class Elements>
std::string npy(const std::string& type, const Elements& elements, std::string shape = "") {
  if (shape.empty()) shape = std::to_string(elements.size()) + ",";
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}\n", type, shape);
  std::string bytes =
      std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header;
  return bytes.append(reinterpret_cast<const char*>(elements.data()),
                      elements.size() * sizeof elements[0]);
}

std::string integers(const Integers& elements) { return npy("<i8", elements); }
std::string doubles(const std::vector<double>& elements) { return npy("<f8", elements); }
std::string format(const std::string& name) { return npy("|S3", name, " "); }

class Npz : public FolderTest {
 protected:
  /// `changes` replace arrays of a sound 2 x 3 matrix in CSR, and an empty one is left out.
  std::filesystem::path npz_with(Arrays changes, int container = ARCHIVE_FORMAT_ZIP) {
    changes.insert({{"format", format("csr")},
                    {"shape", integers({2, 3})},
                    {"indptr", integers({0, 1, 2})},
                    {"indices", integers({2, 0})},
                    {"data", doubles({5, 6})}});
    std::vector<Member> members;
    for (const auto& [name, bytes] : changes) {
      if (!bytes.empty()) members.push_back({name + ".npy", bytes});
    }
    return file_with(pack(container, ARCHIVE_FILTER_NONE, members));
  }

  template <class E = ParseError>
  testing::AssertionResult refused(const Arrays& changes, std::string_view words) {
    return refuses<E>([&] { read_matrix<double>(npz_with(changes)); }, words);
  }
};

TEST_F(Npz, EveryLayoutThatScipySavesIsRead) {
  const Csr<double> three_rows{
      3, 3, {0, 2, 5, 7}, {0, 1, 0, 1, 2, 1, 2}, {4, -1, -1, 4, -1, -1, 4}};
  EXPECT_TRUE(read_matrix<double>(file_case("scipy.npz")) == three_rows);
  for (const char* name :
       {"csr_array", "csr_matrix", "csc_array", "csc_matrix", "coo_array", "coo_matrix",
        "dia_array", "dia_matrix", "piped_deflated", "piped_stored"}) {
    EXPECT_TRUE(read_matrix<double>(sample(name)) == sample_times(1.0)) << name;
    EXPECT_TRUE(read_matrix<std::complex<float>>(sample(name)) ==
                sample_times<std::complex<float>>(1))
        << name;
  }
  const Csr<double> blocks{4,
                           6,
                           {0, 3, 6, 12, 18},
                           {0, 1, 2, 0, 1, 2, 0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5},
                           {1, 0, 2, 0, 0, 0, 3, 4, 0, 0, 0, 5, 0, 0, 0, 6, 0, 7}};
  EXPECT_TRUE(read_matrix<double>(sample("bsr")) == blocks);
  for (const char* name : {"csr_row", "coo_row"}) {
    EXPECT_EQ(read_matrix_market_vector<double>(sample(name)),
              (std::vector<double>{3, 4, 0, 0, 0, 5}));
  }
}

TEST_F(Npz, EveryNumberTypeIsRead) {
  for (const std::string type : {"i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4"}) {
    EXPECT_TRUE(read_matrix<double>(sample(type)) == sample_times(type[0] == 'u' ? 1.0 : -1.0))
        << type;
  }
  for (const char* type : {"c8", "c16", "big_endian"}) {
    EXPECT_TRUE(read_matrix<Complex>(sample(type)) == sample_times<Complex>({1, -2})) << type;
  }
  EXPECT_EQ(read_matrix<float>(sample("b1")).values, std::vector<float>(7, 1));
#ifdef __x86_64__  // A long double is the machine's own.
  EXPECT_TRUE(read_matrix<double>(sample("f16")) == sample_times(-1.0));
  EXPECT_TRUE(read_matrix<Complex>(sample("c32")) == sample_times<Complex>({1, -2}));
#endif
  EXPECT_TRUE(refuses<ArgumentError>([&] { read_matrix<double>(sample("c8")); }, "std::complex"));
}

TEST_F(Npz, ValuesAreRoundedOnceAndNeverToInfinity) {
  // Just above a tie between two floats, but nearest to the double that is the tie.
  const Integers wide{(1LL << 60) + (1LL << 36) + 1, 0};
  EXPECT_EQ(read_matrix<float>(npz_with({{"data", integers(wide)}})).values[0], 0x1p60F + 0x1p37F);
  EXPECT_EQ(read_matrix<float>(npz_with({{"data", doubles({INFINITY, 0})}})).values[0], INFINITY);
  EXPECT_TRUE(
      refuses<ParseError>([&] { read_matrix<float>(npz_with({{"data", doubles({1e39, 0})}})); },
                          "too large for float"));
}

TEST_F(Npz, AnyEntriesAndAnyRowsOfThemAreAsInMatrixMarket) {
  Seeded random(1);
  const Threads threads(3);
  for (const int entries : {0, 1, 40, 70'000}) {
    const std::int64_t lines = 1 + random.below(300);
    const std::int64_t places = 1 + random.below(300);
    Integers offsets(lines + 1);
    Integers line_of;
    Integers place_of;
    std::vector<double> values;
    std::string by_row;
    std::string by_column;
    for (int k = 0; k < entries; ++k) ++offsets[1 + random.below(lines)];
    for (std::int64_t line = 0; line < lines; ++line) {
      for (offsets[line + 1] += offsets[line]; std::ssize(values) < offsets[line + 1];) {
        line_of.push_back(line);
        place_of.push_back(random.below(places));
        values.push_back(random.below(9) / 7.0);
        by_row += fmt::format("{} {} {}\n", line + 1, place_of.back() + 1, values.back());
        by_column += fmt::format("{} {} {}\n", place_of.back() + 1, line + 1, values.back());
      }
    }
    Integers coords = line_of;
    coords.insert(coords.end(), place_of.begin(), place_of.end());
    const Arrays compressed{{"indptr", integers(offsets)}, {"indices", integers(place_of)}};
    const std::vector<std::pair<std::string, Arrays>> layouts{
        {"csr", compressed},
        {"csc", compressed},
        {"coo", {{"row", integers(line_of)}, {"col", integers(place_of)}}},
        {"coo", {{"coords", npy("<i8", coords, fmt::format("2, {}", entries))}}}};
    for (auto [layout, arrays] : layouts) {
      const Integers shape = layout == "csc" ? Integers{places, lines} : Integers{lines, places};
      arrays.insert(
          {{"format", format(layout)}, {"shape", integers(shape)}, {"data", doubles(values)}});
      const detail::InputFile npz(npz_with(arrays));
      const detail::InputFile text(file_with(
          fmt::format("%%MatrixMarket matrix coordinate real general\n{} {}\n{}",
                      fmt::join(shape, " "), entries, layout == "csc" ? by_column : by_row)));
      for (const detail::RowRange rows : {detail::RowRange{}, {shape[0] / 3, shape[0] / 2}}) {
        const auto read = [&](const detail::InputFile& file) {
          return detail::read_rows<double, std::int64_t>(*open_matrix(open_contents(file)), rows);
        };
        EXPECT_TRUE(read(npz) == read(text)) << layout << ", " << entries;
      }
    }
  }
}

TEST_F(Npz, OneRowOutOfOrderAmongEmptyOnesIsSorted) {
  for (std::size_t first = 0; first < 6; first += 2) {
    Integers columns{1, 2, 0, 2, 0, 1};
    std::swap(columns[first], columns[first + 1]);
    const auto file = npz_with({{"shape", integers({7, 3})},
                                {"indptr", integers({0, 0, 2, 2, 2, 4, 6, 6})},
                                {"indices", integers(columns)},
                                {"data", integers(columns)}});
    EXPECT_EQ(read_matrix<double>(file).values, (std::vector<double>{1, 2, 0, 2, 0, 1}));
  }
}

TEST_F(Npz, MayItselfBePacked) {
  const std::string bytes = content_of(sample("csc_array"));
  for (const std::string& packed :
       {pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, {{"a", bytes}}),
        pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_XZ, {{"a/a.npz", bytes}}),
        pack(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, {{"a.npz", bytes}})}) {
    EXPECT_TRUE(read_matrix<double>(file_with(packed)) == sample_times(1.0));
  }
  const auto two =
      pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_NONE, {{"a/a.npz", bytes}, {"b/b.npz", bytes}});
  EXPECT_TRUE(refuses<ParseError>([&] { read_matrix<double>(file_with(two)); }, "several"));
}

TEST_F(Npz, ArraysThatDisagreeAreRefusedByName) {
  EXPECT_EQ(read_matrix<double>(npz_with({{"indptr", integers({0, 1, 1})}})).nnz(), 1);
  EXPECT_TRUE(refused({{"format", ""}}, "no sparse matrix from scipy.sparse.save_npz"));
  EXPECT_TRUE(refused({{"format", format("lil")}}, "'lil', but Tamis reads csr"));
  EXPECT_TRUE(refused({{"indices", ""}}, "indices.npy is missing"));
  EXPECT_TRUE(refused({{"shape", integers({2, 3, 4})}}, "3 dimensions"));
  EXPECT_TRUE(refused({{"shape", integers({2, -3})}}, "negative"));
  EXPECT_TRUE(refused({{"data", npy("|O", Integers{0, 0})}}, "'|O', which is no number"));
  EXPECT_TRUE(refused({{"data", npy("<M8[s]", Integers{0, 0})}}, "'<M8[s]', which Tamis doesn't"));
  for (const std::string layout : {"csr", "csc"}) {
    const auto fault = [&](const std::string& name, const std::string& bytes, const char* words) {
      return refused({{"format", format(layout)},
                      {"shape", integers({2, 2})},
                      {name, bytes},
                      {"indices", integers({1, 0})}},
                     words);
    };
    EXPECT_TRUE(fault("indices", integers({0, 2}), "indices.npy has the index 2"));
    EXPECT_TRUE(fault("indices", integers({-1, 0}), "indices.npy has the index -1"));
    EXPECT_TRUE(fault("indices", npy("<i4", std::vector{1, 2}), "has the index 2"));
    EXPECT_TRUE(fault("indices", npy("<i4", std::vector{1, INT_MIN}), "has the index -2147483648"));
    EXPECT_TRUE(fault("indices", doubles({0, 1}), "must hold integers"));
    EXPECT_TRUE(fault("indices", integers({0}), "indices.npy has 1 elements"));
    EXPECT_TRUE(fault("indptr", integers({0, 2}), "indptr.npy has 2 elements"));
    EXPECT_TRUE(fault("indptr", integers({1, 1, 2}), "doesn't start at 0"));
    EXPECT_TRUE(fault("indptr", integers({0, 2, 1}), "goes from 2 to 1"));
    EXPECT_TRUE(fault("indptr", integers({0, 2, 3}), "at most the 2 entries"));
    EXPECT_TRUE(fault("data", doubles({1, 2}) + "x", "data.npy"));
  }
}

TEST_F(Npz, ClaimsBeyondTheFileOrTheMachineAreRefused) {
  const Arrays lying{{"data", npy("<f8", Integers{0}, "2000000000,")},
                     {"indices", npy("<i8", Integers{0}, "2000000000,")}};
  EXPECT_TRUE(refused(lying, "header declares"));
  EXPECT_TRUE(refuses<ParseError>([&] { read_matrix<double>(npz_with(lying, ARCHIVE_FORMAT_TAR)); },
                                  "declares 2000000000 elements"));
  EXPECT_TRUE(refused({{"data", npy("<f8", Integers{}, "4000000000, 4000000000")}}, "impossible"));
  EXPECT_TRUE(refused<ArgumentError>({{"shape", integers({2, 1LL << 31})}}, "std::int64_t"));
  EXPECT_TRUE(needs_64_bit_indices(read_matrix_market_header(folder / "a.mtx")));
  EXPECT_TRUE(refuses<OutOfMemoryError>(
      [&] { read_matrix<double, std::int64_t>(npz_with({{"shape", integers({1LL << 50, 3})}})); },
      "PB"));
}

TEST_F(Npz, DamageNeverGivesAnotherMatrix) {
  for (const char* name : {"csr_matrix", "coo_array", "piped_stored"}) {
    const std::string whole = content_of(sample(name));
    int refusals = 0;
    for (std::size_t byte = 0; byte < whole.size(); byte += 2) {
      std::string flipped = whole;
      flipped[byte] = static_cast<char>(flipped[byte] ^ (1 << byte / 2 % 8));
      for (const std::string& damaged : {flipped, whole.substr(0, byte)}) {
        try {
          EXPECT_TRUE(read_matrix<double>(file_with(damaged)) == sample_times(1.0)) << name << byte;
        } catch (const ParseError&) {
          ++refusals;
        }
      }
    }
    EXPECT_GT(refusals, whole.size() / 3) << name;
  }
}

}  // namespace
}  // namespace tamis::test
