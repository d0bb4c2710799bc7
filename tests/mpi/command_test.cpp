// `tamis-mpi` and the example, started as a user would.
#include <gmock/gmock.h>

#include <csignal>

#include "tamis/matrix_market.hpp"
#include "tests/cli/sandbox.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;

class MpiCommand : public Sandbox {
 protected:
  Outcome on_ranks(int ranks, const std::string& command) const {
    return run("timeout 120 " TAMIS_MPI_LAUNCHER " " + std::to_string(ranks) + " " + command);
  }

  void expect_one_message(const std::string& arguments, int status, const std::string& text) const {
    const Outcome outcome = on_ranks(3, "tamis-mpi solve " + arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(text));
    EXPECT_EQ(outcome.err.find("tamis: "), outcome.err.rfind("tamis: ")) << outcome.err;
  }
};

TEST_F(MpiCommand, ChoosesAndSolvesAsOneProcessDoes) {
  ASSERT_EQ(run("tamis convert gen:mesh:6:spd -o a.mtx.gz").status, 0);
  write("b.mtx", "%%MatrixMarket matrix coordinate complex general\n216 1 2\n1 1 1 2\n216 1 3 0\n");
  ASSERT_EQ(run("tamis solve a.mtx.gz --rhs b.mtx -o one.mtx").status, 0);
  const Outcome outcome = on_ranks(4, "tamis-mpi solve a.mtx.gz --rhs b.mtx -o four.mtx --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr(R"("method": "cg")"));
  EXPECT_THAT(outcome.out, HasSubstr(R"("ranks": 4,)"));
  const auto one = read_matrix_market_vector<std::complex<double>>(path("one.mtx"));
  const auto four = read_matrix_market_vector<std::complex<double>>(path("four.mtx"));
  ASSERT_EQ(one.size(), four.size());
  for (std::size_t i = 0; i < one.size(); ++i) EXPECT_LT(std::abs(one[i] - four[i]), 1e-6);
}

TEST_F(MpiCommand, SeesAsymmetryBetweenRanksAndTakesMoreRanksThanRows) {
  write("a.mtx",
        "%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 4\n1 2 1\n2 1 2\n2 2 4\n");
  const Outcome outcome = on_ranks(4, "tamis-mpi solve a.mtx --preconditioner block-jacobi");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("isn't symmetric"));
}

TEST_F(MpiCommand, EachRankPreconditionsItsOwnBlock) {
  std::string coordinates;
  for (int node = 0; node < 125; ++node)
    coordinates += std::to_string(node % 5) + ' ' + std::to_string(node / 5 % 5) + ' ' +
                   std::to_string(node / 25) + '\n';
  write("xyz.txt", coordinates);
  for (const std::string inputs :
       {"gen:fem3:5:spd --coordinates xyz.txt", "gen:reservoir:8 --preconditioner multigrid",
        "gen:stencil7:1 --preconditioner ilut"}) {
    const Outcome outcome = on_ranks(3, "tamis-mpi solve " + inputs);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, testing::ContainsRegex("Preconditioner +(multigrid|ilut)"));
  }
}

TEST_F(MpiCommand, TakesNpzFilesListsAndPipes) {
  std::filesystem::copy("data/cases/files", path(""));
  write("m/m.mtx", read("three_rows.mtx"));
  write("m/m_b.mtx", read("three_rows_two_b.mtx"));
  ASSERT_EQ(run("tar czf m.tgz m").status, 0);
  for (const std::string inputs :
       {"scipy.npz --rhs - <three_rows_b.txt", "- <m.tgz", "- --rhs three_rows_b.txt <scipy.npz"}) {
    const Outcome outcome = on_ranks(3, "tamis-mpi solve -o x.mtx " + inputs);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(read_matrix_market_vector<double>(path("x.mtx")),
                testing::Pointwise(testing::DoubleNear(1e-6), {1, 2, 3}))
        << inputs;
  }
}

TEST_F(MpiCommand, AnyFailureEndsAllRanksWithOneMessage) {
  write("bad.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 4\n2 2 x\n");
  expect_one_message("bad.mtx", 1, "bad.mtx:4");
  expect_one_message("/dev/null", 1, "is empty");
  expect_one_message("bad.mtx -o bad.mtx", 1, "would overwrite");
  expect_one_message("gen:wide:4", 1, "square");
  expect_one_message("gen:stencil7:6 --method lsmr", 1, "least squares");
  expect_one_message("gen:stencil7:6 --max-iterations 1", 1, "iteration limit");
  expect_one_message("gen:stencil7:6 -o absent/x.mtx", 1, "absent/x.mtx");
  expect_one_message("gen:stencil7:6 --method lu", 2, "--method");
}

TEST_F(MpiCommand, ASignalToTheRanksStopsTheSolveAndKeepsX) {
  constexpr std::size_t rows = 10'000;  // GMRES(1) needs millions of iterations to cross the chain.
  std::ostringstream chain;
  chain << "%%MatrixMarket matrix coordinate real symmetric\n"
        << rows << ' ' << rows << ' ' << 2 * rows - 1 << "\n1 1 2\n";
  for (std::size_t i = 2; i <= rows; ++i)
    chain << i << ' ' << i - 1 << " -1\n" << i << ' ' << i << " 2\n";
  write("chain.mtx", chain.str());
  // Each rank is signalled as soon as it has a handler.
  write("rank.sh", R"sh(
    caught() { echo $((0x$(sed -n 's/^SigCgt:\s*//p' /proc/$$/status) >> ($1 - 1) & 1)); }
    (while [ "$(caught $1)" = 0 ]; do sleep 0.05; done; kill -$1 $$) &
    exec tamis-mpi solve chain.mtx --method gmres --restart 1 --preconditioner none \
      --max-iterations 1000000000 -o x$1.mtx)sh");
  for (const int signal : {SIGTERM, SIGUSR1}) {
    const std::string number = std::to_string(signal);
    const Outcome outcome = on_ranks(2, "sh rank.sh " + number);
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_THAT(outcome.out, testing::ContainsRegex("Status +cancelled"));
    const auto x = read_matrix_market_vector<double>(path("x" + number + ".mtx"));
    ASSERT_EQ(x.size(), rows);
    EXPECT_GT(x.front(), 0);
    EXPECT_GT(x.back(), 0);
  }
}

TEST_F(MpiCommand, TheExampleSolvesPoisson) {
  EXPECT_EQ(on_ranks(3, "mpi_poisson").out, "converged: u(0.5) = 0.125\n");
}

}  // namespace
}  // namespace tamis::test
