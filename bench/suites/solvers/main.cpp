// Times the solvers beside cuSPARSE with cuBLAS and beside Eigen, and the vector operations.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/suites/solvers/sections.hpp"
#include "tamis/cusparse.hpp"
#include "tamis/device.hpp"

namespace tamis::bench {

void require_same_residual(const std::string& who, double theirs, double ours) {
  if (!(std::abs(theirs - ours) <= 0.25 * ours)) {
    throw Error(fmt::format("{} left a residual of {}, but Tamis left {}", who, theirs, ours));
  }
}

namespace {

void run(Arguments arguments) {
  const std::string section = arguments.empty() ? "" : arguments.front();
  if (section != "cpu" && section != "gpu" && section != "ilu" && section != "vectors") {
    throw ArgumentError(
        "Usage: bench_solvers vectors, or gpu|cpu|ilu [POSITIVE_DEFINITE_MATRIX...]");
  }
  arguments.erase(arguments.begin());
  if (arguments.empty())
    arguments = {"gen:stencil7:28", "gen:stencil7:200", "gen:stencil7:200:spd"};
  const auto matrices = make_cases(arguments, GeneratedValues::natural);
  if (section == "cpu") {
    std::ranges::for_each(matrices, add_cpu_solvers);
  } else if (const auto why = why_no_gpu()) {
    throw NoDeviceError("there is no GPU: " + *why);
  }
#if TAMIS_HAS_CUDA
  if (section != "cpu") {
    benchmark::AddCustomContext("gpu", device_info().name + ", cuSPARSE " + cusparse_version());
  }
  if (section == "gpu") std::ranges::for_each(matrices, add_gpu_solvers);
  if (section == "ilu") std::ranges::for_each(matrices, add_gpu_ilu);
  if (section == "vectors") add_gpu_vectors();
#endif
  run_benchmarks();
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) { return tamis::bench::run_program(argc, argv, tamis::bench::run); }
