// A failure on one rank must reach all, and leave them in step.
#include "tests/mpi/ranks.hpp"
#include "tests/support/counting_allocator.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;

template <class E>
void expect_on_all(const std::string& text, const std::function<void()>& call) {
  try {
    call();
    ADD_FAILURE() << "no error for " << text;
  } catch (const E& error) {
    EXPECT_THAT(error.what(), HasSubstr(text));
    EXPECT_TRUE(dynamic_cast<const mpi::OnAllRanks*>(&error));
  }
}

std::string by_last(const std::string& text) {
  return "rank " + std::to_string(ranks() - 1) + ": " + text;
}

Rows laplacian() {
  return mpi::generate<double>(MPI_COMM_WORLD, parse_generator_spec("gen:stencil7:5"));
}

TEST(Failure, BadArraysOnOneRank) {
  const auto make = [](const std::function<void(Rows&)>& spoil) {
    Rows own = laplacian();
    if (is_last_rank()) spoil(own);
    const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, Cpu{});
  };
  expect_on_all<ArgumentError>(by_last("entry 0 has column 125"),
                               [&] { make([](Rows& own) { own.columns[0] = 125; }); });
  expect_on_all<ArgumentError>(by_last("a size is negative"),
                               [&] { make([](Rows& own) { own.rows = -1; }); });
  if (ranks() > 1)
    expect_on_all<ArgumentError>("126 columns here", [&] { make([](Rows& own) { ++own.cols; }); });
  expect_on_all<ArgumentError>(
      "add up to", [] { mpi::DistributedMatrix(MPI_COMM_WORLD, laplacian(), Cpu{}, 1); });
}

TEST(Failure, AnyExceptionOnOneRank) {
  expect_on_all<OutOfMemoryError>(by_last("out of host memory"), [] {
    mpi::all_or_none(MPI_COMM_WORLD, [] {
      if (is_last_rank()) throw std::bad_alloc();
    });
  });
  expect_on_all<IoError>("absent.mtx",
                         [] { mpi::read_matrix_market<double>(MPI_COMM_WORLD, "absent.mtx"); });
  expect_on_all<ArgumentError>("size", [] { mpi::generate<double>(MPI_COMM_WORLD, {.size = 0}); });
}

TEST(Failure, TheRankWithTheZeroDiagonalNamesItsRow) {
  Rows own = laplacian();
  if (is_last_rank()) own.values.back() = 0;
  const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, Cpu{});
  expect_on_all<ArgumentError>("row 124", [&] { mpi::DistributedSolver(matrix, Cg{}); });
  expect_on_all<ArgumentError>("row 124",
                               [&] { mpi::block_jacobi(MPI_COMM_WORLD, own, 1, Cpu{}); });
}

TEST(Failure, ASolverThatOneRankCannotMakeOrStart) {
  const Rows own = laplacian();
  const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, Cpu{});
  expect_on_all<ArgumentError>(by_last("GMRES"), [&] {
    mpi::DistributedSolver(matrix, Gmres{is_last_rank() ? 0 : 5}, Chebyshev{});
  });
  mpi::DistributedSolver solver(matrix, Cg{});
  const std::vector<double> b(own.rows, 1);
  std::vector<double> x(own.rows + is_last_rank());
  expect_on_all<ArgumentError>(by_last("x has"), [&] { solver.solve(b, x); });
  x.resize(own.rows);
  EXPECT_TRUE(solver.solve(b, x).converged());
}

TEST(Failure, TheCallersOwnExceptionPassesThroughASolve) {
  struct Mine {};
  const Rows own = laplacian();
  const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, Cpu{});
  mpi::DistributedSolver solver(matrix, Cg{});
  const std::vector<double> b(own.rows, 1);
  std::vector<double> x(own.rows);
  EXPECT_THROW(solver.solve(b, x, {.on_progress = [](std::int64_t, double) { throw Mine{}; }}),
               Mine);
}

TEST(Failure, OneRankRunsOutOfDeviceMemoryAtAnyPoint) {
  TAMIS_NEEDS_GPU();
  const Rows own = laplacian();
  const auto make = [&](CountingAllocator& allocator) {
    const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, Gpu{.allocator = &allocator});
    const mpi::DistributedSolver solver(matrix, Cg{});
  };
  CountingAllocator counted;
  make(counted);
  auto calls = static_cast<int>(counted.calls);
  MPI_Bcast(&calls, 1, MPI_INT, ranks() - 1, MPI_COMM_WORLD);
  for (int call = calls - 1; call >= 0; call -= 7) {
    CountingAllocator failing;
    if (is_last_rank()) failing.failing_call = call;
    expect_on_all<OutOfMemoryError>(by_last(""), [&] { make(failing); });
    EXPECT_EQ(failing.live_bytes, 0U);
  }
}

}  // namespace
}  // namespace tamis::test
