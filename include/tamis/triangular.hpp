// Solving with a sparse triangular matrix, which is analysed once.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tamis/csr.hpp"
#include "tamis/hidden.hpp"

namespace tamis {

/// The part of a square matrix that is used. A `unit` one has ones on its diagonal, whatever is
/// stored there.
enum class Triangle { lower, upper, unit_lower, unit_upper };

/// x = T^-1 b, with the same bits every time. Move-only.
template <Scalar T, class Where>
class TriangularPlan {
 public:
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;

  /// Keeps its own copy of the triangle, and ignores the matrix's other entries. Allocates and
  /// synchronises. Throws OutOfMemoryError, or ArgumentError for a malformed matrix, one that isn't
  /// square, 2^31 or more rows or entries, or a diagonal entry that it can't divide by, whose row
  /// it names.
  template <Index Idx>
  TriangularPlan(CsrView<T, Idx, Where> matrix, Triangle triangle, Where where);
  template <Index Idx>
    requires std::is_same_v<Where, Gpu>
  TriangularPlan(CsrView<T, Idx, Cpu> matrix, Triangle triangle, Where gpu)
      : TriangularPlan(to_device(matrix, gpu).view(), triangle, gpu) {}
  template <Index Idx, class From>
  TriangularPlan(const Csr<T, Idx, From>& matrix, Triangle triangle, Where where)
      : TriangularPlan(matrix.view(), triangle, where) {}

  /// x may be b itself. Never allocates or synchronises, so it can be captured in a graph. Threads
  /// may call it at once, but a graph that solves in place must not overlap another solve in place.
  /// Throws ArgumentError for a wrong length, or any other overlap.
  void solve(In b, Out x) const { solve(b, x, where()); }
  /// The same on another stream, whose work must end before the plan does; or on other threads.
  void solve(In b, Out x, Where on) const;

  /// Takes new values for the whole matrix, in the order of its arrays. Never allocates or
  /// synchronises, so a zero on the diagonal shows only as Inf or NaN in x. Throws ArgumentError
  /// for a wrong length.
  void update_values(In values);

  std::int64_t rows() const;
  /// The length of the longest chain of rows that each need the one before. Rows of one level are
  /// solved side by side, and the levels in turn.
  std::int64_t levels() const;
  Where where() const;

 private:
  struct State;
  detail::Hidden<State> state_;
};

}  // namespace tamis
