// What the passes of a cycle tell one another and the host.
#pragma once

#include <cstdint>
#include <functional>

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

/// The most iterations that run between two looks by the host.
inline constexpr int max_batch = 8;

/// Why a cycle of iterations stopped. From then on its passes do nothing.
enum class Halt : std::int64_t {
  running,
  reached_aim,
  cycle_over,
  breakdown,
  singular,  ///< a breakdown that a near-null vector of the matrix explains
  indefinite,
  non_finite
};

/// Residuals are the method's own estimates, and start near 1.
struct CycleState {
  Halt halt;
  std::int64_t iterations;
  std::int64_t max_iterations;
  double aim;
  double residual;
  double least_residual;
  double kept_residual;  ///< of the iterate that was last set aside, or else of the first
  std::int64_t times_kept;

  TAMIS_HOST_DEVICE bool running() const { return halt == Halt::running; }

  /// Whether to set the present iterate aside, given the residual of the next. That happens only
  /// when neither the next nor the one last kept is within twice the least residual: never while
  /// the residual falls, and at most once each time that the least one halves.
  TAMIS_HOST_DEVICE bool decide_to_keep(double next_residual) {
    if (next_residual <= 2 * least_residual || kept_residual <= 2 * least_residual) return false;
    kept_residual = residual;
    ++times_kept;
    return true;
  }

  /// Returns whether the cycle goes on.
  TAMIS_HOST_DEVICE bool count_iteration(double new_residual, double* recent) {
    const std::int64_t done = iterations;
    const bool last = done + 1 == max_iterations;
    const bool reached = new_residual <= aim;
    if (new_residual < least_residual) least_residual = new_residual;
    residual = recent[done % max_batch] = new_residual;
    iterations = done + 1;
    if (reached || last) halt = reached ? Halt::reached_aim : Halt::cycle_over;
    return !reached && !last;
  }
};

struct Progress : CycleState {
  double recent[max_batch];  ///< the residual after iteration i + 1 is at i % max_batch

  TAMIS_HOST_DEVICE bool count_iteration(double new_residual) {
    return CycleState::count_iteration(new_residual, recent);
  }
};

/// What a persistent kernel tells the host of one launch.
struct PersistentReport : CycleState {
  static constexpr int most_steps = 500;
  double recent[most_steps];  ///< as in `Progress`
};

/// Takes up to that many steps in one launch, and waits for them.
using PersistentSteps = std::function<const PersistentReport&(std::int64_t steps)>;

}  // namespace tamis::detail
