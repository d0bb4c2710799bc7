// A solve is a series of cycles. Each starts from the true residual, and has a method correct x
// until its own estimate says stop. One is usually enough, except for GMRES.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "kernels/solvers/cycle_passes.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/solvers/judge.hpp"
#include "src/solvers/methods.hpp"
#include "tamis/solvers.hpp"

namespace tamis {
namespace {

using namespace detail;
using passes::Halt;
using passes::Progress;

template <Scalar T>
Operator<T, Cpu> operator_of(const SpmvPlan<T, Cpu>& plan, Cpu /*recorder*/) {
  return {.size = plan.rows(),
          .where = plan.where(),
          .apply = [&plan](auto x, auto y, Cpu) { plan.apply(x, y); },
          .diagonal = [&plan](auto out) { plan.diagonal(out); },
          .apply_dot = [&plan](auto x, auto y, auto w, auto dot,
                               Cpu) { plan.apply_dot(x, y, w, dot); }};
}

/// The graphs have a workspace of their own, which is tied to the stream that records them.
template <Scalar T>
Operator<T, Gpu> operator_of(const SpmvPlan<T, Gpu>& plan, Gpu recorder) {
  const auto workspace = std::make_shared<SpmvWorkspace>(plan.make_workspace(recorder.stream));
  recorder.stream.synchronize();
  return {.size = plan.rows(),
          .where = plan.where(),
          .apply =
              [=, &plan](auto x, auto y, Gpu on) {
                if (on.stream != recorder.stream) return plan.apply(x, y);
                plan.apply(T{1}, x, T{0}, y, *workspace);
              },
          .capturable = true,
          .diagonal = [&plan](auto out) { plan.diagonal(out); },
          .apply_dot =
              [=, &plan](auto x, auto y, auto w, auto dot, Gpu on) {
                if (on.stream != recorder.stream) return plan.apply_dot(x, y, w, dot);
                plan.apply_dot(x, y, w, dot, *workspace);
              }};
}

template <Scalar T, class Where>
std::unique_ptr<Iteration<T, Where>> make_iteration(Method method, Engine<T, Where>& engine,
                                                    Preconditioning<T, Where>& m) {
  if (const auto* settings = std::get_if<Cg>(&method)) {
    return std::make_unique<CgIteration<T, Where>>(*settings, engine, m);
  }
  if (const auto* settings = std::get_if<Gmres>(&method)) {
    if (settings->restart < 1) {
      throw ArgumentError(fmt::format("GMRES can't restart every {} steps", settings->restart));
    }
    const auto restart = std::clamp<std::int64_t>(engine.total_size(), 1, settings->restart);
    return std::make_unique<GmresIteration<T, Where>>(static_cast<int>(restart), engine, m);
  }
  return std::make_unique<BicgstabIteration<T, Where>>(engine, m);
}

/// Passes on what a cycle reports, in the caller's terms.
class Chronicle {
 public:
  Chronicle(const SolveOptions& options, SolveResult& result, double to_relative)
      : options_(options), result_(result), to_relative_(to_relative) {}

  void note(const Progress& report) {
    for (; noted_ < report.iterations; ++noted_, ++result_.iterations) {
      result_.estimated_residual = to_relative_ * report.recent[noted_ % passes::max_batch];
      highest_ = std::max(highest_, result_.estimated_residual);
      if (options_.keep_history) result_.history.push_back(result_.estimated_residual);
    }
    if (options_.on_progress) options_.on_progress(result_.iterations, result_.estimated_residual);
  }

  double highest_residual() const { return highest_; }

 private:
  const SolveOptions& options_;
  SolveResult& result_;
  double to_relative_;
  double highest_ = result_.residual;
  std::int64_t noted_ = 0;
};

}  // namespace

template <Scalar T, class Where>
struct Solver<T, Where>::State {
  using V = DeviceScalar<T>;
  using Real = RealOf<T>;

  HomeDevice<Where> home;
  Pacer<Where> pacer;
  Engine<T, Where> engine;
  Preconditioning<T, Where> m;
  std::unique_ptr<Iteration<T, Where>> method;
  bool capturable = engine.matrix().capturable && m.is_capturable();
  int batch_size = Pacer<Where>::batch_size(engine.total_size(), capturable);

  State(Where where, const std::function<Operator<T, Where>(Where recorder)>& make_matrix,
        Method chosen, Preconditioner<T, Where> preconditioner)
      : pacer(where),
        engine(make_matrix(pacer.recorder()), pacer),
        m(std::move(preconditioner), engine),
        method(make_iteration(chosen, engine, m)) {
    update_preconditioner();
  }

  void update_preconditioner() {
    if (m.update(method->d)) pacer.forget_graphs();
  }

  /// r = b - A x. Waits, and reports its norm and that of b.
  Progress true_residual(const V* b, const V* x) {
    engine.apply(x, method->r);
    engine.run(passes::TrueResidual<V>{{}, engine.progress(), b, x, method->r});
    return engine.report();
  }

  void send_batch(std::int64_t batch, bool use_graphs) {
    const auto length = method->cycle_length();
    const int first = length ? static_cast<int>(batch) * batch_size : 0;
    const int end = length ? std::min(first + batch_size, *length) : batch_size;
    const auto steps = [this, first, end](Where on) {
      engine.redirect(on, [&] {
        for (int j = first; j < end; ++j) method->step(j);
      });
    };
    capturable&& use_graphs ? pacer.replay(length ? batch : 0, steps) : steps(engine.on());
  }

