// Times read_matrix_market against Eigen's loadMarket, and measures its peak memory.
//
//   OMP_NUM_THREADS=1 bench_reader [FILE.mtx or gen:SPEC ...]
//
// Eigen reads only plain, real coordinate files. It ignores symmetry, so its time includes
// mirroring the lower triangle. Each read has a process of its own, so that its peak is its own.
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <Eigen/SparseCore>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>
#include <unsupported/Eigen/SparseExtra>
#include <vector>

#include "tamis/formats.hpp"
#include "tamis/generators.hpp"
#include "tamis/matrix_market.hpp"

namespace {

namespace fs = std::filesystem;

struct Cost {
  double wall_seconds = 0;
  double cpu_seconds = 0;
  double peak_bytes = 0;
  double result_bytes = 0;
};

/// Returns the bytes of what it made.
using Job = std::function<double()>;

double seconds(timeval time) { return time.tv_sec + time.tv_usec * 1e-6; }

Cost run_in_child(const Job& job) {
  static void* const shared =
      mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw tamis::Error("can't share memory with a child process");
  double& result_bytes = *static_cast<double*>(shared);

  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    try {
      result_bytes = job();
      std::_Exit(0);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      std::_Exit(1);
    }
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
    throw tamis::Error("a measurement failed");
  }
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * 1024.0,
          result_bytes};
}

Cost median_cost(const Job& job) {
  std::vector<Cost> costs(5);
  for (Cost& cost : costs) cost = run_in_child(job);
  std::ranges::sort(costs, {}, &Cost::cpu_seconds);
  return costs[costs.size() / 2];
}

void compare(const std::string& name, const fs::path& file) {
  const Cost ours = median_cost(
      [&] { return tamis::csr_footprint(tamis::read_matrix_market<double>(file).view()).bytes; });
  const bool symmetric = tamis::read_matrix_market_header(file).symmetry ==
                         tamis::MatrixMarketHeader::Symmetry::symmetric;
  const Cost theirs = median_cost([&] {
    Eigen::SparseMatrix<double, Eigen::RowMajor> matrix, expanded;
    if (!Eigen::loadMarket(matrix, file)) throw tamis::Error("Eigen can't read " + name);
    if (symmetric) expanded = matrix.selfadjointView<Eigen::Lower>();
    return 0;
  });
  fmt::print("{:<28} {:>8.0f} {:>8.3f} {:>8.3f} {:>12.3f} {:>8.1f}x {:>9.2f}x\n", name,
             fs::file_size(file) * 1e-6, ours.wall_seconds, ours.cpu_seconds, theirs.cpu_seconds,
             theirs.cpu_seconds / ours.cpu_seconds, ours.peak_bytes / ours.result_bytes);
}

class ScratchFile {
 public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(path_.c_str()); }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_ = fs::temp_directory_path() / fmt::format("bench_reader_{}.mtx", getpid());
};

void compare_generated(const std::string& spec) {
  const ScratchFile file;
  run_in_child([&] {
    tamis::write_matrix_market(file.path(), tamis::generate<double>(spec));
    return 0;
  });
  compare(spec, file.path());
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> matrices(argv + 1, argv + argc);
  if (matrices.empty()) matrices = {"gen:mesh:64:distinct", "gen:stencil7:84", "gen:rmat:18"};
  fmt::print("{:<28} {:>8} {:>8} {:>8} {:>12} {:>9} {:>10}\n", "matrix", "file MB", "wall s",
             "CPU s", "Eigen CPU s", "speed-up", "peak / CSR");
  for (const std::string& matrix : matrices) {
    if (tamis::is_generator_spec(matrix)) {
      compare_generated(matrix);
    } else {
      compare(matrix, matrix);
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
