// Solves -u'' = 1 on (0, 1), with each rank building its own rows. Start it with mpirun.
#include <iostream>
#include <tamis/mpi.hpp>
#include <tamis/multigrid.hpp>

namespace {

void solve(int rank, int ranks) {
  constexpr std::int64_t size = 999;
  const std::int64_t first = size * rank / ranks;
  const std::int64_t end = size * (rank + 1) / ranks;
  tamis::Csr<double, std::int64_t> own{.rows = end - first, .cols = size};
  for (std::int64_t row = first; row < end; ++row) {
    for (const std::int64_t column : {row - 1, row, row + 1}) {
      if (column < 0 || column == size) continue;
      own.columns.push_back(column);
      own.values.push_back(column == row ? 2 : -1);
    }
    own.row_offsets.push_back(own.nnz());
  }

  const tamis::mpi::DistributedMatrix a(MPI_COMM_WORLD, own, tamis::Cpu{.threads = 1});
  tamis::mpi::DistributedSolver solver(a, tamis::Cg{});
  const std::vector<double> b(own.rows, 1e-6);
  std::vector<double> u(own.rows);
  const tamis::SolveResult result = solver.solve(b, u);

  // The same in far fewer iterations, with multigrid on each rank's own block.
  const auto make = [](auto block) { return tamis::multigrid(block, tamis::Cpu{.threads = 1}); };
  const auto m = tamis::mpi::on_own_block(MPI_COMM_WORLD, own, tamis::Cpu{}, make);
  tamis::mpi::DistributedSolver with_multigrid(a, tamis::Cg{}, m);
  std::vector<double> v(own.rows);
  if (with_multigrid.solve(b, v).iterations > result.iterations)
    std::cout << "multigrid didn't help\n";

  if (first <= size / 2 && size / 2 < end) {
    std::cout << to_string(result.status) << ": u(0.5) = " << u[size / 2 - first] << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  solve(rank, ranks);
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
