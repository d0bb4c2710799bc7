// Plans from Eigen's sparse matrices, and stand-ins for Eigen's ConjugateGradient and BiCGSTAB that
// run on the GPU, or on the CPU where there is none. Link `tamis::eigen`.
#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>

#include "tamis/device.hpp"
#include "tamis/factorisations.hpp"
#include "tamis/multigrid.hpp"
#include "tamis/solve.hpp"

namespace tamis {
namespace detail {

/// Eigen takes any signed integer as an index.
template <class StorageIndex>
using IndexForEigen = std::conditional_t<sizeof(StorageIndex) <= 4, std::int32_t, std::int64_t>;

/// A compressed matrix's arrays, read as CSR; so the transpose, if it is column-major.
template <class Matrix>
auto outer_major_view(const Matrix& a) {
  // A Map's nonZeros() is whatever its maker said, which may be the arrays' capacity.
  const auto entries = static_cast<std::size_t>(a.outerIndexPtr()[a.outerSize()]);
  return CsrView<typename Matrix::Scalar, typename Matrix::StorageIndex>{
      a.outerSize(),
      a.innerSize(),
      {a.outerIndexPtr(), static_cast<std::size_t>(a.outerSize()) + 1},
      {a.innerIndexPtr(), entries},
      {a.valuePtr(), entries}};
}

}  // namespace detail

/// A plan for any sparse matrix, Map or expression. `update_values` takes the values in the
/// matrix's own storage order, as `valuePtr()` has them once it is compressed. Allocates,
/// synchronises and throws as the plan's constructor does; also throws ArgumentError for changing
/// values in the adjoint of a complex column-major matrix.
template <class Matrix, class Where>
SpmvPlan<typename Matrix::Scalar, Where> make_plan(const Eigen::SparseMatrixBase<Matrix>& matrix,
                                                   Where where, PlanOptions options = {}) {
  using T = Matrix::Scalar;
  using Idx = detail::IndexForEigen<typename Matrix::StorageIndex>;
  using Plain = Eigen::SparseMatrix<T, Matrix::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor, Idx>;
  const Matrix& a = matrix.derived();

  bool conjugate = false;
  if (!Matrix::IsRowMajor) {
    conjugate = ComplexScalar<T> && options.operation == Operation::adjoint;
    options.operation =
        options.operation == Operation::plain ? Operation::transpose : Operation::plain;
  }
  if (conjugate && options.changing_values) {
    throw ArgumentError("the adjoint of a complex matrix with changing values must be row-major");
  }
  if constexpr (std::is_base_of_v<Eigen::SparseCompressedBase<Matrix>, Matrix> &&
                std::is_same_v<typename Matrix::StorageIndex, Idx>) {
    // A block's offsets don't start at 0, and a sparse vector has none.
    if (!conjugate && a.isCompressed() && a.outerIndexPtr() && a.outerIndexPtr()[0] == 0) {
      return {detail::outer_major_view(a), where, options};
    }
  }
  Plain copy = a;
  copy.makeCompressed();
  if (conjugate) copy.coeffs() = copy.coeffs().conjugate();
  return {detail::outer_major_view(copy), where, options};
}

namespace detail {
/// A preconditioner that an adapter makes where it solves. Eigen's base class sees one that does
/// nothing.
struct MadeByTamis : Eigen::IdentityPreconditioner {};
}  // namespace detail

// Tamis's preconditioners, for the adapters below. `compute` reads their settings.

struct MultigridPreconditioner : detail::MadeByTamis {
  Eigen::MatrixXd coordinates{};  ///< for elasticity, a row for each node

  template <Scalar T, Index Idx, class Where>
  Operator<T, Where> make(CsrView<T, Idx> matrix, Where where) const {
    const std::span elements(coordinates.data(), static_cast<std::size_t>(coordinates.size()));
    return multigrid(matrix, where, {{elements, coordinates.rows(), coordinates.cols()}});
  }
};

struct IluPreconditioner : detail::MadeByTamis {
  IluOptions options{};

  template <class View, class Where>
  auto make(View matrix, Where where) const {
    return ilu(matrix, where, options);
  }
};

struct IlutPreconditioner : detail::MadeByTamis {
  IlutOptions options{};

