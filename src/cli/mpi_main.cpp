// `tamis-mpi`. All ranks parse the same words, and only the first speaks.
#include <iostream>
#include <sstream>

#include "src/cli/console.hpp"
#include "src/cli/grammar.hpp"
#include "tamis/mpi.hpp"

namespace tamis::cli {
namespace {

int run(int argc, char** argv, bool speaks) {
  try {
    CLI::App app("Sparse solvers on MPI ranks; start it with mpirun", "tamis-mpi");
    app.set_version_flag("--version", "tamis " TAMIS_VERSION);
    SolveArguments arguments;
    add_solve(app, arguments, solve_on_ranks);
    std::ostringstream unheard;
    return parse_and_run(app, argc, argv, speaks ? std::cout : unheard,
                         speaks ? std::cerr : unheard);
  } catch (const UsageError& error) {
    if (speaks) print_error(error);
    return wrong_usage;
  } catch (const std::exception& error) {
    const bool in_step = dynamic_cast<const mpi::OnAllRanks*>(&error) != nullptr;
    if (speaks || !in_step) print_error(error);
    if (!in_step) MPI_Abort(MPI_COMM_WORLD, failure);
    return failure;
  }
}

}  // namespace
}  // namespace tamis::cli

int main(int argc, char** argv) {
  tamis::cli::reserve_standard_descriptors();
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int status = tamis::cli::run(argc, argv, rank == 0);
  MPI_Finalize();
  return status;
}
