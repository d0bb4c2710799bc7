// The parts of the benchmark. Each prints a table, and throws Error if a result is wrong.
#pragma once

#include <string>
#include <vector>

#include "bench/harness/timing/timer.hpp"
#include "tamis/csr.hpp"

namespace tamis::bench {

struct Named {
  std::string name;
  Csr<double> matrix;
};

void time_gpu_solvers(const std::vector<Named>& matrices);
void time_gpu_vectors();
void time_cpu(const std::vector<Named>& matrices);

/// The median of some whole calls by the host's clock, after one that warms up.
double median_wall_us(const Work& work, int calls);

/// Throws Error unless two solvers left nearly the same residual after as many iterations.
void require_same_residual(const std::string& who, double theirs, double ours);

}  // namespace tamis::bench
