// Iterative solvers for A x = b, on the GPU and the CPU.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tamis/hidden.hpp"
#include "tamis/methods.hpp"
#include "tamis/preconditioners.hpp"
#include "tamis/spmv.hpp"

namespace tamis {

enum class StoppingRule {
  /// |b - A x| <= tolerance |b|, recomputed before it is claimed. It must nearly hold with each row
  /// divided by its size too, and rounding in A x must be too small to hide a larger residual.
  true_residual,
  /// The residual that the method updates, which rounding lets drift, meets the tolerance. The true
  /// one may then be up to 100 times the tolerance, or the fourth root of the type's epsilon.
  estimate,
};

struct SolveOptions {
  std::optional<double> tolerance{};             ///< by default 1e-8 in double, and 1e-5 in float
  std::optional<std::int64_t> max_iterations{};  ///< by default 10 for each row
  StoppingRule rule = StoppingRule::true_residual;
  bool keep_history = false;
  /// A `capturable` Operator of your own is recorded by stream capture, during which CUDA forbids
  /// cudaDeviceSynchronize in any thread. Turn this off if another thread may call that.
  bool use_graphs = true;
  /// Called on the calling thread for each iteration, with the estimated residual. A GPU reports
  /// several at a time, and up to 500 on a small system.
  std::function<void(std::int64_t iterations, double residual)> on_progress{};
  double absolute_tolerance = 0;  ///< |b - A x| <= this also counts as converged
  /// Cancels the solve soon after a request, from `on_progress` or another thread.
  std::stop_token stop{};
};

enum class SolveStatus {
  converged,
  iteration_limit,
  stagnated,   ///< restarts no longer improve x
  breakdown,   ///< the method met a division by zero, or diverged, and restarting didn't cure it
  indefinite,  ///< the matrix or the preconditioner isn't definite, as the method needs
  non_finite,  ///< Inf or NaN in the input, from an operator, or by overflow
  cancelled,
};

/// What a failed solve found to be in its way.
enum class Obstacle {
  unknown,
  rounding,    ///< x is as good as the precision gives
  singular,    ///< the matrix is singular or nearly so
  row_scales,  ///< the residual meets the tolerance only because huge rows outweigh unsolved ones
};

/// The enumerator's name.
std::string_view to_string(SolveStatus status);

/// Residuals are 2-norms, unpreconditioned, and relative to that of b.
struct SolveResult {
  SolveStatus status = SolveStatus::converged;
  std::int64_t iterations = 0;
  double residual = 0;            ///< of the x that is returned, recomputed from it
  double estimated_residual = 0;  ///< the method's own
  /// If asked for: the first guess's residual, and then the estimate after each iteration.
  std::vector<double> history{};
  double scaled_residual = 0;  ///< as `residual`, with each row of A and b divided by its size
  Obstacle obstacle = Obstacle::unknown;
  /// Of a least-squares solve: |A^H r| / |r| with each column of A divided by its norm. It is 0
  /// where |r| is least.
  std::optional<double> normal_residual{};

  bool converged() const { return status == SolveStatus::converged; }
  /// For people: how the solve ended and, if it failed, the likely cause and what to try.
  std::string message() const;
};

/// A method, a matrix and a preconditioner, ready for any number of right-hand sides. It runs where
/// its matrix does, and serves one thread at a time. Move-only.
template <Scalar T, class Where>
class Solver {
 public:
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;
  using AnyPreconditioner = std::type_identity_t<Preconditioner<T, Where>>;
  using OnIterate = std::function<void(In x)>;

  /// The plan must stay where it is while the solver lives, and its device must be current now.
  /// Allocates and synchronises. Throws OutOfMemoryError, or ArgumentError for a matrix that isn't
  /// square, a setting out of range, or a diagonal entry that the preconditioner can't divide by,
  /// whose row it names.
  Solver(const SpmvPlan<T, Where>& plan, Method method,
         const AnyPreconditioner& preconditioner = {});
  Solver(SpmvPlan<T, Where>&& plan, Method method,
         const AnyPreconditioner& preconditioner = {}) = delete;
  Solver(Operator<T, Where> matrix, Method method, const AnyPreconditioner& preconditioner = {});

  /// Improves the first guess in x. After a failure or an exception, x is the best that was
  /// checked, and no worse than the first guess. The same input gives the same bits. Synchronises.
  /// Allocates only the history, and the graphs that early solves record. Throws ArgumentError for
  /// wrong lengths or options, or if b overlaps x.
  ///
  /// `on_iterate` gets the x of each iteration, or of each restart of GMRES, in the order of the
  /// solver's stream. It costs a vector, and a GPU must then wait for the host each time.
  SolveResult solve(In b, Out x, const SolveOptions& options = {},
                    const OnIterate& on_iterate = {});

  /// Makes the preconditioner follow the matrix's new values. Without it, solves are still right,
  /// but may be slower. An Operator's `update` gets the values of a plan with `changing_values`, if
  /// it was made for that pattern. Synchronises; only that case allocates. Throws as the
  /// constructor does.
  void update_preconditioner();
  /// The same, with the values to give an Operator's `update`.
  void update_preconditioner(In values);

 private:
  struct State;
  detail::Hidden<State> state_;
};

/// The solver for a plan or an Operator.
template <class Matrix>
using SolverFor = decltype(Solver(std::declval<const Matrix&>(), Method{}));

// One solve, with a solver made for it. These allocate, synchronise and throw as Solver does.

template <class Matrix, class S = SolverFor<Matrix>>
SolveResult cg(const Matrix& a, typename S::In b, typename S::Out x,
               const SolveOptions& options = {},
               const typename S::AnyPreconditioner& preconditioner = {}) {
  return S(a, Cg{}, preconditioner).solve(b, x, options);
}

template <class Matrix, class S = SolverFor<Matrix>>
SolveResult bicgstab(const Matrix& a, typename S::In b, typename S::Out x,
                     const SolveOptions& options = {},
                     const typename S::AnyPreconditioner& preconditioner = {}) {
  return S(a, Bicgstab{}, preconditioner).solve(b, x, options);
}

template <class Matrix, class S = SolverFor<Matrix>>
SolveResult minres(const Matrix& a, typename S::In b, typename S::Out x,
                   const SolveOptions& options = {},
                   const typename S::AnyPreconditioner& preconditioner = {}) {
  return S(a, Minres{}, preconditioner).solve(b, x, options);
}

template <class Matrix, class S = SolverFor<Matrix>>
SolveResult gmres(const Matrix& a, typename S::In b, typename S::Out x,
                  const SolveOptions& options = {},
                  const typename S::AnyPreconditioner& preconditioner = {}, Gmres method = {}) {
  return S(a, method, preconditioner).solve(b, x, options);
}

}  // namespace tamis
