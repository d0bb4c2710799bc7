#include <optional>
#include <utility>

#include "src/dynamic/strategy.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/solve.hpp"

namespace tamis {

template <Scalar T, class Where>
struct AutomaticSolver<T, Where>::State {
  SpmvPlan<T, Where> plan;
  dynamic::Strategy strategy;
  Operator<T, Where> blocks{};
  detail::HomeDevice<Where> home{};
  std::optional<Solver<T, Where>> solver{};
  double unreported_setup_seconds = 0;
};

template <Scalar T, class Where>
template <Index I>
AutomaticSolver<T, Where>::AutomaticSolver(CsrView<T, I, Where> matrix, Where where,
                                           const SolveChoices& choices) {
  dynamic::check(choices);
  detail::require_square(matrix.rows, matrix.cols);
  const dynamic::Stopwatch setup;
  SpmvPlan plan(matrix, where);  // It checks the matrix.
  const dynamic::SystemFacts facts{detail::traits_of(matrix, 0, where), ComplexScalar<T>,
                                   matrix.rows, matrix.nnz()};
  state_.reset(new State{std::move(plan), {facts, choices}});
  if (choices.preconditioner == "block-jacobi") {
    state_->blocks =
        block_jacobi(matrix, choices.block_rows.value_or(dynamic::default_block_rows), where);
  }
  state_->unreported_setup_seconds = setup.seconds();
}

template <Scalar T, class Where>
AutomaticResult AutomaticSolver<T, Where>::solve(In b, Out x, const SolveOptions& options) {
  State& state = *state_;
  const auto scope = state.home.enter();
  const auto prepare = [&](Method method, const std::string& preconditioner) {
    state.solver.emplace(state.plan, method,
                         dynamic::preconditioner_named(preconditioner, state.blocks));
  };
  const auto attempt = [&](const SolveOptions& own) {
    return state.solver.value().solve(b, x, own);
  };
  AutomaticResult result = state.strategy.run({prepare, attempt}, options);
  result.setup_seconds += std::exchange(state.unreported_setup_seconds, 0);
  return result;
}

template <Scalar T, class Where>
AutomaticSolver<T, Where>::AutomaticSolver(AutomaticSolver&&) noexcept = default;
template <Scalar T, class Where>
AutomaticSolver<T, Where>& AutomaticSolver<T, Where>::operator=(AutomaticSolver&&) noexcept =
    default;
template <Scalar T, class Where>
AutomaticSolver<T, Where>::~AutomaticSolver() = default;

#define TAMIS_INSTANTIATE(T)              \
  template class AutomaticSolver<T, Cpu>; \
  template class AutomaticSolver<T, Gpu>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

#define TAMIS_INSTANTIATE(T, I)                                                                    \
  template AutomaticSolver<T, Cpu>::AutomaticSolver(CsrView<T, I, Cpu>, Cpu, const SolveChoices&); \
  template AutomaticSolver<T, Gpu>::AutomaticSolver(CsrView<T, I, Gpu>, Gpu, const SolveChoices&);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
