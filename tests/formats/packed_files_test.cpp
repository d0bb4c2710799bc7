// What lies between the text and the disk: compression, archives, and replacing a file safely.
#include <sys/resource.h>

#include <csignal>
#include <iterator>
#include <vector>

#include "tamis/generators.hpp"
#include "tamis/matrix_market.hpp"
#include "tests/formats/pack.hpp"
#include "tests/formats/support.hpp"

namespace tamis::test {
namespace {

namespace fs = std::filesystem;

class PackedFiles : public FolderTest {
 protected:
  void SetUp() override {
    FolderTest::SetUp();
    write_matrix_market(folder / "a.mtx", matrix);
    text = content_of(folder / "a.mtx");
  }

  bool gives_matrix(const std::string& bytes) {
    return read_matrix_market<double>(file_with(bytes)) == matrix;
  }

  std::ptrdiff_t files_in_folder() const {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
  }

  Csr<double> matrix = generate<double>("gen:stencil7:2:distinct");
  std::string text;
  std::string vector_text = "%%MatrixMarket matrix array real general\n1 1\n5\n";
};

TEST_F(PackedFiles, EveryCompressionIsKnownByItsContent) {
  for (const int filter : {ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2,
                           ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD}) {
    EXPECT_TRUE(gives_matrix(pack(ARCHIVE_FORMAT_RAW, filter, {{"a", text}}))) << filter;
    EXPECT_TRUE(gives_matrix(pack(ARCHIVE_FORMAT_TAR, filter, {{"a/a.mtx", text}}))) << filter;
  }
}

TEST_F(PackedFiles, AnArchiveGivesItsMainOrItsOnlyMatrix) {
  const auto tar = [](const std::vector<Member>& members) {
    return pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP, members);
  };
  EXPECT_TRUE(gives_matrix(
      tar({{"m/m_b.mtx", vector_text}, {"m/m.mtx", text}, {"m/m_x.mtx", vector_text}})));
  EXPECT_TRUE(gives_matrix(tar({{"readme", "hello"}, {"._m.mtx", "junk"}, {"m.mtx", text}})));
  EXPECT_TRUE(gives_matrix(
      pack(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, {{"m.mtx", text}, {"readme", "hello"}})));
  EXPECT_TRUE(refuses<ParseError>([&] { gives_matrix(tar({{"m/m.rb", text}})); }, "no .mtx file"));
  EXPECT_TRUE(refuses<ParseError>([&] { gives_matrix(tar({{"a.mtx", text}, {"b.mtx", text}})); },
                                  "several matrices ('a.mtx', 'b.mtx')"));
}

TEST_F(PackedFiles, AMemberMayBeCompressedAndHaveAnyName) {
  const auto zip = [](const std::vector<Member>& members) {
    return pack(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, members);
  };
  std::string gzipped = pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, {{"a", text}});
  EXPECT_TRUE(gives_matrix(zip({{"a.mtx.gz", gzipped}})));
  EXPECT_TRUE(gives_matrix(
      zip({{"m/m.MTX.XZ", pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_XZ, {{"a", text}})}})));
  gzipped[gzipped.size() - 6] ^= 1;
  EXPECT_TRUE(refuses<ParseError>([&] { gives_matrix(zip({{"a.mtx.gz", gzipped}})); }, "checksum"));

  const Csr<double> zipped{3, 3, {0, 2, 3, 5}, {0, 1, 1, 0, 2}, {4.5, -1.25, 3.5, 1250.5, 2.75}};
  EXPECT_TRUE(read_matrix<double>(file_case("capitals.zip")) == zipped);
  EXPECT_TRUE(read_matrix<double>(file_case("accented_readme.zip")) == zipped);
  // The name outside ASCII is now that of a second matrix.
  std::string two = content_of(file_case("accented_readme.zip"));
  two.replace(two.find(".txt"), 4, ".mtx");
  EXPECT_TRUE(refuses<ParseError>([&] { gives_matrix(two); }, "several matrices ('a.mtx', 'Lies"));
}

TEST_F(PackedFiles, TheRightHandSideIsOnlyEverTheMatrixsOwn) {
  for (const char* name : {"others_rhs.tgz", "two_matrices.tgz"}) {
    const char* both = "several matrices ('p/p.mtx', 'q/q.mtx')";
    EXPECT_TRUE(refuses<ParseError>([&] { read_matrix<double>(file_case(name)); }, both));
    EXPECT_TRUE(
        refuses<ParseError>([&] { read_matrix_market_rhs<double>(file_case(name)); }, both));
  }
  const auto rhs = [&](const std::string& b, const std::string& a) {
    const auto path =
        file_with(pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP, {{b, vector_text}, {a, text}}));
    EXPECT_TRUE(read_matrix<double>(path) == matrix);
    return read_matrix_market_rhs<double>(path);
  };
  EXPECT_EQ(rhs("p/p_b.mtx", "p/p.mtx"), std::vector<double>{5});
  EXPECT_EQ(rhs("./a_b.mtx", "a.mtx"), std::vector<double>{5});
  EXPECT_EQ(rhs("q/q_b.mtx", "p/p.mtx"), std::nullopt);
  EXPECT_EQ(rhs("old/p/p_b.mtx", "p/p.mtx"), std::nullopt);
  EXPECT_EQ(rhs("p/p_B.mtx", "p/p.mtx"), std::nullopt);
}