  template <class View, class Where>
  auto make(View matrix, Where where) const {
    return ilut(matrix, where, options);
  }
};

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the names are Eigen's

template <class MatrixType, int UpLo = Eigen::Lower,
          class Preconditioner = Eigen::DiagonalPreconditioner<typename MatrixType::Scalar>>
class ConjugateGradient;

template <class MatrixType,
          class Preconditioner = Eigen::DiagonalPreconditioner<typename MatrixType::Scalar>>
class BiCGSTAB;

namespace detail {

/// Notes each new matrix. Nothing in Eigen's base class is virtual, so a caller that holds a solver
/// by its base reaches only this.
template <class Chosen>
struct WatchedPreconditioner : Chosen {
  mutable bool has_new_matrix = false;

  void analyzePattern(const auto& a) { noting().analyzePattern(a); }
  void factorize(const auto& a) { noting().factorize(a); }
  void compute(const auto& a) { noting().compute(a); }

 private:
  Chosen& noting() {
    has_new_matrix = true;
    return *this;
  }
};

}  // namespace detail
}  // namespace tamis

// Clang 16 would take a parameter called Matrix for Eigen::Matrix here.
template <class Stored, int UpLo, class Chosen>
struct Eigen::internal::traits<tamis::ConjugateGradient<Stored, UpLo, Chosen>> {
  using MatrixType = Stored;
  using Preconditioner = tamis::detail::WatchedPreconditioner<Chosen>;
};

template <class Stored, class Chosen>
struct Eigen::internal::traits<tamis::BiCGSTAB<Stored, Chosen>> {
  using MatrixType = Stored;
  using Preconditioner = tamis::detail::WatchedPreconditioner<Chosen>;
};

namespace tamis::detail {

/// `sparseView` would also drop complex entries whose squares underflow.
template <class Dense>
auto without_zeros(const Dense& a) {
  using T = Dense::Scalar;
  Eigen::SparseMatrix<T, Eigen::ColMajor, Eigen::Index> sparse(a.rows(), a.cols());
  for (Eigen::Index column = 0; column < a.cols(); ++column) {
    sparse.startVec(column);
    for (Eigen::Index row = 0; row < a.rows(); ++row) {
      if (a(row, column) != T{}) sparse.insertBack(row, column) = a(row, column);
    }
  }
  sparse.finalize();
  return sparse;
}

/// A plan and its solver, for vectors that live on the host.
template <Scalar T, class Where>
class HostVectorSolver {
 public:
  HostVectorSolver(const auto& matrix, Method method,
                   const Preconditioner<T, Where>& preconditioner)
      : plan_(make_plan(matrix, Where{})), solver_(plan_, method, preconditioner) {}

  SolveResult solve(std::span<const T> b, std::span<T> x, const SolveOptions& options) {
    SolveResult result;
    with_vectors_on(Where{}, b, x,
                    [&](auto in, auto out) { result = solver_.solve(in, out, options); });
    return result;
  }

 private:
  SpmvPlan<T, Where> plan_;
  Solver<T, Where> solver_;
};

/// Eigen's own base class keeps the settings and handles expressions, so the interface is Eigen's
/// by construction. `compute`, `factorize` and solves allocate and synchronise, and throw as Solver
/// does. Threads that solve at once take turns.
template <class Derived, class Chosen>
class EigenSolver : public Eigen::IterativeSolverBase<Derived> {
  using Base = Eigen::IterativeSolverBase<Derived>;
  using T = Base::Scalar;
  using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

 public:
  using Preconditioner = Chosen;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the same object, by its own type
  Chosen& preconditioner() {
    preconditioner_is_lent_ = true;
    return this->m_preconditioner;
  }
  const Chosen& preconditioner() const { return this->m_preconditioner; }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  /// Unlike Eigen's, these copy the matrix: call one again after changing it.
  template <class Matrix>
  Derived& compute(const Eigen::EigenBase<Matrix>& a) {
    require_square(a);
    Base::compute(a);
    prepare(Source::this_matrix);
    return this->derived();
  }
  template <class Matrix>
  Derived& factorize(const Eigen::EigenBase<Matrix>& a) {
    require_square(a);
    Base::factorize(a);
    prepare(Source::this_matrix);
    return this->derived();
  }