  /// Iterates until the passes halt. A GPU is kept one batch ahead of the host, unless the last
  /// one's rate says that the next will be enough. That depends on no timing, so all processes
  /// send the same batches.
  Progress iterate(Progress last, Chronicle& chronicle, bool use_graphs) {
    const std::int64_t batches = ceil_div(last.max_iterations, batch_size);
    bool run_ahead = false;
    std::int64_t newest_request = 0;
    for (std::int64_t sent = 0, heard = 0; last.running(); ++heard) {
      for (; sent < std::min(heard + (run_ahead ? 2 : 1), batches); ++sent) {
        send_batch(sent, use_graphs);
        newest_request = engine.request_report();
      }
      const Progress now = engine.await_report(newest_request - (sent - 1 - heard));
      chronicle.note(now);
      run_ahead =
          Pacer<Where>::runs_ahead && now.residual * (now.residual / last.residual) > now.aim;
      last = now;
    }
    return last;
  }

  /// Corrects x, given the norms of the residual that is in r.
  Cycle run_cycle(const Progress& norms, const Judge& judge, V* x, const SolveOptions& options,
                  SolveResult& result) {
    const double scale = passes::normalizer<V>(norms.r_norm);
    Progress start{};
    start.residual = scale * norms.r_norm;
    const double to_relative = result.residual / start.residual;
    start.aim = judge.aim() / to_relative;
    start.max_iterations = judge.iterations_left();
    if (const auto length = method->cycle_length()) {
      start.max_iterations = std::min<std::int64_t>(start.max_iterations, *length);
    }
    engine.run_task(passes::SetProgress{engine.progress(), start});
    engine.run(passes::OpenCycle<V>{{}, Real(scale), method->r, method->d});

    method->open();
    Chronicle chronicle(options, result, to_relative);
    const Progress end = iterate(start, chronicle, options.use_graphs);
    method->close();

    engine.run(passes::ProposeSolution<V>{{}, engine.progress(), Real(1 / scale), x, method->d});
    engine.run(passes::AcceptSolution<V>{{}, engine.progress(), method->d, x});
    return {end.halt, end.iterations, chronicle.highest_residual()};
  }

  SolveResult solve(const V* b, V* x, const SolveOptions& options) {
    Judge judge(options, passes::epsilon<V>, engine.total_size());
    Progress norms = true_residual(b, x);
    SolveResult result;
    if (norms.b_norm == 0) {
      engine.fill_zero(x);
      engine.report();
    } else {
      result.estimated_residual = result.residual = relative_residual(norms);
    }
    if (options.keep_history) result.history.push_back(result.residual);

    std::optional<SolveStatus> status = judge.judge_guess(result.residual);
    while (!status) {
      Cycle cycle = run_cycle(norms, judge, x, options, result);
      norms = true_residual(b, x);
      result.residual = relative_residual(norms);
      if (judge.voids_estimate(cycle)) result.estimated_residual = result.residual;
      if (norms.faults > 0) cycle.halt = Halt::non_finite;
      status = judge.judge_cycle(cycle, result.residual);
    }
    result.status = *status;
    return result;
  }

  static double relative_residual(const Progress& norms) {
    return std::isfinite(norms.b_norm) ? norms.r_norm / norms.b_norm : NAN;
  }
};

template <Scalar T, class Where>
Solver<T, Where>::Solver(const SpmvPlan<T, Where>& plan, Method method,
                         AnyPreconditioner preconditioner) {
  require_square(plan.rows(), plan.cols());
  state_ = std::make_unique<State>(
      plan.where(), [&](Where recorder) { return operator_of(plan, recorder); }, method,
      std::move(preconditioner));
}

template <Scalar T, class Where>
Solver<T, Where>::Solver(Operator<T, Where> matrix, Method method,
                         AnyPreconditioner preconditioner) {
  if (!matrix.apply) throw ArgumentError("the operator has no `apply`");
  const auto& [first_row, total_rows, all_reduce] = matrix.distribution;
  if (matrix.size < 0)
    throw ArgumentError(fmt::format("an operator can't have size {}", matrix.size));
  if (all_reduce &&
      (first_row < 0 || total_rows < matrix.size || first_row > total_rows - matrix.size)) {
    throw ArgumentError(fmt::format("{} rows from row {} are not among a total of {}", matrix.size,
                                    first_row, total_rows));
  }
  state_ = std::make_unique<State>(
      matrix.where, [&](Where) { return std::move(matrix); }, method, std::move(preconditioner));
}

template <Scalar T, class Where>
Solver<T, Where>::Solver(Solver&&) noexcept = default;
template <Scalar T, class Where>
Solver<T, Where>& Solver<T, Where>::operator=(Solver&&) noexcept = default;
template <Scalar T, class Where>
Solver<T, Where>::~Solver() = default;

template <Scalar T, class Where>
SolveResult Solver<T, Where>::solve(In b, Out x, const SolveOptions& options) {
  require_length("b", b.size(), state_->engine.size());
  require_length("x", x.size(), state_->engine.size());
  require_disjoint("b", b, "x", x);
  const auto scope = state_->home.enter();
  try {
    return state_->solve(device_pointer(b.data()), device_pointer(x.data()), options);
  } catch (...) {
    state_->pacer.drain();  // Work in flight may use what the caller is about to free.
    throw;
  }
}

template <Scalar T, class Where>
void Solver<T, Where>::update_preconditioner() {
  const auto scope = state_->home.enter();
  state_->update_preconditioner();
}

#define TAMIS_INSTANTIATE(T)     \
  template class Solver<T, Cpu>; \
  template class Solver<T, Gpu>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis
