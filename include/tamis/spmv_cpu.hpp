// The plan on the CPU.
#pragma once

#include <span>

#include "tamis/spmv_fwd.hpp"

namespace tamis {

/// y = alpha A x + beta y on OpenMP threads, with the same bits at any thread count. Move-only.
template <Scalar T>
class SpmvPlan<T, Cpu> : public detail::PlanFacts<Cpu> {
 public:
  /// Checks the matrix and packs a copy of it. Allocates. Throws ArgumentError (also for 2^31 or
  /// more columns) or OutOfMemoryError.
  template <Index Idx>
  SpmvPlan(CsrView<T, Idx> matrix, Cpu cpu, PlanOptions options = {});
  template <Index Idx>
  SpmvPlan(const Csr<T, Idx>& matrix, Cpu cpu, PlanOptions options = {})
      : SpmvPlan(matrix.view(), cpu, options) {}

  /// Never allocates; threads may call it at once.
  /// Inside an OpenMP region it runs on the calling thread alone.
  /// Throws ArgumentError for wrong lengths, or if x overlaps y.
  void apply(T alpha, std::span<const T> x, T beta, std::span<T> y) const;
  /// y = A x.
  void apply(std::span<const T> x, std::span<T> y) const { apply(T{1}, x, T{0}, y); }

  /// Y = alpha A X + beta Y, for any number of vectors in either order; many are fastest row-major.
  /// Also throws ArgumentError if a view doesn't fit its span.
  void apply(T alpha, MultiVectorView<const T, Cpu> x, T beta, MultiVectorView<T, Cpu> y) const;
  /// y = A x, and `dot[0]` = conj(w) . y in the same pass. w may be x; nothing else overlaps.
  void apply_dot(std::span<const T> x, std::span<T> y, std::span<const T> w,
                 std::span<T> dot) const;

  /// Takes new values, in the order of the matrix that the plan was made from. Never allocates.
  /// Throws ArgumentError for a wrong length, or unless the plan was made with `changing_values`.
  void update_values(std::span<const T> values);

  /// Copies the values as they are now, in that same order. Throws as `update_values` does.
  void values(std::span<T> out) const;

  /// Copies the main diagonal, with 0 where the matrix has no entry. Never allocates. Throws
  /// ArgumentError unless `out` has min(rows, cols) elements.
  void diagonal(std::span<T> out) const;

 private:
  struct State;
  detail::Hidden<State> state_;
};

}  // namespace tamis
