// The parts of the benchmark. Each adds its benchmarks, which fail if a result is wrong.
#pragma once

#include "bench/harness/timing/timer.hpp"
#include "bench/suites/cases.hpp"
#include "bench/suites/program.hpp"

namespace tamis::bench {

void add_cpu_solvers(const Case& matrix);
void add_gpu_solvers(const Case& matrix);
void add_gpu_ilu(const Case& matrix);
void add_gpu_vectors();

/// Throws Error unless two solvers left nearly the same residual after as many iterations.
void require_same_residual(const std::string& who, double theirs, double ours);

}  // namespace tamis::bench
