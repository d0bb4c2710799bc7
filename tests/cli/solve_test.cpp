// `tamis solve`, and the programs that are built on the solvers, end to end.
#include <gmock/gmock.h>

#include "tamis/files.hpp"
#include "tamis/matrix_market.hpp"
#include "tests/cli/sandbox.hpp"
#include "tests/support/gpu.hpp"

namespace tamis {
namespace {

using test::Outcome;
using testing::AllOf;
using testing::ContainsRegex;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

class SolveCommand : public test::Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    const std::string sparse = "%%MatrixMarket matrix coordinate real ";
    write("spd.mtx", sparse + "symmetric\n2 2 3\n1 1 4\n2 1 1\n2 2 3\n");
    write("general.mtx", sparse + "general\n2 2 3\n1 1 4\n2 1 1\n2 2 3\n");
    write("indefinite.mtx", sparse + "symmetric\n2 2 3\n1 1 1\n2 1 -3\n2 2 2\n");
    write("skew.mtx", sparse + "skew-symmetric\n2 2 1\n2 1 1\n");
    write("wide.mtx", sparse + "general\n1 2 1\n1 1 1\n");
    write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n6\n7\n");
  }

  void expect(const std::string& command, int status, std::initializer_list<const char*> out,
              const std::string& err = "") const {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, status) << command << '\n' << outcome.err;
    for (const char* pattern : out) EXPECT_THAT(outcome.out, ContainsRegex(pattern)) << command;
    EXPECT_THAT(outcome.err, HasSubstr(err)) << command;
    EXPECT_EQ(outcome.err.empty(), status == 0) << command << '\n' << outcome.err;
  }

  static std::string solve_case(const std::string& name) {
    const std::string stem = std::filesystem::absolute("data/cases/solves/" + name);
    return "tamis solve '" + stem + ".mtx'" +
           (std::filesystem::exists(stem + "_b.mtx") ? " --rhs '" + stem + "_b.mtx'" : "");
  }

  void expect_x(const std::vector<double>& x) const {
    EXPECT_THAT(read_matrix_market_vector<double>(path("x.mtx")), Pointwise(DoubleNear(1e-6), x));
  }
};

TEST_F(SolveCommand, EveryMethodAndPreconditionerFindsX) {
  for (const std::string options :
       {"--method cg --preconditioner chebyshev", "--method bicgstab --preconditioner none",
        "--method gmres --restart 5 --preconditioner block-jacobi --block-rows 3",
        "--method minres --preconditioner ilu", "--preconditioner ilut",
        "--preconditioner multigrid", "--method lsmr --preconditioner jacobi"}) {
    expect("tamis solve gen:stencil7:6 -o x.mtx --json " + options, 0,
           {R"("status": "converged")", R"("iterations": [1-9])", R"("residual": .*e-)"});
    expect_x(std::vector<double>(216, 1));
  }
}

TEST_F(SolveCommand, SaysWhichMethodItChoseAndWhy) {
  expect("tamis solve spd.mtx --device cpu", 0,
         {"Runs on +the CPU", "Method +cg .the matrix is symmetric", "Preconditioner +jacobi"});
  expect("tamis solve general.mtx", 0, {"Method +bicgstab .the matrix isn't symmetric"});
  expect("tamis solve indefinite.mtx", 0, {"Method +minres .*cg stopped as indefinite"});
  expect("tamis solve skew.mtx", 0, {"Preconditioner +ilut .bicgstab alone stopped as breakdown"});
  expect("tamis solve gen:stencil7:47", 0, {"Preconditioner +multigrid .*rows sum to about zero"});
  expect("tamis solve skew.mtx --method gmres", 0, {"Preconditioner +none .*zero in row 0"});
}

TEST_F(SolveCommand, TakesBFromAFileOrTheArchive) {
  expect("tamis solve spd.mtx --rhs b.mtx -o x.mtx", 0, {"b +b.mtx"});
  expect_x({1, 2});

  write("m/m.mtx", read("spd.mtx"));
  expect("tar czf m.tar.gz m && tamis solve m.tar.gz -o x.mtx", 0, {"b +A times ones"});
  expect_x({1, 1});
  write("m/m_b.mtx", "%%MatrixMarket matrix array real general\n2 2\n9\n5\n0\n1\n");
  expect("tar czf m.tar.gz m && tamis solve m.tar.gz -o x.mtx", 0, {"b +the archive's"});
  expect_x({2, 1});
  expect("tamis solve m.tar.gz --rhs b.mtx -o x.mtx", 0, {"b +b.mtx"});
  expect_x({1, 2});

  write("z.mtx", "%%MatrixMarket matrix array complex general\n2 1\n4 1\n1 3\n");
  expect("tamis solve spd.mtx --rhs z.mtx -o x.mtx", 0, {"converged"});
  const auto x = read_matrix_market_vector<std::complex<double>>(path("x.mtx"));
  EXPECT_LT(abs(x.at(0) - 1.0) + abs(x.at(1) - std::complex(0.0, 1.0)), 1e-6);
}

