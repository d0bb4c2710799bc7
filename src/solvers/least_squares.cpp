// A least-squares solve is a series of cycles too, and each ends with a check of x itself.
#include "tamis/least_squares.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/solvers/lsmr.hpp"
#include "src/runtime/current_device.hpp"
#include "src/solvers/best_iterate.hpp"
#include "src/solvers/cycles.hpp"
#include "src/solvers/plan_operator.hpp"
#include "src/solvers/stopping_criterion.hpp"

namespace tamis {
namespace {

using namespace detail;

/// What was measured of one x.
struct Fit {
  Accuracy accuracy;
  double as_solution;  ///< the least tolerance at which x solves A x = b
  double cosines;
  double scale;
  double hiding;
  bool is_confirmed = false;  ///< another cycle couldn't lower its residual

  double residual() const { return accuracy.residual.plain; }
  bool is_finite() const { return std::isfinite(as_solution + cosines); }
  /// Rounding in A x that is as large as the residual could have given it any direction.
  double as_minimum() const { return accuracy.rounding.plain < residual() ? cosines : INFINITY; }
  double error() const { return std::min(as_solution, as_minimum()); }
  bool is_all_rounding() const { return cosines * residual() <= 2 * accuracy.rounding.plain; }

  /// A few huge rows make every column long, and so every cosine small, wherever x is.
  bool is_doubtful(double tolerance) const {
    return !is_confirmed && as_minimum() <= tolerance && cosines * hiding > std::sqrt(tolerance);
  }

  /// Whether the rows where the residual lies leave a trace in a product, beside the huge ones.
  bool is_visible(double epsilon) const { return hiding * epsilon < 0.01; }

  double blur(double epsilon) const { return 4 * epsilon * residual() + accuracy.rounding.plain; }

  /// Near the minimum, the residual is too flat to tell.
  bool is_better(const Fit& than, double epsilon) const {
    const double blur = than.blur(epsilon);
    return is_finite() && (residual() + accuracy.rounding.plain < than.residual() - blur ||
                           (residual() <= than.residual() + blur && error() < than.error()));
  }
};

template <Scalar T, class Where>
Operator<T, Where> adjoint_of(const Operator<T, Where>& matrix) {
  if (!matrix.apply || !matrix.apply_adjoint)
    throw ArgumentError("least squares needs an operator with `apply` and `apply_adjoint`");
  if (matrix.distribution.all_reduce)
    throw ArgumentError("least squares can't be shared among processes");
  const std::int64_t cols = matrix.cols.value_or(matrix.size);
  if (matrix.size < 0 || cols < 0)
    throw ArgumentError(fmt::format("an operator can't be {} x {}", matrix.size, cols));
  // Wrapped, so that it never passes for Tamis's own launches while `apply` isn't.
  const auto apply = [own = matrix.apply_adjoint](auto y, auto x, Where on) { own(y, x, on); };
  return {cols, matrix.where, apply, matrix.capturable};
}

}  // namespace

template <Scalar T, class Where>
struct LeastSquaresSolver<T, Where>::State {
  using V = DeviceScalar<T>;

  HomeDevice<Where> home;
  Batches<Where> batches;
  SpacesOfMatrix<T, Where> a;
  BoundPreconditioner<T, Where> scaling;
  LsmrIteration<T, Where> method{a, scaling};
  CycleRunner<T, Where> cycles{method, batches};
  LeastSquaresMeter<T, Where> meter{a};
  BestIterate<T, Where> best{a.columns};
  Norms of_b{};

  /// Each of the two makes its operator, given where graphs are recorded.
  using Maker = std::function<Operator<T, Where>(Where recorder)>;
  State(Where where, const Maker& matrix, const Maker& adjoint, Lsmr settings)
      : batches(where),
        a(matrix(batches.recorder()), adjoint(batches.recorder())),
        scaling{{}, {settings.scale_columns ? a.column_weights : nullptr}} {}

  Fit check(const V* b, const V* x, const StoppingCriterion& criterion) {
    const auto [r, cosines, terms, scale, hiding] = meter.read(b, x);
    const Accuracy accuracy{relative(r, of_b), {epsilon<V> * terms / of_b.plain}};
    return {accuracy, criterion.error(accuracy), cosines, scale, hiding};
  }

  Halt run_cycle(const Fit& from, double aim, std::int64_t most_iterations, V* x,
                 const SolveOptions& options, SolveResult& result) {
    method.first_residual = from.as_solution;
    method.first_cosines = from.cosines;
    Progress start{};
    start.residual = start.least_residual = std::min(from.as_solution, from.cosines);
    start.aim = std::min(aim, start.residual / 2);
    start.max_iterations = most_iterations;
    method.begin_cycle(from.scale, start);
    ProgressLog log(options, result, 1);
    const Halt halt = cycles.run(start, log, options).halt;
    method.end_cycle(from.scale, false, x, best.backup());
    return cycles.was_cancelled() ? Halt::running : halt;
  }

