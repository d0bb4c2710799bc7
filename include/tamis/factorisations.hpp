// Incomplete factorisations, as preconditioners.
//
// Each is built for `where`, from a matrix that is there or on the host. It holds a vector of its
// own, so it and its copies serve one solve at a time. Making one, and its `update`, allocate and
// synchronise. They throw OutOfMemoryError, or ArgumentError for a malformed matrix, one that isn't
// square, or one with 2^31 or more rows or entries. An `update` that throws changes nothing.
#pragma once

#include "tamis/csr.hpp"
#include "tamis/operator.hpp"

namespace tamis {

struct IluOptions {
  /// Eliminates the rows in the matrix's own order, and not colour by colour. That usually takes
  /// fewer iterations, but few rows can be solved side by side, so it suits a CPU with few cores.
  bool keep_order = false;
};

struct IlutOptions {
  /// New entries are dropped if they are smaller than this, relative to their row.
  double drop_tolerance = 1e-4;
  /// The factors hold at most this many times the matrix's entries and diagonal. The drop tolerance
  /// is raised until they do. At least 1.
  double max_fill = 10;
  /// If off, factors that don't fit are an ArgumentError.
  bool may_raise_tolerance = true;
};

namespace detail {
template <Scalar T, Index Idx, class Where>
Operator<T, Where> make_ilu(CsrView<T, Idx, Where> matrix, Where where, IluOptions options);
template <Scalar T, Index Idx, class Where>
Operator<T, Where> make_ilut(CsrView<T, Idx> matrix, Where where, IlutOptions options);
}  // namespace detail

/// ILU(0): factors with the pattern of A + A^T, found and applied on `where`. For a Hermitian
/// matrix with a diagonal of one sign it is incomplete Cholesky, IC(0), and definite, as CG and
/// MINRES need. Where a pivot would be tiny, or there of the wrong sign, it factors the matrix with
/// a larger diagonal. If that can't help, it throws ArgumentError and names the row.
template <Scalar T, Index Idx, class From, class Where>
Operator<T, Where> ilu(CsrView<T, Idx, From> matrix, Where where, IluOptions options = {}) {
  return detail::make_ilu(detail::on_side(matrix, where).view(), where, options);
}

/// Threshold ILU, for matrices with a weak or missing diagonal. It is found on the host and applied
/// on `where`. Rows are matched to large entries, scaled and ordered for little fill; a pivot that
/// is still zero is replaced. It isn't Hermitian, so use it with GMRES or BiCGSTAB. `update` keeps
/// the order, the pivots' places and the pattern. Also throws ArgumentError for options out of
/// range.
template <Scalar T, Index Idx, class From, class Where>
Operator<T, Where> ilut(CsrView<T, Idx, From> matrix, Where where, IlutOptions options = {}) {
  if constexpr (std::is_same_v<From, Cpu>) {
    return detail::make_ilut(matrix, where, options);
  } else {
    return detail::make_ilut(to_host(matrix, where.stream).view(), where, options);
  }
}

// The same for an owning matrix.

template <Scalar T, Index Idx, class From, class Where>
Operator<T, Where> ilu(const Csr<T, Idx, From>& matrix, Where where, IluOptions options = {}) {
  return ilu(matrix.view(), where, options);
}
template <Scalar T, Index Idx, class From, class Where>
Operator<T, Where> ilut(const Csr<T, Idx, From>& matrix, Where where, IlutOptions options = {}) {
  return ilut(matrix.view(), where, options);
}

}  // namespace tamis