TEST_F(PackedFiles, AFileMayShrinkByAnyRatio) {
  // Six million ones, as gzip streams that follow one another.
  std::string ones;
  for (int k = 0; k < 100'000; ++k) ones += "1.000000000000000000e+00\n";
  const auto gzip = [](const std::string& part) {
    return pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, {{"a", part}});
  };
  const std::string piece = gzip(ones);
  for (std::string file :
       {gzip("%%MatrixMarket matrix array real general\n6000000 1\n"), std::string()}) {
    for (int k = 0; k < 60; ++k) file += piece;
    ASSERT_LT(200 * file.size(), 60 * ones.size());
    EXPECT_TRUE(read_matrix_market_vector<double>(file_with(file)) ==
                std::vector<double>(6'000'000, 1));
  }
}

TEST_F(PackedFiles, AnOutputIsWhatItsNameSaysOrIsRefused) {
  for (const char* name : {"b.mtx.xz", "b.tar.gz", "b.TGZ", "b.zip", "b.npz", "b.csv", "b.gz.gz"}) {
    EXPECT_TRUE(refuses<ArgumentError>([&] { write_matrix_market(folder / name, matrix); },
                                       ".mtx or .mtx.gz"))
        << name;
  }
  EXPECT_EQ(files_in_folder(), 1);
  write_matrix_market(folder / "B.MTX.GZ", matrix);
  EXPECT_TRUE(content_of(folder / "B.MTX.GZ").starts_with("\x1f\x8b"));
  write_matrix_market(folder / "b.txt", matrix);
  EXPECT_EQ(content_of(folder / "b.txt"), text);
}

TEST_F(PackedFiles, DamageNeverGivesAnotherMatrix) {
  // The filler puts the stream's checksum far beyond the matrix.
  const std::vector<Member> members{{"a/a.mtx", text}, {"a/filler", std::string(200'000, ' ')}};
  for (const std::string& whole : {pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, {members[0]}),
                                   pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP, members),
                                   pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_XZ, members),
                                   pack(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, members)}) {
    int refusals = 0;
    for (std::size_t byte = 0; byte < whole.size(); byte += 3) {
      std::string flipped = whole;
      flipped[byte] = static_cast<char>(flipped[byte] ^ (1 << byte % 8));
      for (const std::string& damaged : {flipped, whole.substr(0, byte)}) {
        try {
          EXPECT_TRUE(gives_matrix(damaged)) << "at byte " << byte;
        } catch (const ParseError&) {
          ++refusals;
        }
      }
    }
    EXPECT_GT(refusals, 200);
  }
}

TEST_F(PackedFiles, ASmallFileThatUnpacksWithoutEndIsRefused) {
  // Packed streams may follow one another, so this is 64 GiB of comments from a small file.
  const std::string comments = "%" + std::string((8 << 20) - 2, 'c') + "\n";
  const auto zstd = [](const std::string& part) {
    return pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD, {{"a", part}});
  };
  const std::string more = zstd(comments);
  const auto endless = [&](const std::string& start) {
    std::string bytes = zstd(start);
    for (int i = 0; i < 8192; ++i) bytes += more;
    return file_with(pack(ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, {{"a", bytes}}));
  };
  const std::string tar = pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_NONE, {{"a/a.mtx", text}});
  for (const std::string& start : {text, text.substr(0, text.find('\n') + 1), tar}) {
    EXPECT_TRUE(refuses<ParseError>([&] { read_matrix<double>(endless(start)); }, "128 MiB"));
  }
  EXPECT_TRUE(refuses<ParseError>([&] { read_vectors<double>(endless("1\n")); }, "128 MiB"));
}

TEST_F(PackedFiles, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const auto larger = generate<double>("gen:stencil7:12");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{4096, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto refused =
      refuses<IoError>([&] { write_matrix_market(folder / "a.mtx", larger); }, "File too large");
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(refused);
  EXPECT_TRUE(refuses<IoError>([&] { write_matrix_market(folder, matrix); }, "directory"));
  EXPECT_TRUE(refuses<IoError>([&] { write_matrix_market(folder / "no/a", matrix); }, "No such"));
  EXPECT_EQ(content_of(folder / "a.mtx"), text);
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(PackedFiles, ReplacingAFileKeepsItsLinkAndItsMode) {
  constexpr auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(folder / "a.mtx", mode);
  fs::create_symlink("a.mtx", folder / "link.mtx");
  write_matrix_market_vector(folder / "link.mtx", std::vector<double>{5});
  EXPECT_EQ(content_of(folder / "a.mtx"), vector_text);
  EXPECT_TRUE(fs::status(folder / "a.mtx").permissions() == mode);
  EXPECT_EQ(files_in_folder(), 2);
}

}  // namespace
}  // namespace tamis::test
