// A solve is a series of cycles. Each starts from the true residual, and has a method correct x
// until its own estimate says stop. One is usually enough, except for GMRES.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "kernels/solvers/residual_meter.hpp"
#include "src/runtime/current_device.hpp"
#include "src/solvers/best_iterate.hpp"
#include "src/solvers/cycles.hpp"
#include "src/solvers/plan_operator.hpp"
#include "src/solvers/stopping_criterion.hpp"
#include "tamis/solvers.hpp"

namespace tamis {
namespace {

using namespace detail;

template <Scalar T, class Where>
Operator<T, Where> checked(Operator<T, Where> matrix) {
  if (!matrix.apply) throw ArgumentError("the operator has no `apply`");
  if (matrix.size < 0)
    throw ArgumentError(fmt::format("an operator can't have size {}", matrix.size));
  require_square(matrix.size, matrix.cols.value_or(matrix.size));
  const auto& [first_row, total_rows, all_reduce] = matrix.distribution;
  if (all_reduce &&
      (first_row < 0 || total_rows < matrix.size || first_row > total_rows - matrix.size)) {
    throw ArgumentError(fmt::format("{} rows from row {} are not among a total of {}", matrix.size,
                                    first_row, total_rows));
  }
  return matrix;
}

}  // namespace

template <Scalar T, class Where>
struct Solver<T, Where>::State {
  using V = DeviceScalar<T>;

  const SpmvPlan<T, Where>* plan;  ///< if the matrix is one
  HomeDevice<Where> home;
  Batches<Where> batches;
  VectorSpace<T, Where> space;
  BoundPreconditioner<T, Where> m;
  std::unique_ptr<Iteration<T, Where>> method;
  CycleRunner<T, Where> cycles{*method, batches};
  ResidualMeter<T, Where> meter{space, method->d, method->spare};
  BestIterate<T, Where> best{space};
  V* preview = nullptr;  ///< for `on_iterate`
  bool rows_are_sized = false;
  ResidualMeter<T, Where>::Reading reading{};  ///< of the residual that is in r

  State(const SpmvPlan<T, Where>* from, Operator<T, Where> matrix, const Method& settings,
        const Preconditioner<T, Where>& preconditioner)
      : plan(from),
        batches(plan ? plan->where() : matrix.where),
        space(checked(plan ? operator_of(*plan, batches.recorder()) : std::move(matrix))),
        m(std::visit([this](const auto& kind) { return bind_to(space, kind); }, preconditioner)),
        method(std::visit([this](auto kind) { return make_iteration(kind, space, m); }, settings)) {
    if (m.reads_matrix) update({});
  }

  void update(In values) {
    if (!m.update) return;
    m.update(values);
    if (m.reads_matrix && !m.is_fused()) batches.forget_graphs();
    synchronize(space.on());
  }

  /// Leaves b - A x in r.
  Accuracy check(const V* b, const V* x, const StoppingCriterion& criterion) {
    reading = meter.read(b, x, method->r);
    Accuracy accuracy{relative(reading.r, reading.b)};
    if (criterion.needs_rounding(accuracy.residual,
                                 relative(reading.most_terms, reading.b, epsilon<V>))) {
      accuracy.rounding = relative(meter.terms(x), reading.b, epsilon<V>);
    }
    return accuracy;
  }

