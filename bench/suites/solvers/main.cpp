// Times the solvers beside cuSPARSE with cuBLAS and beside Eigen, and the vector operations.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/suites/cases.hpp"
#include "bench/suites/solvers/sections.hpp"
#include "tamis/device.hpp"

namespace tamis::bench {

double median_wall_us(const Work& work, int calls) {
  work();
  std::vector<double> times(calls);
  std::ranges::generate(times, [&] { return wall_us(work); });
  return summarize(times).median_us;
}

void require_same_residual(const std::string& who, double theirs, double ours) {
  if (!(std::abs(theirs - ours) <= 0.25 * ours)) {
    throw Error(fmt::format("{} left a residual of {}, but Tamis left {}", who, theirs, ours));
  }
}

namespace {

std::vector<Named> load_all(std::vector<std::string> arguments) {
  if (arguments.empty())
    arguments = {"gen:stencil7:28", "gen:stencil7:200", "gen:stencil7:200:spd"};
  std::vector<Named> matrices;
  for (const Case& matrix : make_cases(arguments, GeneratedValues::natural)) {
    matrices.push_back(
        {matrix.source_text(), dynamic::OpenMatrix(matrix).load<double, std::int32_t>()});
  }
  return matrices;
}

int run(const std::string& section, const std::vector<std::string>& matrices) {
  if (section == "cpu") {
    time_cpu(load_all(matrices));
    return 0;
  }
  if (section != "gpu" && section != "vectors") {
    fmt::print(stderr,
               "Usage: bench_solvers gpu|cpu [POSITIVE_DEFINITE_MATRIX...]\n"
               "       bench_solvers vectors\n");
    return 2;
  }
  if (const auto why = why_no_gpu()) throw NoDeviceError("there is no GPU: " + *why);
#if TAMIS_HAS_CUDA
  section == "gpu" ? time_gpu_solvers(load_all(matrices)) : time_gpu_vectors();
#endif
  return 0;
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) try {
  return tamis::bench::run(argc > 1 ? argv[1] : "", {argv + std::min(argc, 2), argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
