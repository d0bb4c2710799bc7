// Decides, between cycles, whether a solve is over and why.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/solvers/progress.hpp"
#include "tamis/solvers.hpp"

namespace tamis::detail {

/// How a cycle went, by the method's own account.
struct Cycle {
  passes::Halt halt;
  std::int64_t iterations;
  double highest_residual;
};

/// All residuals are relative to |b|.
class Judge {
 public:
  /// `epsilon` is that of the values. Throws ArgumentError for options out of range.
  Judge(const SolveOptions& options, double epsilon, std::int64_t rows);

  /// `residual` is the true one, of the first guess or after a cycle.
  std::optional<SolveStatus> judge_guess(double residual);
  std::optional<SolveStatus> judge_cycle(const Cycle& cycle, double residual);

  /// Whether the true residual must take the place of the cycle's last estimate.
  bool voids_estimate(const Cycle& cycle) const;

  /// Where the next cycle's own estimate should stop it.
  double aim() const;
  std::int64_t iterations_left() const { return iterations_left_; }

 private:
  double epsilon_;
  double tolerance_;
  std::int64_t iterations_left_;
  StoppingRule rule_;
  double residual_ = 0;
  double best_ = 0;
  int futile_cycles_ = 0;
  bool estimate_has_misled_ = false;
};

}  // namespace tamis::detail