TEST_F(SolveCommand, XAndTheReportBothReachOneLog) {
  expect("tamis solve spd.mtx -o x.mtx", 0, {"converged"});
  for (const std::string output : {"-", "/dev/stdout", "/dev/fd/1"}) {
    expect("{ tamis solve spd.mtx -o " + output + "; echo done; } >log 2>&1", 0, {});
    EXPECT_THAT(read("log"), AllOf(HasSubstr(read("x.mtx")), HasSubstr("converged")));
  }
  expect("tamis solve spd.mtx -o /dev/fd/1x", 1, {}, "can't write /dev/fd/1x");
}

TEST_F(SolveCommand, FailsUnlessItConverges) {
  expect("tamis solve gen:stencil7:6 --max-iterations 2 --json", 1,
         {R"("status": "iteration_limit")", R"("iterations": 2,)"}, "iteration limit");
  expect("tamis solve indefinite.mtx --method cg", 1, {"indefinite"}, "positive definite");
  expect("tamis solve gen:stencil7:6:spd --tolerance 1e-30", 1, {"Method +cg", "stagnated"},
         "as good as this precision gives");
  expect("tamis solve wide.mtx --method gmres", 1, {"^$"}, "1 x 2, but must be square");
  expect("tamis solve skew.mtx --preconditioner jacobi", 1, {"^$"}, "row 0");
  expect("tamis solve skew.mtx --preconditioner ilu", 1, {"^$"}, "no pivot in row");
  expect("tamis solve gen:stencil7:2 --rhs b.mtx", 1, {"^$"}, "has 2 elements");
  expect("tamis solve spd.mtx --method lu", 2, {"^$"}, "--method");
  expect("tamis solve spd.mtx --tolerance nan", 2, {"^$"}, "--tolerance");
}

TEST_F(SolveCommand, MovesOnFromWhatFailsUnlessItWasAskedFor) {
  expect(solve_case("grcar"), 0, {"Preconditioner +ilut .bicgstab with jacobi"});
  const std::string grcar = solve_case("grcar") + " --preconditioner jacobi";
  expect(grcar, 0, {"Method +gmres .*bicgstab stopped"});
  expect(grcar + " --max-iterations 1500", 0, {"Method +gmres"});
  expect(grcar + " --method bicgstab", 1, {"Method +bicgstab"}, "didn't converge");
  const std::string tiny = solve_case("tiny_diagonal") + " --method bicgstab";
  expect(tiny, 0, {"Preconditioner +ilut .bicgstab with jacobi"});
  expect(tiny + " --preconditioner jacobi", 1, {"Preconditioner +jacobi"}, "didn't converge");
}

TEST_F(SolveCommand, FitsWhatIsNotSquare) {
  expect("tamis solve wide.mtx -o x.mtx", 0, {"Method +lsmr .the matrix isn't square"});
  expect_x({1, 0});
  write("tall.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n1\n");
  write("x0.txt", "9\n");
  expect("tamis solve tall.mtx --rhs b.mtx --x0 x0.txt -o x.mtx --json", 0,
         {"normal_residual", "least residual"});
  expect_x({6.5});
  expect("tamis solve tall.mtx --x0 b.mtx", 1, {"^$"}, "needs 1");
  expect("tamis solve tall.mtx --preconditioner ilu", 1, {"^$"}, "least squares");
  expect(solve_case("no_solution") + " --method lsmr", 0, {"Residual +5.77"});
}

TEST_F(SolveCommand, GivesMultigridTheCoordinates) {
  std::string coordinates;
  for (int node = 0; node < 343; ++node)
    coordinates += std::to_string(node % 7) + ' ' + std::to_string(node / 7 % 7) + ' ' +
                   std::to_string(node / 49) + '\n';
  write("xyz.txt", coordinates);
  expect("tamis solve gen:fem3:7:spd --coordinates xyz.txt", 0,
         {"Preconditioner +multigrid .coordinates were given"});
  expect("tamis solve gen:fem3:6:spd --coordinates xyz.txt", 1, {"^$"}, "343");
  expect("tamis solve spd.mtx --coordinates xyz.txt --preconditioner ilu", 2, {"^$"},
         "only to the preconditioner multigrid");
}

TEST_F(SolveCommand, ClaimsOnlyWhatIsTrueAndKeepsTheBestX) {
  expect(solve_case("no_solution"), 1, {"Residual +5.77"}, "singular");
  expect(solve_case("unbalanced_neumann"), 1, {"Residual +.*e-0[6-8]"}, "singular");
  expect(solve_case("gmres_rises") + " --method gmres", 1, {"Residual +2.[45].*e-01"}, "singular");
  expect(solve_case("penalty") + " -o x.mtx", 0, {"converged"});
  expect_x({0, 0.25, 0.5, 0.75, 1});
}

