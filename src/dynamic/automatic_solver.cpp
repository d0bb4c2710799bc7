#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/backend/array.hpp"
#include "src/dynamic/named_preconditioners.hpp"
#include "src/dynamic/strategy.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/stopwatch.hpp"
#include "tamis/least_squares.hpp"
#include "tamis/solve.hpp"

namespace tamis {
namespace {

/// Null if there is no room.
template <Scalar T, Index I, class Where>
std::shared_ptr<const Csr<T, I, Where>> spare_copy(CsrView<T, I, Where> matrix, Where where) try {
  auto copy = std::make_shared<Csr<T, I, Where>>();
  copy->rows = matrix.rows;
  copy->cols = matrix.cols;
  copy->row_offsets = detail::copy_of(matrix.row_offsets, where);
  copy->columns = detail::copy_of(matrix.columns, where);
  copy->values = detail::copy_of(matrix.values, where);
  detail::synchronize(where);
  return copy;
} catch (const OutOfMemoryError&) {
  return nullptr;
}

}  // namespace

template <Scalar T, class Where>
struct AutomaticSolver<T, Where>::State {
  SpmvPlan<T, Where> plan;
  dynamic::Strategy strategy;
  std::optional<SpmvPlan<T, Where>> adjoint{};  ///< only for least squares
  dynamic::NamedPreconditioners<T, Where> preconditioners{};
  detail::HomeDevice<Where> home{};
  std::optional<Solver<T, Where>> solver{};
  std::optional<LeastSquaresSolver<T, Where>> least_squares{};
  double unreported_setup_seconds = 0;

  void prepare(const dynamic::Attempt& attempt) {
    solver.reset();
    if (adjoint) {
      least_squares.emplace(plan, *adjoint, Lsmr{attempt.preconditioner == "jacobi"});
    } else {
      solver.emplace(plan, strategy.method_of(attempt), preconditioners.of(attempt));
    }
  }
};

template <Scalar T, class Where>
template <Index I>
AutomaticSolver<T, Where>::AutomaticSolver(CsrView<T, I, Where> matrix, Where where,
                                           const SolveChoices& choices, detail::Arrays arrays) {
  dynamic::check(choices);
  const detail::Stopwatch setup;
  SpmvPlan plan(matrix, where);  // It checks the matrix.
  dynamic::SystemFacts facts{{},          ComplexScalar<T>, matrix.rows,
                             matrix.cols, matrix.nnz(),     detail::is_gpu<Where>};
  if (matrix.rows == matrix.cols) facts.traits = detail::traits_of(matrix, 0, where);
  dynamic::Strategy strategy(facts, choices);
  state_.reset(new State{std::move(plan), std::move(strategy)});

  const dynamic::Attempts& attempts = state_->strategy.attempts();
  if (attempts.list.front().method == "lsmr")
    state_->adjoint.emplace(matrix, where, PlanOptions{Operation::adjoint});
  const bool copies = arrays == detail::Arrays::may_go && !attempts.preconditioner_is_fixed &&
                      std::ranges::any_of(attempts.list, &dynamic::Attempt::needs_entries);
  const auto copy = copies ? spare_copy(matrix, where) : nullptr;
  state_->preconditioners = {
      attempts, [=](const dynamic::Attempt& attempt) {
        if (copies && !copy) throw OutOfMemoryError("there was no room for a copy of the matrix");
        return dynamic::make_from_entries(attempt, copy ? copy->view() : matrix, choices, where);
      }};
  state_->unreported_setup_seconds = setup.seconds();
}

template <Scalar T, class Where>
AutomaticResult AutomaticSolver<T, Where>::solve(In b, Out x, const SolveOptions& options) {
  State& state = *state_;
  detail::require_length("b", b.size(), state.plan.rows());
  detail::require_length("x", x.size(), state.plan.cols());
  const auto scope = state.home.enter();
  const auto prepare = [&](const dynamic::Attempt& attempt) { state.prepare(attempt); };
  const auto attempt = [&](const SolveOptions& own) {
    return state.solver ? state.solver->solve(b, x, own)
                        : state.least_squares.value().solve(b, x, own);
  };
  AutomaticResult result = state.strategy.run({prepare, attempt}, options);
  result.setup_seconds += std::exchange(state.unreported_setup_seconds, 0);
  return result;
}

#define TAMIS_INSTANTIATE(T)              \
  template class AutomaticSolver<T, Cpu>; \
  template class AutomaticSolver<T, Gpu>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

#define TAMIS_INSTANTIATE(T, I)                                                                   \
  template AutomaticSolver<T, Cpu>::AutomaticSolver(CsrView<T, I, Cpu>, Cpu, const SolveChoices&, \
                                                    detail::Arrays);                              \
  template AutomaticSolver<T, Gpu>::AutomaticSolver(CsrView<T, I, Gpu>, Gpu, const SolveChoices&, \
                                                    detail::Arrays);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