  /// |b - A x| / |b| after the last solve, recomputed from x. After a success `error()` is the
  /// method's estimate, which can be far smaller.
  RealOf<T> trueError() const { return static_cast<RealOf<T>>(result_.residual); }
  /// For people: how the last solve ended and, if it failed, the likely cause and what to try.
  std::string message() const { return result_.message(); }
  bool runsOnGpu() const { return on_gpu_ != nullptr; }

  template <class Rhs, class Destination>
  void _solve_vector_with_guess_impl(const Rhs& b, Destination& x) const {
    const std::scoped_lock lock(solving_);
    if (this->m_preconditioner.has_new_matrix ||
        (preconditioner_is_lent_ && uses_jacobi_ && !matches_jacobi(Source::unknown))) {
      prepare(Source::unknown);
    }
    if (!on_gpu_ && !on_cpu_) throw ArgumentError("call compute() before solving");
    const Eigen::Ref<const Vector> rhs(b);
    Vector guess = x;
    const std::span<const T> in(rhs.data(), rhs.size());
    const std::span<T> out(guess.data(), guess.size());
    const SolveOptions options{.tolerance = this->m_tolerance,
                               .max_iterations = this->maxIterations(),
                               .rule = StoppingRule::estimate};
    const SolveResult& result = result_ =
        on_gpu_ ? on_gpu_->solve(in, out, options) : on_cpu_->solve(in, out, options);
    x = guess;
    this->m_iterations = Derived::count_iterations(result);
    // Programs also test `error() <= tolerance()`, so that must agree with `info()`.
    const double error = result.converged()
                             ? std::min<double>(result.estimated_residual, this->m_tolerance)
                         : result.residual > this->m_tolerance
                             ? result.residual
                             : std::max(result.scaled_residual, 2.0 * this->m_tolerance);
    this->m_error = static_cast<RealOf<T>>(result.status == SolveStatus::non_finite ? NAN : error);
    this->m_info = result.converged() ? Eigen::Success : Eigen::NoConvergence;
  }

 private:
  friend Derived;

  /// What the preconditioner was last computed from.
  enum class Source { this_matrix, unknown };

  EigenSolver() = default;
  template <class Matrix>
  explicit EigenSolver(const Eigen::EigenBase<Matrix>& a) : Base((require_square(a), a)) {
    prepare(Source::this_matrix);
  }

  static void require_square(const auto& a) {
    if (a.rows() != a.cols()) throw ArgumentError("the matrix must be square");
  }

  decltype(auto) sparse_matrix() const {
    if constexpr (std::is_same_v<typename Base::MatrixType::StorageKind, Eigen::Dense>) {
      return without_zeros(this->matrix());
    } else {
      return this->matrix();
    }
  }

  /// Whether our Jacobi, which runs on either side, does what the chosen preconditioner does.
  bool matches_jacobi([[maybe_unused]] Source source) const {
    if constexpr (std::is_same_v<Chosen, Eigen::DiagonalPreconditioner<T>>) {
      if (source == Source::this_matrix) return true;
      if (this->m_preconditioner.rows() != this->rows()) {
        throw ArgumentError("the preconditioner must be computed for a matrix of this size");
      }
      const auto ones = Vector::Ones(this->rows());
      return Vector(this->m_preconditioner.solve(ones)) ==
             Vector(Chosen(this->matrix()).solve(ones));
    } else {
      return false;
    }
  }

