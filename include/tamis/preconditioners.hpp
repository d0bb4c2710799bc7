// What a solver can use as an approximate inverse of its matrix.
#pragma once

#include <variant>

#include "tamis/csr.hpp"
#include "tamis/operator.hpp"

namespace tamis {

/// Divides by the matrix's diagonal; does nothing for an Operator that has no `diagonal`.
struct Jacobi {
  /// Leaves a row unscaled if its diagonal entry is zero or missing, which is otherwise an error.
  bool allow_zeros = false;
};

struct NoPreconditioner {};

/// A polynomial in D^-1 A, for a positive definite A with diagonal D; in A alone if an operator has
/// no `diagonal`. It trades a solver's sums for products.
struct Chebyshev {
  /// The products with A that one application takes. An even degree stays positive definite even
  /// if `largest` is too small.
  int degree = 4;
  double largest = 0;   ///< a bound on the eigenvalues of D^-1 A; 0 has it estimated
  double smallest = 0;  ///< the least eigenvalue worth damping; 0 means `largest` / 30
};

/// An Operator here is your own preconditioner. It must be linear, except in flexible GMRES, and
/// for CG and MINRES positive definite.
template <Scalar T, class Where>
using Preconditioner = std::variant<Jacobi, NoPreconditioner, Chebyshev, Operator<T, Where>>;

inline constexpr int max_jacobi_block = 32;

namespace detail {
template <Scalar T, Index Idx, class Where>
Operator<T, Where> make_block_jacobi(CsrView<T, Idx, Where> matrix, int block_rows, Where where);
}

/// The inverses of the blocks on the matrix's diagonal, each of `block_rows` rows except perhaps
/// the last. It is built on `where`, to which a host matrix is copied first. This and its `update`
/// allocate and synchronise. They throw ArgumentError for a malformed matrix, one that isn't
/// square, or a singular block, whose rows they name.
template <Scalar T, Index Idx, class From, class Where>
Operator<T, Where> block_jacobi(CsrView<T, Idx, From> matrix, int block_rows, Where where) {
  return detail::make_block_jacobi(detail::on_side(matrix, where).view(), block_rows, where);
}

template <Scalar T, Index Idx, class From, class Where>
Operator<T, Where> block_jacobi(const Csr<T, Idx, From>& matrix, int block_rows, Where where) {
  return block_jacobi(matrix.view(), block_rows, where);
}

}  // namespace tamis