  /// Corrects x, whose residual is in r, and returns how accurate it has become.
  std::pair<Cycle, Accuracy> run_cycle(const V* b, V* x, const StoppingCriterion& criterion,
                                       const SolveOptions& options, const OnIterate& on_iterate,
                                       SolveResult& result) {
    double norm = reading.r.plain;
    if (criterion.hides_rows()) {
      const double each_row = reading.b.scaled / std::sqrt(static_cast<double>(space.total_size()));
      norm = meter.drop_solved_rows(b, criterion.negligible() * each_row, method->r);
    }
    if (norm == 0) return {{Halt::reached_aim, 0, INFINITY}, check(b, x, criterion)};
    const double scale = normalizer<V>(norm);
    Progress start{};
    start.residual = start.least_residual = start.kept_residual = scale * norm;
    start.aim = criterion.reduction() * start.residual;
    start.max_iterations = std::min<std::int64_t>(criterion.iterations_left(),
                                                  method->cycle_length().value_or(INT32_MAX));

    method->begin_cycle(scale, start);
    ProgressLog log(options, result, norm / reading.b.plain / start.residual);
    const bool shows_steps = on_iterate && !method->cycle_length();
    const auto show_step = [&] {
      if (preview == nullptr) preview = space.new_vector();
      method->write_iterate(scale, x, preview);
      on_iterate(space.span(preview));
    };
    const CycleState end =
        cycles.run(start, log, options, shows_steps ? show_step : std::function<void()>{});
    method->end_cycle(scale, end.times_kept > 0, x, best.backup());

    Cycle cycle{end.halt, end.iterations, log.highest_residual()};
    if (cycles.was_cancelled()) cycle.halt = Halt::running;
    if (on_iterate && !shows_steps) on_iterate(space.span(x));
    const Accuracy last = check(b, x, criterion);
    if (end.times_kept == 0 || criterion.accepts(cycle, last)) return {cycle, last};
    const Accuracy kept = check(b, method->kept, criterion);
    if (!criterion.is_best(kept) || !criterion.is_better(kept, last))
      return {cycle, check(b, x, criterion)};
    space.copy(method->kept, x);
    cycle.highest_residual = INFINITY;  // The last estimate isn't this x's.
    return {cycle, kept};
  }

  SolveResult solve(const V* b, V* x, const SolveOptions& options, const OnIterate& on_iterate) {
    StoppingCriterion criterion(options, epsilon<V>, space.total_size());
    cycles.begin_solve();
    if (!rows_are_sized) meter.size_rows();
    // Any other matrix may have new values by the next solve.
    rows_are_sized = plan != nullptr && plan->report().pattern_hash == 0;

    Accuracy now = check(b, x, criterion);
    if (reading.b.plain == 0) {
      space.fill_zero(x);
      now = {};
    }
    criterion.set_norm_of_b(reading.b.plain);
    SolveResult result;
    result.estimated_residual = result.residual = now.residual.plain;
    if (options.keep_history) result.history.push_back(result.residual);

    std::optional<SolveStatus> status = criterion.judge_guess(now);
    while (!status) {
      Cycle cycle{};
      std::tie(cycle, now) = run_cycle(b, x, criterion, options, on_iterate, result);
      result.residual = now.residual.plain;
      best.is_in_x = criterion.accepts(cycle, now) || criterion.is_best(now);
      status = criterion.judge_cycle(cycle, now);
      best.is_in_x = best.is_in_x || status == SolveStatus::converged;
      if (!best.is_in_x || cycle.highest_residual == INFINITY)
        result.estimated_residual = criterion.best().residual.plain;
    }
    result.status = *status;
    result.residual = criterion.best().residual.plain;
    result.scaled_residual = criterion.best().residual.scaled;
    if (!result.converged() && status != SolveStatus::non_finite &&
        status != SolveStatus::cancelled) {
      result.obstacle = criterion.obstacle();
    }
    return result;
  }
};

template <Scalar T, class Where>
Solver<T, Where>::Solver(const SpmvPlan<T, Where>& plan, Method method,
                         const AnyPreconditioner& preconditioner)
    : state_(new State(&plan, {}, method, preconditioner)) {}

template <Scalar T, class Where>
Solver<T, Where>::Solver(Operator<T, Where> matrix, Method method,
                         const AnyPreconditioner& preconditioner)
    : state_(new State(nullptr, std::move(matrix), method, preconditioner)) {}

template <Scalar T, class Where>
SolveResult Solver<T, Where>::solve(In b, Out x, const SolveOptions& options,
                                    const OnIterate& on_iterate) {
  const auto scope = state_->home.enter();
  return state_->best.restore_after(state_->space.size(), b, x, [&](const auto* in, auto* out) {
    return state_->solve(in, out, options, on_iterate);
  });
}

template <Scalar T, class Where>
void Solver<T, Where>::update_preconditioner() {
  State& state = *state_;
  const auto scope = state.home.enter();
  if (state.m.reads_matrix) return state.update({});
  if (!state.plan || !takes_values_of(state.m, state.plan->report().pattern_hash)) return;
  Array<T, Where> values(state.plan->report().entries, state.space.on());
  state.plan->values(values);
  state.update(values);
}

template <Scalar T, class Where>
void Solver<T, Where>::update_preconditioner(In values) {
  const auto scope = state_->home.enter();
  state_->update(values);
}

#define TAMIS_INSTANTIATE(T)     \
  template class Solver<T, Cpu>; \
  template class Solver<T, Gpu>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis
