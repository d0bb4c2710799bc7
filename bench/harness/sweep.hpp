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

/// Estimates how long a sweep has to go, from its pace so far and the sizes of the files.
class TimeLeft {
 public:
  void expect(const Case& matrix) { work_left_ += work_of(matrix); }

  /// A matrix that failed says nothing of the pace.
  void finish(const Case& matrix, double seconds, bool passed) {
    work_left_ -= work_of(matrix);
    if (!passed) return;
    work_done_ += work_of(matrix);
    seconds_ += seconds;
  }

  double seconds() const {
    return work_done_ > 0 ? seconds_ * work_left_ / work_done_ : unmeasured;
  }

 private:
  /// In bytes of text. Starting a process and emptying the caches cost about what 40 MB do.
  static double work_of(const Case& matrix) {
    const auto* file = std::get_if<std::filesystem::path>(&matrix.source);
    const double packing = file != nullptr && file->extension() != ".mtx" ? 4 : 1;
    return 40e6 + packing * static_cast<double>(matrix.file_bytes);
  }

  double work_left_ = 0;
  double work_done_ = 0;
  double seconds_ = 0;
};

}  // namespace tamis::bench
