// Finding the x that makes |b - A x| least, for a matrix of any shape.
#pragma once

#include "tamis/hidden.hpp"
#include "tamis/solvers.hpp"

namespace tamis {

struct Lsmr {
  /// Works on columns of like norms, which is much faster if theirs differ. Where many x are as
  /// good, the one found is then no longer the nearest to the first guess.
  bool scale_columns = false;
};

/// LSMR, ready for any number of right-hand sides. It runs where its matrix does, and serves one
/// thread at a time. Move-only.
template <Scalar T, class Where>
class LeastSquaresSolver {
 public:
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;

  /// `adjoint` is a plan of the same matrix with `Operation::adjoint`, on the same stream. Both
  /// must stay where they are while the solver lives. Allocates and synchronises. Throws
  /// OutOfMemoryError, or ArgumentError if their shapes don't match.
  LeastSquaresSolver(const SpmvPlan<T, Where>& plan, const SpmvPlan<T, Where>& adjoint,
                     Lsmr method = {});
  LeastSquaresSolver(SpmvPlan<T, Where>&&, const SpmvPlan<T, Where>&, Lsmr = {}) = delete;
  LeastSquaresSolver(const SpmvPlan<T, Where>&, SpmvPlan<T, Where>&&, Lsmr = {}) = delete;
  /// The operator needs `apply_adjoint`, and can't be shared among processes.
  explicit LeastSquaresSolver(const Operator<T, Where>& matrix, Lsmr method = {});

  /// As `Solver::solve`, but x has also converged if its `normal_residual` meets the tolerance. The
  /// estimates are of the lesser of the two residuals. `rule` is ignored, and by default there may
  /// be 10 iterations for each row and column.
  SolveResult solve(In b, Out x, const SolveOptions& options = {});

 private:
  struct State;
  detail::Hidden<State> state_;
};

// One solve, with a solver made for it.

template <Scalar T, class Where, class S = LeastSquaresSolver<T, Where>>
SolveResult lsmr(const SpmvPlan<T, Where>& plan, const SpmvPlan<T, Where>& adjoint,
                 typename S::In b, typename S::Out x, const SolveOptions& options = {},
                 Lsmr method = {}) {
  return S(plan, adjoint, method).solve(b, x, options);
}

template <Scalar T, class Where, class S = LeastSquaresSolver<T, Where>>
SolveResult lsmr(const Operator<T, Where>& matrix, typename S::In b, typename S::Out x,
                 const SolveOptions& options = {}, Lsmr method = {}) {
  return S(matrix, method).solve(b, x, options);
}

}  // namespace tamis