  SolveResult solve(const V* b, V* x, const SolveOptions& options) {
    StoppingCriterion criterion(options, epsilon<V>, a.rows.size() + a.columns.size());
    cycles.begin_solve();
    meter.weigh_rows_and_columns();
    SolveResult result;
    of_b = meter.norm_in_rows(b);
    if (of_b.plain == 0) a.columns.fill_zero(x);
    criterion.set_norm_of_b(of_b.plain);
    Fit fit = of_b.plain == 0 ? Fit{} : check(b, x, criterion);
    const double tolerance = criterion.tolerance();
    const auto is_solved = [&](const Fit& by) {
      return by.is_finite() && (criterion.accepts({Halt::cycle_over, 0, 0}, by.accuracy) ||
                                (by.as_minimum() <= tolerance && !by.is_doubtful(tolerance)));
    };
    result.estimated_residual = fit.error();
    if (options.keep_history) result.history.push_back(fit.error());

    std::optional<SolveStatus> failure;
    if (!fit.is_finite()) failure = SolveStatus::non_finite;
    for (int futile_cycles = 0; !failure && !is_solved(fit);) {
      const std::int64_t left = criterion.iterations_left() - result.iterations;
      if (left == 0) {
        failure = SolveStatus::iteration_limit;
        break;
      }
      const bool is_doubtful = fit.is_doubtful(tolerance);
      // The estimate weighs the columns only as they were at the start, so it leaves a margin.
      const double aim = is_doubtful ? fit.cosines * std::sqrt(epsilon<V>)
                                     : std::max(criterion.goal() / 2, epsilon<V>);
      const Halt halt = run_cycle(fit, aim, left, x, options, result);
      const Fit now = check(b, x, criterion);
      if (is_doubtful && (halt == Halt::reached_aim || halt == Halt::breakdown) &&
          !(now.residual() < (1 - tolerance) * fit.residual() - fit.blur(epsilon<V>))) {
        fit.is_confirmed = fit.is_visible(epsilon<V>);
        break;
      }
      best.is_in_x = is_solved(now) || now.is_better(fit, epsilon<V>);
      if (halt == Halt::reached_aim && !(now.error() < 0.9 * fit.error())) ++futile_cycles;
      if (best.is_in_x) fit = now;
      if (!now.is_finite() || halt == Halt::non_finite) {
        failure = SolveStatus::non_finite;
      } else if (halt == Halt::running) {
        failure = SolveStatus::cancelled;
      } else if (halt == Halt::cycle_over) {
        failure = SolveStatus::iteration_limit;
      } else if (!best.is_in_x || halt == Halt::breakdown || futile_cycles == 3) {
        failure = SolveStatus::stagnated;
      }
    }
    if (!is_solved(fit)) result.status = failure.value_or(SolveStatus::stagnated);
    if (result.status == SolveStatus::stagnated && fit.is_all_rounding())
      result.obstacle = Obstacle::rounding;
    if (result.status == SolveStatus::stagnated && fit.is_doubtful(tolerance))
      result.obstacle = Obstacle::row_scales;
    result.residual = fit.residual();
    result.scaled_residual = fit.accuracy.residual.scaled;
    result.normal_residual = fit.cosines;
    return result;
  }
};

template <Scalar T, class Where>
LeastSquaresSolver<T, Where>::LeastSquaresSolver(const SpmvPlan<T, Where>& plan,
                                                 const SpmvPlan<T, Where>& adjoint, Lsmr method) {
  if (plan.rows() != adjoint.cols() || plan.cols() != adjoint.rows()) {
    throw ArgumentError(fmt::format("a {} x {} plan can't be the adjoint of a {} x {} one",
                                    adjoint.rows(), adjoint.cols(), plan.rows(), plan.cols()));
  }
  if constexpr (is_gpu<Where>) {
    if (plan.where().stream != adjoint.where().stream)
      throw ArgumentError("a plan and its adjoint must be on one stream");
  }
  state_.reset(new State(
      plan.where(), [&](Where recorder) { return operator_of(plan, recorder); },
      [&](Where recorder) { return operator_of(adjoint, recorder); }, method));
}

template <Scalar T, class Where>
LeastSquaresSolver<T, Where>::LeastSquaresSolver(const Operator<T, Where>& matrix, Lsmr method) {
  state_.reset(new State(
      matrix.where, [&](Where) { return matrix; }, [&](Where) { return adjoint_of(matrix); },
      method));
}

template <Scalar T, class Where>
SolveResult LeastSquaresSolver<T, Where>::solve(In b, Out x, const SolveOptions& options) {
  const auto scope = state_->home.enter();
  return state_->best.restore_after(state_->a.rows.size(), b, x, [&](const auto* in, auto* out) {
    return state_->solve(in, out, options);
  });
}

#define TAMIS_INSTANTIATE(T)                 \
  template class LeastSquaresSolver<T, Cpu>; \
  template class LeastSquaresSolver<T, Gpu>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis
