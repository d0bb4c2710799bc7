// The CPU time of read_matrix_market against Eigen's loadMarket, and its peak memory.
//
//   OMP_NUM_THREADS=1 bench_reader [FILE.mtx or gen:SPEC ...]
//
// Eigen reads only plain, real coordinate files. It ignores symmetry, so its time includes
// mirroring the lower triangle. Each read has a process of its own, so that its peak is its own.
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <Eigen/SparseCore>
#include <algorithm>
#include <ctime>
#include <sstream>
#include <unsupported/Eigen/SparseExtra>

#include "bench/harness/child.hpp"
#include "bench/suites/program.hpp"
#include "src/runtime/stopwatch.hpp"
#include "tamis/formats.hpp"
#include "tamis/generators.hpp"
#include "tamis/matrix_market.hpp"

namespace tamis::bench {
namespace {

namespace fs = std::filesystem;

struct Cost {
  double cpu_us, wall_us, peak_over_result;
};

/// `job` returns the bytes of what it made.
Cost median_cost(int runs, const std::function<double()>& job) {
  const auto child = [&](const LineSink& send) {
    const detail::Stopwatch watch;
    const double bytes = job();
    const double wall = 1e6 * watch.seconds();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    send(fmt::format("{} {} {}\n", 1e6 * std::clock() / CLOCKS_PER_SEC, wall,
                     usage.ru_maxrss * 1024.0 / bytes));
  };
  std::vector<Cost> costs(runs);
  for (Cost& cost : costs) {
    const std::string failure = run_in_child(child, [&](std::string_view line) {
      std::istringstream(std::string(line)) >> cost.cpu_us >> cost.wall_us >> cost.peak_over_result;
    });
    if (!failure.empty()) throw Error(failure);
  }
  std::ranges::sort(costs, {}, &Cost::cpu_us);
  return costs[runs / 2];
}

double compare(const fs::path& file, State& state) {
  const Cost ours =
      median_cost(5, [&] { return csr_footprint(read_matrix_market<double>(file).view()).bytes; });
  const bool symmetric =
      read_matrix_market_header(file).symmetry == MatrixMarketHeader::Symmetry::symmetric;
  const Cost theirs = median_cost(5, [&] {
    Eigen::SparseMatrix<double, Eigen::RowMajor> matrix, expanded;
    if (!Eigen::loadMarket(matrix, file)) throw Error("Eigen can't read it");
    if (symmetric) expanded = matrix.selfadjointView<Eigen::Lower>();
    return 1;
  });
  state.counters = {{"file_MB", 1e-6 * fs::file_size(file)},
                    {"wall_ms", 1e-3 * ours.wall_us},
                    {"eigen_ms", 1e-3 * theirs.cpu_us},
                    {"speed_up", theirs.cpu_us / ours.cpu_us},
                    {"peak_over_csr", ours.peak_over_result}};
  return ours.cpu_us;
}

void run(Arguments matrices) {
  if (matrices.empty()) matrices = {"gen:mesh:64:distinct", "gen:stencil7:84", "gen:rmat:18"};
  const fs::path scratch = fs::temp_directory_path() / fmt::format("bench_reader_{}.mtx", getpid());
  const std::unique_ptr<const char, int (*)(const char*)> removal(scratch.c_str(), std::remove);
  for (const std::string& matrix : matrices) {
    add_benchmark(matrix, [&](State& state) {
      if (!is_generator_spec(matrix)) return compare(matrix, state);
      median_cost(1, [&] { return write_matrix_market(scratch, generate<double>(matrix)), 1; });
      return compare(scratch, state);
    })->Unit(benchmark::kMillisecond);
  }
  run_benchmarks();
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) { return tamis::bench::run_program(argc, argv, tamis::bench::run); }
