#include "src/dynamic/solver.hpp"

namespace tamis::dynamic {

Solver::Solver(const Matrix& matrix, Side side, const SolveChoices& choices) : home_(side) {
  const auto make = [&]<class View, class Where>(View view, Where where) {
    return AutomaticSolver<detail::ValueOf<View>, Where>(view, where, choices,
                                                         detail::Arrays::stay);
  };
  home_.run_at_home(stream_of(side), [&] {
    matrix_ = matrix.kept_on(home_.side());
    solver_ = std::make_unique<Any<Typed>>(matrix_.make_on<Any<Typed>>(home_.side(), make));
    if (!choices.preconditioner.empty()) matrix_ = Matrix();  // No other will be made from it.
  });
}

AutomaticResult Solver::solve(In b, Out x, const SolveOptions& options, Stream caller) {
  AutomaticResult result;
  const auto solve_typed = [&]<class T, class Where>(AutomaticSolver<T, Where>& solver) {
    with_operands<T>(std::get<Where>(home_.side()), b, x, true, [&](auto typed_b, auto typed_x) {
      result = solver.solve(typed_b, typed_x, options);
    });
  };
  home_.run_at_home(caller, [&] {
    if (!solver_) throw ArgumentError("this solver is in the middle of a solve");
    const auto put_back = [this](Any<Typed>* taken) { solver_.reset(taken); };
    const std::unique_ptr<Any<Typed>, decltype(put_back)> taken(solver_.release(), put_back);
    std::visit(solve_typed, *taken);
  });
  return result;
}

}  // namespace tamis::dynamic
