// Decides, between cycles, which x is better, whether a solve is over, and why.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "kernels/solvers/norms.hpp"
#include "kernels/solvers/progress.hpp"
#include "tamis/solvers.hpp"

namespace tamis::detail {

/// `factor` times each norm, divided by that of b.
Norms relative(Norms of, Norms b, double factor = 1);

/// What was measured of one x, relative to b.
struct Accuracy {
  Norms residual;
  Norms rounding{};  ///< of A x; 0 where it is known to be too small to matter
};

/// How a cycle went, by the method's own account. One that was cancelled is still `running`.
struct Cycle {
  Halt halt;
  std::int64_t iterations;
  double highest_residual;
};

class StoppingCriterion {
 public:
  /// `epsilon` is that of the values. Throws ArgumentError for options out of range.
  StoppingCriterion(const SolveOptions& options, double epsilon, std::int64_t rows);

  /// Comes first, for the absolute tolerance.
  void set_norm_of_b(double norm) { absolute_ = norm > 0 ? absolute_ / norm : 0; }

  /// Whether rounding of up to `bound` could change a verdict, and so must be measured.
  bool needs_rounding(Norms residual, Norms bound) const;

  std::optional<SolveStatus> judge_guess(const Accuracy& guess);
  std::optional<SolveStatus> judge_cycle(const Cycle& cycle, const Accuracy& now);

  /// Whether the solve can end with this x.
  bool accepts(const Cycle& cycle, const Accuracy& x) const;
  /// Whether x is better than any that was judged so far.
  bool is_best(const Accuracy& x) const;
  bool is_better(const Accuracy& x, const Accuracy& than) const;
  const Accuracy& best() const { return best_; }
  Obstacle obstacle() const;

  /// Whether huge rows are solved, and hide others that aren't. The next cycle then works on those
  /// others alone.
  bool hides_rows() const;
  /// In the scaled norm.
  double negligible() const;
  /// By what factor the next cycle's own estimate should fall.
  double reduction() const;
  std::int64_t iterations_left() const { return iterations_left_; }
  double tolerance() const { return tolerance_; }
  /// The residual at which either tolerance is met.
  double goal() const { return std::max(tolerance_, absolute_); }
  /// The least tolerance that x meets.
  double error(const Accuracy& x) const;

 private:
  double hidden_by(double rounding) const;
  bool is_all_rounding(const Accuracy& x) const;

  double epsilon_;
  double tolerance_;
  double absolute_;
  double slack_;  ///< how many times larger the scaled residual may be than the plain one
  std::int64_t iterations_left_;
  StoppingRule rule_;
  double guess_residual_ = 0;
  Accuracy last_{};
  Accuracy best_{};
  int futile_cycles_ = 0;
  bool estimate_has_misled_ = false;
  bool has_sought_hidden_rows_ = false;
  bool has_met_null_vector_ = false;
};

}  // namespace tamis::detail
