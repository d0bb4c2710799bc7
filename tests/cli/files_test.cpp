// The commands on files and pipes of every kind, end to end.
#include <gmock/gmock.h>

#include "tamis/files.hpp"
#include "tests/cli/sandbox.hpp"

namespace tamis {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

class CommandFiles : public test::Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    std::filesystem::copy("data/cases/files", path(""));
  }
};

TEST_F(CommandFiles, AnyMatrixMayComeThroughAPipe) {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  write("complex.mtx", banner + "complex general\n1 1 1\n1 1 2 3\n");
  write("wide.mtx", banner + "real general\n1 5000000000 1\n1 5000000000 7\n");
  write("unzipped.mtx",
        banner + "real general\n3 3 5\n1 1 4.5\n1 2 -1.25\n2 2 3.5\n3 1 1250.5\n3 3 2.75\n");
  succeed("tamis convert gen:mesh:10:distinct -o long.mtx && tar czf long.tgz long.mtx");
  for (const auto& [input, plain] : {std::pair{"complex.mtx", "complex.mtx"},
                                     {"wide.mtx", "wide.mtx"},
                                     {"long.mtx", "long.mtx"},
                                     {"long.tgz", "long.mtx"},
                                     {"capitals.zip", "unzipped.mtx"},
                                     {"scipy.npz", "three_rows.mtx"}}) {
    EXPECT_TRUE(run(std::string("cat ") + input + " | tamis convert - -o -").out == read(plain))
        << input;
    EXPECT_TRUE(run(std::string("tamis convert - -o - <") + input).out == read(plain)) << input;
  }
  EXPECT_THAT(succeed("cat complex.mtx | tamis bench --kernels eigen - --device cpu"),
              HasSubstr("eigen"));
  expect_refusal("cat two_matrices.tgz | tamis info -", 1, "several matrices");
  expect_refusal("tamis multiply - --x - -o y.mtx </dev/null", 2, "standard input is already");
  expect_refusal("tamis info - <&-", 1, "can't read /dev/stdin");
}

TEST_F(CommandFiles, SolveTakesBInAnyForm) {
  write("m/m.mtx", read("three_rows.mtx"));
  write("m/m_b.mtx", read("three_rows_two_b.mtx"));
  for (const std::string command :
       {"tamis solve three_rows.mtx --rhs three_rows_b.txt",
        "echo 2,4,10 | tamis solve scipy.npz --rhs -", "tar cz m/m.mtx m/m_b.mtx | tamis solve -",
        "tar cz m/m_b.mtx m/m.mtx | tamis solve -"}) {
    succeed(command + " -o x.mtx");
    EXPECT_THAT(read_vectors<double>(path("x.mtx")).elements,
                Pointwise(DoubleNear(1e-6), {1, 2, 3}))
        << command;
  }
  expect_refusal("tamis solve others_rhs.tgz", 1, "several matrices ('p/p.mtx', 'q/q.mtx')");
}

TEST_F(CommandFiles, MultiplyGivesAColumnForEachOfX) {
  EXPECT_THAT(succeed("tamis multiply scipy.npz --x three_rows_two_b.mtx -o y.mtx"),
              HasSubstr("2 columns of 3 elements"));
  EXPECT_EQ(read_vectors<double>(path("y.mtx")), (MultiVector<double>{3, 2, {4, 4, 36, 4, -1, 0}}));
  succeed(R"(printf '1j 0\n0 0\n0 1\n' | tamis multiply three_rows.mtx --x - -o y.mtx)");
  using Complex = std::complex<double>;
  EXPECT_EQ(read_vectors<Complex>(path("y.mtx")),
            (MultiVector<Complex>{3, 2, {{0, 4}, {0, -1}, 0, 0, -1, 4}}));
}

TEST_F(CommandFiles, BenchFindsTheSparseNpzFilesOfAFolder) {
  write("set/dense/points.npy", "");
  const std::string text = succeed(
      "cp scipy.npz set && tar cf set/points.npz -C set/dense points.npy && "
      "tamis bench set --kernels eigen --device cpu --out run.jsonl");
  EXPECT_THAT(text, HasSubstr("Passed over 1 companion of a matrix: set/points.npz"));
  EXPECT_THAT(read("run.jsonl"),
              testing::AllOf(HasSubstr("set/scipy.npz"), HasSubstr(R"("status":"ok")")));
}

TEST_F(CommandFiles, AnOutputThatNamesAnotherFormatIsRefusedBeforeTheWork) {
  for (const std::string command :
       {"convert absent -o out.mtx.xz", "convert absent -o out.tar.gz", "solve absent -o out.npy",
        "multiply absent --x absent -o out.csv", "median absent -o out.jpg",
        "median absent -o out.png.gz", "lzss compress absent -o out.zip",
        "bench absent -o out.jsonl.gz", "solve absent -o run.jsonl"}) {
    expect_refusal("tamis " + command, 2, "this output is never a .");
  }
}

}  // namespace
}  // namespace tamis
