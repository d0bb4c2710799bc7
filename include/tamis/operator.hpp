// A matrix or a preconditioner that is known only by what it does to a vector.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "tamis/types.hpp"
#include "tamis/where.hpp"

namespace tamis {

/// How an operator's rows, and those of its vectors, are shared among processes. All of them make
/// the same solver calls with the same options, and get the same result.
template <class Where>
struct Distribution {
  std::int64_t first_row = 0;   ///< of this process
  std::int64_t total_rows = 0;  ///< of all processes

  /// Replaces each number by its sum over all processes, which must have the same bits in each. On
  /// a GPU it does so in the order of `on.stream`. Every sum that a solver takes goes through here.
  std::function<void(SpanOn<double, Where> sums, Where on)> all_reduce{};
};

/// Your own matrix or preconditioner, and the form that Tamis's preconditioners take. Only `size`
/// and `apply` are needed. Whatever a function throws passes through the solver, which stays
/// usable.
template <Scalar T, class Where>
struct Operator {
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;

  std::int64_t size = 0;  ///< the length of y, and of x too unless `cols` is given
  Where where{};          ///< where a solver for this matrix runs

  /// y = A x, without reading y. On a GPU, in the order of `on.stream`.
  std::function<void(In x, Out y, Where on)> apply{};

  /// On a GPU, a promise that `apply`, `apply_dot` and `all_reduce` only enqueue work on
  /// `on.stream`, whichever stream that is, and the same work every time. A solver then records
  /// them in graphs. Without it they may do anything, and `on` is always the solver's `where`.
  bool capturable = false;

  /// Writes the main diagonal, in the order of `where`'s stream. Without it, Jacobi does nothing.
  std::function<void(Out diagonal)> diagonal{};

  /// y = A x and dot[0] = conj(w) . y, over this process's rows. It saves a pass over the vectors.
  std::function<void(In x, Out y, In w, Out dot, Where on)> apply_dot{};

  Distribution<Where> distribution{};  ///< left empty, there is one process

  std::optional<std::int64_t> cols{};  ///< the length of x, for a matrix that isn't square

  /// x = A^H y, as `apply` does its product.
  std::function<void(In y, Out x, Where on)> apply_adjoint{};

  /// Makes a preconditioner follow new values of its matrix, given in the order of that matrix's
  /// CSR arrays. What `apply` enqueues must stay the same.
  std::function<void(In values)> update{};

  /// The `PlanReport::pattern_hash` of the matrix whose values `update` takes; 0 means any.
  std::uint64_t pattern_hash = 0;
};

}  // namespace tamis
