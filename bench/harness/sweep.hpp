// The work of a run: what is asked for, less what an earlier sitting recorded.
#pragma once

#include <span>
#include <vector>

#include "bench/harness/records/runs.hpp"
#include "bench/suites/cases.hpp"
#include "src/peers/kernels.hpp"

namespace tamis::bench {

struct Sweep {
  struct Task {
    Case matrix;
    Result result;
    std::vector<KernelName> kernels_left;
  };

  Machine machine;
  std::string precision;
  std::vector<Task> tasks{};

  /// Every kernel on every matrix.
  void plan(std::span<const Case> cases, std::span<const KernelName> kernels);

  /// Moves what `records` hold from the work left to the results. With `retry`, a failure or a time
  /// in doubt stays to be done, and its record is erased. Throws ArgumentError if they are of
  /// another machine, build or settings.
  void resume(std::vector<Record>& records, bool retry);
};

}  // namespace tamis::bench