TEST_F(SolveCommand, TheDefaultBIsNeverJustRounding) {
  const std::string head = "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n";
  for (const char* entries :
       {"1 1 1\n2 1 -1\n2 2 2\n3 2 -1\n3 3 1\n",
        "1 1 .333333\n2 1 -.333333\n2 2 .476190\n3 2 -.142857\n3 3 .142858\n"}) {
    write("graph.mtx", head + entries);
    expect("tamis solve graph.mtx", 0, {"b +A times v.*rows sum to zero", "Iterations +[1-9]"});
  }
}

TEST_F(SolveCommand, StartsFromAFirstGuess) {
  expect("tamis solve gen:stencil7:6 --max-iterations 3 -o x.mtx", 1, {}, "iteration limit");
  expect("tamis solve gen:stencil7:6 --x0 x.mtx -o x.mtx", 0, {"Iterations +[1-9]"});
  expect("tamis solve gen:stencil7:6 --x0 x.mtx", 0, {"Iterations +0,"});
  expect("tamis solve spd.mtx --x0 x.mtx", 1, {"^$"}, "216");
  write("two.txt", "1 2\n3 4\n");
  expect("tamis solve spd.mtx --x0 two.txt", 1, {"^$"}, "has 2 columns, but b has 1");
}

TEST_F(SolveCommand, SolvesForEachColumnOfB) {
  write("two.txt", "6 4\n7 1\n");
  expect("tamis solve spd.mtx --rhs two.txt --x0 b.mtx -o x.mtx", 0,
         {"Columns +2, of which 2 converged"});
  EXPECT_THAT(read_vectors<double>(path("x.mtx")).elements,
              Pointwise(DoubleNear(1e-6), {1, 2, 1, 0}));

  write("singular.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 2\n");
  write("two.txt", "6 4\n0 1\n");
  expect("tamis solve singular.mtx --rhs two.txt --json", 1, {R"("columns": .*"converged")"},
         "for column 2");
}

TEST_F(SolveCommand, RefusesAnOptionThatDoesNotApply) {
  expect("tamis solve spd.mtx --method cg --restart 5", 2, {"^$"}, "only to gmres");
  expect("tamis solve spd.mtx --block-rows 2", 2, {"^$"},
         "only to the preconditioner block-jacobi");
}

TEST_F(SolveCommand, CtrlCWritesTheBestXSoFar) {
  // The signal is sent once the process catches it, which it does only while it solves.
  write(
      "interrupt.sh",
      R"sh((until grep -q '^SigCgt:.*[2367abef]$' /proc/$$/status; do sleep 0.01; done; kill -INT $$) &
exec env --default-signal=INT tamis solve gen:stencil7:40:spd --method gmres --restart 1 --tolerance 0 --max-iterations 100000000 -o x.mtx
)sh");
  expect("sh interrupt.sh", 1, {"Status +cancelled"}, "cancelled");
  EXPECT_EQ(read_matrix_market_vector<double>(path("x.mtx")).size(), 64000);
}

TEST_F(SolveCommand, EveryCommandsHelpHasAnExample) {
  for (const std::string command :
       {"info", "convert", "multiply", "solve", "bench", "report", "histogram", "median", "lzss"}) {
    EXPECT_THAT(succeed("tamis " + command + " --help"),
                AllOf(HasSubstr("tamis " + command + " "), HasSubstr("Example:"),
                      testing::Not(HasSubstr("INT in"))));
  }
}

using SolverProgram = SolveCommand;

TEST_F(SolverProgram, PoissonMatchesTheSeriesSolution) {
  expect("poisson", 0, {"^converged", "centre: 0.07366"});  // 0.07367 as the grid gets finer
}

TEST_F(SolverProgram, TheEigenSwitchNeedsNoTolerance) {
  expect("eigen_switch", 0, {"middle: 0.125\n"});
}

TEST_F(SolverProgram, PageRankHandlesAVertexWithNoLinks) {
  // With one link from 1 to 2, r2 = 1.85 r1.
  write("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n");
  expect("pagerank g.mtx", 0, {"vertex 2 leads, with 0.649123"});
  expect("pagerank", 0, {"leads"});
}

TEST_F(SolverProgram, TimeSteppingMatchesTheExactDecay) {
  if (TAMIS_HAS_CUDA) expect("CUDA_VISIBLE_DEVICES= time_stepping", 1, {"^$"}, "no GPU");
  TAMIS_NEEDS_GPU();
  expect("time_stepping", 0, {"height after 500 steps"});
}

TEST_F(SolverProgram, TheBenchmarkAgreesWithEigen) {
  if (run("command -v bench_solvers").status != 0) GTEST_SKIP() << "TAMIS_BUILD_BENCHMARKS is off";
  expect("bench_solvers cpu gen:stencil7:12:spd 2>&1", 0, {"spd/cg-jacobi/.*speed_up="});
}

}  // namespace
}  // namespace tamis
