// An automatic solver whose value type and side are chosen at run time.
#pragma once

#include "src/dynamic/matrix.hpp"
#include "tamis/solve.hpp"

namespace tamis::dynamic {

/// Each call is that of AutomaticSolver, with vectors as `with_operands` takes them. Move-only.
class Solver {
 public:
  Solver(const Matrix& matrix, Side side, const SolveChoices& choices = {});

  AutomaticResult solve(In b, Out x, const SolveOptions& options = {});

 private:
  template <class T, class Where>
  using Typed = AutomaticSolver<T, Where>;
  Side side_;
  Any<Typed> solver_;
};

}  // namespace tamis::dynamic
