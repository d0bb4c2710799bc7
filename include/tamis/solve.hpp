// Solving A x = b with a method and a preconditioner that Tamis chooses.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "tamis/factorisations.hpp"
#include "tamis/hidden.hpp"
#include "tamis/multi_vector.hpp"
#include "tamis/solvers.hpp"

namespace tamis {

/// What is left empty is chosen from the matrix, and changed if it fails.
struct SolveChoices {
  std::string method{};          ///< cg, minres, bicgstab, gmres or lsmr
  std::string preconditioner{};  ///< jacobi, block-jacobi, chebyshev, multigrid, ilu, ilut or none
  std::optional<int> restart{};  ///< of GMRES; 30 by default
  std::optional<int> block_rows{};  ///< of block Jacobi; 4 by default
  /// Chooses multigrid, and gives it a row for each node. Only the solver's constructor reads them.
  MultiVectorView<const double, Cpu> coordinates{};
};

/// `iterations` and `history` cover every attempt. The names are those of the attempt that
/// converged or, failing that, of the last one that got anywhere.
struct AutomaticResult : SolveResult {
  std::string method{};
  std::string method_reason{};
  std::string preconditioner{};
  std::string preconditioner_reason{};
  double seconds = 0;        ///< spent iterating
  double setup_seconds = 0;  ///< spent before that, once the matrix was where it is solved
};

namespace detail {
/// Whether the caller's outlive the solver.
enum class Arrays { may_go, stay };
}  // namespace detail

/// Tries the methods and preconditioners that may suit a matrix, each from the best x so far. If
/// the matrix isn't square, it finds the x of least residual. The next right-hand side starts with
/// what worked. Move-only.
template <Scalar T, class Where>
class AutomaticSolver {
 public:
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;

  /// Keeps its own copy of the matrix, which may be on the host or on `where`. Allocates and
  /// synchronises. Throws as SpmvPlan does, and ArgumentError for an unknown name, a setting of
  /// something that was not chosen, or a choice that doesn't take this matrix.
  template <Index Idx>
  AutomaticSolver(CsrView<T, Idx, Where> matrix, Where where, const SolveChoices& choices = {},
                  detail::Arrays arrays = detail::Arrays::may_go);
  template <Index Idx>
    requires std::is_same_v<Where, Gpu>
  AutomaticSolver(CsrView<T, Idx, Cpu> matrix, Gpu gpu, const SolveChoices& choices = {})
      : AutomaticSolver(to_device(matrix, gpu).view(), gpu, choices) {}
  template <Index Idx, class From>
  AutomaticSolver(const Csr<T, Idx, From>& matrix, Where where, const SolveChoices& choices = {})
      : AutomaticSolver(matrix.view(), where, choices) {}

  /// As `Solver::solve`, but it may allocate. `max_iterations` limits all attempts together.
  /// An attempt also ends when its residual has long stopped falling, or falls so slowly that a
  /// stronger preconditioner would pay.
  AutomaticResult solve(In b, Out x, const SolveOptions& options = {});

 private:
  struct State;
  detail::Hidden<State> state_;
};

namespace detail {

/// Calls `use` with `in` and `out` on `where`: themselves, or copies of which `out`'s comes back.
template <class T, class Where, class Use>
void with_vectors_on(Where where, std::span<const T> in, std::span<T> out, Use use,
                     bool reads_out = true) {
  if constexpr (std::is_same_v<Where, Cpu>) {
    use(in, out);
  } else {
    const DeviceBuffer<T> device_in = to_device(in, where);
    DeviceBuffer<T> device_out =
        reads_out ? to_device(out, where) : DeviceBuffer<T>(out.size(), where);
    use(device_in.span(), device_out.span());
    download(device_out.data(), out.size_bytes(), out.data(), where.stream);
  }
}

template <class Matrix>
using ValueOf = std::remove_cvref_t<decltype(*std::declval<Matrix>().values.data())>;

}  // namespace detail

/// One solve, from the first guess in x. `a` is a CSR matrix or a view of one. Throws as
/// AutomaticSolver does.
template <class Matrix, class Where, class S = AutomaticSolver<detail::ValueOf<Matrix>, Where>>
AutomaticResult solve(const Matrix& a, typename S::In b, typename S::Out x, Where where,
                      const SolveOptions& options = {}, const SolveChoices& choices = {}) {
  if constexpr (std::is_same_v<decltype(a.view().values), typename S::In>) {
    return S(a.view(), where, choices, detail::Arrays::stay).solve(b, x, options);
  } else {
    return solve(to_device(a.view(), where), b, x, where, options, choices);
  }
}

/// The same on the GPU, for a b and an x on the host.
template <class Matrix>
AutomaticResult solve(const Matrix& a, std::span<const detail::ValueOf<Matrix>> b,
                      std::span<detail::ValueOf<Matrix>> x, Gpu gpu,
                      const SolveOptions& options = {}, const SolveChoices& choices = {}) {
  AutomaticResult result;
  detail::with_vectors_on(gpu, b, x, [&](auto device_b, auto device_x) {
    result = solve(a, device_b, device_x, gpu, options, choices);
  });
  return result;
}

}  // namespace tamis
