#include "src/dynamic/solver.hpp"

namespace tamis::dynamic {

Solver::Solver(const Matrix& matrix, Side side, const SolveChoices& choices)
    : side_(side),
      solver_(
          matrix.make_on<Any<Typed>>(side, [&]<class View, class Where>(View view, Where where) {
            return AutomaticSolver<detail::ValueOf<View>, Where>(view, where, choices);
          })) {}

AutomaticResult Solver::solve(In b, Out x, const SolveOptions& options) {
  AutomaticResult result;
  const auto solve_typed = [&]<class T, class Where>(AutomaticSolver<T, Where>& solver) {
    with_operands<T>(std::get<Where>(side_), b, x, [&](auto typed_b, auto typed_x) {
      result = solver.solve(typed_b, typed_x, options);
    });
  };
  std::visit(solve_typed, solver_);
  return result;
}

}  // namespace tamis::dynamic
