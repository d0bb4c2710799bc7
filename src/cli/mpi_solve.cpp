#include <omp.h>
#include <sys/resource.h>

#include <thread>
#include <utility>

#include "src/cli/choices.hpp"
#include "src/cli/output.hpp"
#include "src/cli/solve_problem.hpp"
#include "src/cli/solve_report.hpp"
#include "src/mpi/communicator.hpp"
#include "src/mpi/load.hpp"
#include "src/runtime/arguments.hpp"
#include "tamis/mpi.hpp"

namespace tamis::cli {
namespace {

using mpi::all_or_none;
using mpi::detail::Communicator;
using mpi::detail::open_on_all_ranks;
using SharedFile = std::optional<detail::InputFile>;

/// The node's cores are shared among its ranks, unless the launcher gave each fewer.
int default_threads(const Communicator& world) {
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(cores / Communicator::of_node(world).size(), 1, omp_get_max_threads());
}

/// Ranks work in step, so all use a GPU or none does.
std::optional<std::string> why_ranks_use_cpus(const Communicator& world, const Hardware& hardware) {
  if (hardware.device == "cpu") return "as asked";
  try {
    mpi::select_gpu(world);
    return std::nullopt;
  } catch (const NoDeviceError& error) {
    if (hardware.device == "gpu") throw;
    return error.what();
  }
}

MatrixTraits combined(const Communicator& world, MatrixTraits own) {
  MPI_Allreduce(MPI_IN_PLACE, &own.asymmetry, 1, MPI_UINT64_T, MPI_SUM, world);
  MPI_Allreduce(MPI_IN_PLACE, &own.nonpositive_diagonals, 1, MPI_UINT64_T, MPI_SUM, world);
  MPI_Allreduce(MPI_IN_PLACE, &own.first_zero_on_diagonal, 1, MPI_INT64_T, MPI_MIN, world);
  return own;
}

template <Scalar T>
void write_solution(const Communicator& world, const std::vector<T>& own, std::int64_t total,
                    const std::string& path) {
  const std::vector<std::int64_t> counts = world.gather(std::ssize(own));
  std::vector<T> whole;
  all_or_none(world, [&] { whole.resize(world.rank() == 0 ? total : 0); });
  MPI_Datatype type = mpi::detail::datatype<T>();
  if (world.rank() == 0) {
    T* next = std::ranges::copy(own, whole.data()).out;
    for (int rank = 1; rank < world.size(); next += counts[rank++]) {
      MPI_Recv(next, static_cast<int>(counts[rank]), type, rank, 0, world, MPI_STATUS_IGNORE);
    }
  } else {
    MPI_Send(own.data(), static_cast<int>(own.size()), type, 0, 0, world);
  }
  all_or_none(world, [&] {
    if (world.rank() == 0) write_matrix_market_vector(path, whole);
  });
}

/// Those of the rank that has most.
std::vector<Figure> figures_of(const Communicator& world, mpi::Traffic traffic,
                               std::int64_t reductions, std::int64_t iterations) {
  const auto most = [&](std::int64_t own) {
    return static_cast<double>(std::ranges::max(world.gather(own)));
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double peak = 1024 * most(usage.ru_maxrss);
  const double halo = most(traffic.halo_bytes / std::max<std::int64_t>(traffic.products, 1));
  const double each =
      static_cast<double>(reductions) / static_cast<double>(std::max<std::int64_t>(iterations, 1));
  return {
      {"Ranks", std::to_string(world.size()), "ranks", static_cast<double>(world.size())},
      {"Halo", bench::data_size(halo) + " a product, from the busiest rank", "halo_bytes", halo},
      {"Reductions", bench::rounded(each) + " an iteration", "reductions_per_iteration", each},
      {"Peak memory", bench::data_size(peak) + ", of the largest rank", "peak_bytes", peak}};
}

template <Scalar T>
Csr<T, std::int64_t> load_own_rows(const Communicator& world, const bench::Case& matrix,
                                   const SharedFile& file) {
  if (file) return mpi::detail::read_own_rows<T>(world, *file);
  return mpi::generate<T>(world, std::get<GeneratorSpec>(matrix.source));
}

template <Scalar T, class Where>
void solve_on(const Communicator& world, Where where, const Csr<T, std::int64_t>& own,
              RightHandSide rhs, const SolveArguments& arguments, SolveReport& report) {
  const mpi::DistributedMatrix matrix(world, own, where);
  const mpi::Share rows = matrix.rows();
  std::unique_ptr<Operands<T, Where>> operands;
  all_or_none(world, [&] {
    detail::require_square(rows.total, own.cols);
    operands = std::make_unique<Operands<T, Where>>(make_b(rhs, own, rows.first), where);
    rhs.values.reset();
  });

  std::vector<T> x;
  std::int64_t last_reductions = 0;
  std::int64_t kept_reductions = 0;
  const auto blocks = [&] { return mpi::block_jacobi(world, own, arguments.block_rows, where); };
  const auto solve = [&](Method method, const std::string& preconditioner, SolveOptions options) {
    if (world.rank() != 0) options.on_progress = {};
    mpi::DistributedSolver solver(matrix, method,
                                  preconditioner_named<T, Where>(preconditioner, blocks));
    const std::int64_t before = matrix.traffic().reductions;
    operands->clear_x();
    SolveResult result = solver.solve(operands->b, operands->x, options);
    last_reductions = matrix.traffic().reductions - before;
    return result;
  };
  const auto keep = [&] {
    all_or_none(world, [&] { x = operands->host_x(); });
    kept_reductions = last_reductions;
  };
  report.attempt =
      try_methods({solve, keep}, combined(world, traits_of(own, rows.first)), arguments);
  if (!arguments.output.empty()) write_solution(world, x, rows.total, arguments.output);
  report.figures =
      figures_of(world, matrix.traffic(), kept_reductions, report.attempt.result.iterations);
}

}  // namespace

void solve_on_ranks(const SolveArguments& arguments) {
  const Communicator world(MPI_COMM_WORLD);
  const bench::Case matrix = matrix_argument(arguments.matrix);
  const int threads = default_threads(world);
  omp_set_num_threads(arguments.hardware.threads > 0 ? arguments.hardware.threads : threads);
  const auto why = why_ranks_use_cpus(world, arguments.hardware);

  all_or_none(world, [&] {
    if (world.rank() == 0) prepare_output(arguments.output, {arguments.matrix, arguments.rhs});
  });
  SharedFile matrix_file;
  SharedFile rhs_file;
  if (!is_generator_spec(arguments.matrix))
    matrix_file = open_on_all_ranks(world, arguments.matrix);
  if (!arguments.rhs.empty()) rhs_file = open_on_all_ranks(world, arguments.rhs);
  RightHandSide rhs;
  bool complex = false;
  all_or_none(world, [&] {
    const auto open = matrix_file ? bench::OpenMatrix(*matrix_file) : bench::OpenMatrix(matrix);
    rhs = find_rhs(std::exchange(rhs_file, {}), open);
    complex = open.is_complex() || rhs.is_complex();
  });
  complex = std::ranges::max(world.gather(complex)) != 0;
  SolveReport report{{}, rhs.source, why};
  const auto solve_as = [&]<Scalar T>(T) {
    const auto own = load_own_rows<T>(world, matrix, std::exchange(matrix_file, {}));
    why ? solve_on<T>(world, Cpu{}, own, std::move(rhs), arguments, report)
        : solve_on<T>(world, Gpu{}, own, std::move(rhs), arguments, report);
  };
  complex ? solve_as(std::complex<double>{}) : solve_as(0.0);
  all_or_none(world, [&] {
    if (world.rank() == 0) report.print(arguments.json);
    report.require_convergence();
  });
}

}  // namespace tamis::cli
