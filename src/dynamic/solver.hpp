// An automatic solver whose value type and side are chosen at run time.
#pragma once

#include <memory>

#include "src/dynamic/home.hpp"
#include "src/dynamic/matrix.hpp"
#include "tamis/solve.hpp"

namespace tamis::dynamic {

/// Each call is that of AutomaticSolver, with vectors as `with_operands` takes them. Threads may
/// share it, and take turns.
class Solver {
 public:
  Solver(const Matrix& matrix, Side side, const SolveChoices& choices = {});
  ~Solver() { home_.retire(); }

  /// Also throws ArgumentError if it is called from its own `on_progress`.
  AutomaticResult solve(In b, Out x, const SolveOptions& options = {}, Stream caller = {});

 private:
  template <class T, class Where>
  using Typed = AutomaticSolver<T, Where>;
  Home home_;
  Matrix matrix_;
  std::unique_ptr<Any<Typed>> solver_;  ///< a solve takes it out
};

}  // namespace tamis::dynamic
