#include <fmt/format.h>
#include <omp.h>
#include <sys/resource.h>

#include <csignal>
#include <numeric>
#include <thread>
#include <utility>

#include "kernels/backend/array.hpp"
#include "src/cli/choices.hpp"
#include "src/cli/output.hpp"
#include "src/cli/solve_columns.hpp"
#include "src/cli/solve_problem.hpp"
#include "src/cli/solve_report.hpp"
#include "src/dynamic/named_preconditioners.hpp"
#include "src/dynamic/strategy.hpp"
#include "src/mpi/communicator.hpp"
#include "src/mpi/load.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/stopwatch.hpp"
#include "src/runtime/text.hpp"
#include "tamis/mpi.hpp"

namespace tamis::cli {
namespace {

using mpi::all_or_none;
using mpi::detail::Communicator;
using mpi::detail::open_on_all_ranks;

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

template <class T>
T sum_over(const Communicator& world, const T& own) {
  const std::vector<T> all = world.gather_each(own);
  return std::accumulate(all.begin() + 1, all.end(), all.front());
}

/// Not by MPI_Gatherv, whose offsets have 32 bits.
template <Scalar T>
void write_solution(const Communicator& world, const MultiVector<T>& own, std::int64_t total,
                    const std::string& path) {
  const std::vector<std::int64_t> counts = world.gather(own.length);
  MultiVector<T> whole{total, own.vectors};
  all_or_none(world, [&] {
    whole.elements = detail::host_array<T>(world.rank() == 0 ? total * own.vectors : 0);
  });
  MPI_Datatype type = mpi::detail::datatype<T>();
  for (std::int64_t v = 0; v < own.vectors; ++v) {
    if (world.rank() != 0) {
      MPI_Send(own.column(v).data(), static_cast<int>(own.length), type, 0, 0, world);
      continue;
    }
    T* next = std::ranges::copy(own.column(v), whole.column(v).data()).out;
    for (int rank = 1; rank < world.size(); next += counts[rank++]) {
      MPI_Recv(next, static_cast<int>(counts[rank]), type, rank, 0, world, MPI_STATUS_IGNORE);
    }
  }
  all_or_none(world, [&] {
    if (world.rank() == 0) write_vectors(path, whole);
  });
}

/// Those of the rank that has most.
std::vector<Figure> figures_of(const Communicator& world, mpi::Traffic traffic,
                               std::int64_t iterations) {
  const auto most = [&](std::int64_t own) {
    return static_cast<double>(std::ranges::max(world.gather(own)));
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double peak = 1024 * most(usage.ru_maxrss);
  const double halo = most(traffic.halo_bytes / std::max<std::int64_t>(traffic.products, 1));
  const double each = static_cast<double>(traffic.reductions) /
                      static_cast<double>(std::max<std::int64_t>(iterations, 1));
  return {{"Ranks", std::to_string(world.size()), "ranks", static_cast<double>(world.size())},
          {"Halo", text::data_size(halo) + " a product, from the busiest rank", "halo_bytes", halo},
          {"Reductions", text::rounded(each) + " an iteration", "reductions_per_iteration", each},
          {"Peak memory", text::data_size(peak) + ", of the largest rank", "peak_bytes", peak}};
}

template <Scalar T>
Csr<T, std::int64_t> load_own_rows(const Communicator& world, const dynamic::MatrixSource& matrix,
                                   const OptionalFile& file, std::int64_t node_rows) {
  if (file) return mpi::detail::read_own_rows<T>(world, *file, node_rows);
  return dynamic::with_values_as<T>(mpi::detail::generate_own_rows<RealOf<T>>(
      world, std::get<GeneratorSpec>(matrix.source), node_rows));
}

std::int64_t rows_of_a_node(const MultiVector<double>& coordinates, std::int64_t rows) {
  if (coordinates.length == 0) return 1;
  if (rows > 0 && rows % coordinates.length == 0) return rows / coordinates.length;
  throw ArgumentError(
      fmt::format("there are coordinates for {} nodes, which can't share {} rows evenly",
                  coordinates.length, rows));
}

MultiVectorView<const double, Cpu> share_of(const MultiVector<double>& coordinates,
                                            mpi::Share rows) {
  if (coordinates.length == 0) return {};
  const std::int64_t node_rows = rows_of_a_node(coordinates, rows.total);
  return {std::span(coordinates.elements).subspan(rows.first / node_rows), rows.count / node_rows,
          coordinates.vectors, Order::column_major, coordinates.length};
}

template <Scalar T, class Where>
void solve_on(const Communicator& world, Where where, const Csr<T, std::int64_t>& own,
              GivenVectors given, const MultiVector<double>& coordinates,
              const SolveArguments& arguments, SolveReport& report) {
  const detail::Stopwatch setup;
  const mpi::DistributedMatrix matrix(world, own, where);
  const mpi::Share rows = matrix.rows();
  SolveChoices choices = arguments.settings.choices;
  choices.coordinates = share_of(coordinates, rows);
  detail::MatrixTraits traits{};
  all_or_none(world, [&] { traits = detail::traits_of(own.view(), rows.first, Cpu{}); });
  dynamic::Strategy strategy({sum_over(world, traits), ComplexScalar<T>, rows.total, rows.total,
                              sum_over(world, own.nnz()), detail::is_gpu<Where>},
                             choices);
  const dynamic::NamedPreconditioners<T, Where> preconditioners(
      strategy.attempts(), [&](const dynamic::Attempt& attempt) {
        if (attempt.preconditioner == "block-jacobi") {
          return mpi::block_jacobi(world, own,
                                   choices.block_rows.value_or(dynamic::default_block_rows), where);
        }
        return mpi::on_own_block(world, own, where, [&](CsrView<T, std::int64_t> block) {
          return dynamic::make_from_entries(attempt, block, choices, where);
        });
      });
  const double setup_seconds = setup.seconds();

  Problem<T> problem(std::move(given), own, rows.first, rows.count,
                     [&](bool holds) { return std::ranges::min(world.gather(holds)) != 0; });
  report.rhs = problem.source_of_b;

  std::optional<mpi::DistributedSolver<T, Where>> solver;
  const auto prepare = [&](const dynamic::Attempt& attempt) {
    solver.reset();
    solver.emplace(matrix, strategy.method_of(attempt), preconditioners.of(attempt));
  };
  const auto on_any = [&](bool holds) { return std::ranges::max(world.gather(holds)) != 0; };
  const auto solve_column = [&](std::int64_t v, const SolveOptions& options) {
    AutomaticResult result;
    detail::with_vectors_on(
        where, std::as_const(problem.b).column(v), problem.x.column(v), [&](auto b, auto x) {
          result = strategy.run(
              {prepare,
               [&](const SolveOptions& own_options) { return solver->solve(b, x, own_options); },
               on_any},
              options);
        });
    return result;
  };
  // Open MPI turns Ctrl-C into SIGTERM, and then kills the ranks. SIGUSR1 comes with no deadline.
  cancel_solve_on(SIGTERM);
  cancel_solve_on(SIGUSR1);
  report.columns =
      solve_columns(problem.b.vectors, arguments.settings.options, world.rank() == 0, solve_column);
  report.columns.front().setup_seconds += setup_seconds;
  if (!arguments.output.empty()) write_solution(world, problem.x, rows.total, arguments.output);
  report.figures = figures_of(world, matrix.traffic(), report.summary().iterations);
}

}  // namespace

void solve_on_ranks(const SolveArguments& arguments) {
  const Communicator world(MPI_COMM_WORLD);
  const dynamic::MatrixSource matrix = matrix_argument(arguments.matrix);
  const int threads = default_threads(world);
  omp_set_num_threads(arguments.hardware.threads > 0 ? arguments.hardware.threads : threads);
  const auto why = why_ranks_use_cpus(world, arguments.hardware);

  all_or_none(world, [&] {
    if (world.rank() == 0)
      prepare_output(arguments.output, {arguments.matrix, arguments.rhs, arguments.coordinates});
  });
  const auto open_if = [&](bool wanted, const std::string& name) {
    return wanted ? open_on_all_ranks(world, name) : OptionalFile{};
  };
  OptionalFile matrix_file = open_if(!is_generator_spec(arguments.matrix), arguments.matrix);
  OptionalFile rhs = open_if(!arguments.rhs.empty(), arguments.rhs);
  OptionalFile first_guess = open_if(!arguments.first_guess.empty(), arguments.first_guess);
  OptionalFile coordinates_file = open_if(!arguments.coordinates.empty(), arguments.coordinates);
  GivenVectors given;
  MultiVector<double> coordinates;
  std::int64_t node_rows = 1;
  bool complex = false;
  all_or_none(world, [&] {
    const auto open = matrix_file ? dynamic::OpenMatrix(*matrix_file) : dynamic::OpenMatrix(matrix);
    if (arguments.settings.choices.method == "lsmr")
      throw ArgumentError("least squares can't be shared among ranks; use tamis solve");
    detail::require_square(open.rows(), open.cols());
    given = read_given_vectors(std::exchange(rhs, {}), std::exchange(first_guess, {}), open);
    coordinates = read_coordinates(std::exchange(coordinates_file, {}));
    node_rows = rows_of_a_node(coordinates, open.rows());
    complex = open.is_complex() || given.is_complex();
  });
  complex = std::ranges::max(world.gather(complex)) != 0;
  SolveReport report{why};
  const auto solve_as = [&]<Scalar T>(T) {
    const auto own = load_own_rows<T>(world, matrix, std::exchange(matrix_file, {}), node_rows);
    why ? solve_on<T>(world, Cpu{}, own, std::move(given), coordinates, arguments, report)
        : solve_on<T>(world, Gpu{}, own, std::move(given), coordinates, arguments, report);
  };
  complex ? solve_as(std::complex<double>{}) : solve_as(0.0);
  all_or_none(world, [&] {
    if (world.rank() == 0) report.print(arguments.json);
    report.require_convergence();
  });
}

}  // namespace tamis::cli