  void prepare(Source source) const {
    on_gpu_.reset();
    on_cpu_.reset();
    require_square(*this);
    const auto& sparse = sparse_matrix();
    const auto& whole = Derived::whole_matrix(sparse);
    const auto start = [&](auto& solver, auto preconditioner) {
      using Made = std::remove_reference_t<decltype(*solver)>;
      solver = std::make_unique<Made>(whole, Derived::method, std::move(preconditioner));
    };
    const auto start_anywhere = [&](auto preconditioner) {
      gpu_available() ? start(on_gpu_, preconditioner) : start(on_cpu_, preconditioner);
    };
    uses_jacobi_ = matches_jacobi(source);
    if constexpr (std::is_same_v<Chosen, Eigen::IdentityPreconditioner>) {
      start_anywhere(NoPreconditioner{});
    } else if constexpr (std::is_base_of_v<MadeByTamis, Chosen>) {
      using Idx = IndexForEigen<typename std::remove_cvref_t<decltype(whole)>::StorageIndex>;
      Eigen::SparseMatrix<T, Eigen::RowMajor, Idx> by_rows = whole;
      by_rows.makeCompressed();
      const auto view = outer_major_view(by_rows);
      gpu_available() ? start(on_gpu_, this->m_preconditioner.make(view, Gpu{}))
                      : start(on_cpu_, this->m_preconditioner.make(view, Cpu{}));
    } else if (uses_jacobi_) {
      start_anywhere(Jacobi{.allow_zeros = true});
    } else {  // Any other is host code, so the iteration stays beside it.
      const auto apply = [this](std::span<const T> r, std::span<T> z, Cpu) {
        Vector::Map(z.data(), std::ssize(z)) =
            this->m_preconditioner.solve(Vector::Map(r.data(), std::ssize(r)));
      };
      start(on_cpu_, Operator<T, Cpu>{.size = this->rows(), .apply = apply});
    }
    this->m_preconditioner.has_new_matrix = false;
  }

  mutable std::unique_ptr<HostVectorSolver<T, Gpu>> on_gpu_;
  mutable std::unique_ptr<HostVectorSolver<T, Cpu>> on_cpu_;
  mutable SolveResult result_;
  mutable bool uses_jacobi_ = false;
  bool preconditioner_is_lent_ = false;  ///< so that it may change at any time
  mutable std::mutex solving_;
};

}  // namespace tamis::detail

namespace tamis {

/// Eigen's ConjugateGradient: it reads the triangle `Triangle` of the matrix, or all of it for
/// `Eigen::Lower | Eigen::Upper`.
template <class MatrixType, int Triangle, class Preconditioner>
class ConjugateGradient
    : public detail::EigenSolver<ConjugateGradient<MatrixType, Triangle, Preconditioner>,
                                 Preconditioner> {
 public:
  static constexpr int UpLo = Triangle;

  ConjugateGradient() = default;
  template <class Matrix>
  explicit ConjugateGradient(const Eigen::EigenBase<Matrix>& a)
      : ConjugateGradient::EigenSolver(a) {}

 private:
  friend detail::EigenSolver<ConjugateGradient, Preconditioner>;
  static constexpr Cg method{.allow_indefinite = true};

  static decltype(auto) whole_matrix(const auto& a) {
    if constexpr (Triangle == (Eigen::Lower | Eigen::Upper)) {
      return a;
    } else {
      // The entries of both triangles may be too many for the matrix's own index type.
      using Whole = Eigen::SparseMatrix<typename MatrixType::Scalar, Eigen::RowMajor, Eigen::Index>;
      Whole whole;
      whole = Whole(a.template triangularView<Triangle>()).template selfadjointView<Triangle>();
      return whole;
    }
  }

  /// Eigen doesn't count the iteration that converges.
  static Eigen::Index count_iterations(const SolveResult& result) {
    return result.iterations - (result.converged() && result.iterations > 0 ? 1 : 0);
  }
};

/// Eigen's BiCGSTAB.
template <class MatrixType, class Preconditioner>
class BiCGSTAB : public detail::EigenSolver<BiCGSTAB<MatrixType, Preconditioner>, Preconditioner> {
 public:
  BiCGSTAB() = default;
  template <class Matrix>
  explicit BiCGSTAB(const Eigen::EigenBase<Matrix>& a) : BiCGSTAB::EigenSolver(a) {}

 private:
  friend detail::EigenSolver<BiCGSTAB, Preconditioner>;
  static constexpr Bicgstab method{};

  static const auto& whole_matrix(const auto& a) { return a; }
  static Eigen::Index count_iterations(const SolveResult& result) { return result.iterations; }
};

// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

}  // namespace tamis
