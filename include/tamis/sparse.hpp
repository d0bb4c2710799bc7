// Operations on CSR matrices. Each runs where its matrix is, and gives the same bits every time.
//
// Unless it says otherwise, each allocates, synchronises, and throws OutOfMemoryError, or
// ArgumentError for malformed arrays or a wrong length.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "tamis/csr.hpp"
#include "tamis/hidden.hpp"

namespace tamis {

/// The transpose, not conjugated. No row's columns fall.
template <Scalar T, Index Idx, class Where>
Csr<T, Idx, Where> transpose(CsrView<T, Idx, Where> matrix, Where where = {});

/// The matrix whose entry (i, j) is entry (`row_order[i]`, `column_order[j]`) of the given one. An
/// empty order changes nothing; any other must name each row, or column, once. No row's columns
/// fall.
template <Scalar T, Index Idx, class Where>
Csr<T, Idx, Where> permute(CsrView<T, Idx, Where> matrix, SpanOn<const Idx, Where> row_order,
                           SpanOn<const Idx, Where> column_order, Where where = {});

/// The main diagonal, with repeated entries summed and 0 where there is none.
template <Scalar T, Index Idx, class Where>
BufferOn<T, Where> diagonal(CsrView<T, Idx, Where> matrix, Where where = {});

/// The matrix with each entry (i, j) multiplied by `left[i]` and `right[j]`. Either may be empty.
template <Scalar T, Index Idx, class Where>
Csr<T, Idx, Where> scale(CsrView<T, Idx, Where> matrix, SpanOn<const T, Where> left,
                         SpanOn<const T, Where> right, Where where = {});

// The same for an owning matrix.

template <Scalar T, Index Idx, class Where>
Csr<T, Idx, Where> transpose(const Csr<T, Idx, Where>& matrix, Where where = {}) {
  return transpose(matrix.view(), where);
}
template <Scalar T, Index Idx, class Where>
Csr<T, Idx, Where> permute(const Csr<T, Idx, Where>& matrix, SpanOn<const Idx, Where> row_order,
                           SpanOn<const Idx, Where> column_order, Where where = {}) {
  return permute(matrix.view(), row_order, column_order, where);
}
template <Scalar T, Index Idx, class Where>
BufferOn<T, Where> diagonal(const Csr<T, Idx, Where>& matrix, Where where = {}) {
  return diagonal(matrix.view(), where);
}
template <Scalar T, Index Idx, class Where>
Csr<T, Idx, Where> scale(const Csr<T, Idx, Where>& matrix, SpanOn<const T, Where> left,
                         SpanOn<const T, Where> right, Where where = {}) {
  return scale(matrix.view(), left, right, where);
}

/// Someone else's triplets (row, column, value), in any order.
template <Scalar T, Index Idx = std::int32_t, class Where = Cpu>
struct CooView {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  SpanOn<const Idx, Where> row_indices{};
  SpanOn<const Idx, Where> columns{};
  SpanOn<const T, Where> values{};
};

/// Coordinate form: triplets that own their arrays.
template <Scalar T, Index Idx = std::int32_t, class Where = Cpu>
struct Coo {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  BufferOn<Idx, Where> row_indices{};
  BufferOn<Idx, Where> columns{};
  BufferOn<T, Where> values{};

  CooView<T, Idx, Where> view() const { return {rows, cols, row_indices, columns, values}; }
};

/// The index of the first row and column: 1 in Fortran, MATLAB and Julia.
enum class IndexBase { zero, one };

/// A zero-based CSR matrix, with rising columns, that remembers which triplets make each entry.
/// Move-only.
template <Scalar T, Index Idx, class Where>
class AssembledCsr : public Csr<T, Idx, Where> {
 public:
  AssembledCsr(CooView<T, Idx, Where> triplets, Where where, IndexBase base);

  /// Fills `values` again from new values of the same triplets. Never allocates or synchronises, so
  /// it can be captured. Throws ArgumentError for a wrong length.
  void update_values(SpanOn<const T, Where> triplet_values);

 private:
  struct Map;
  detail::Hidden<Map> map_;
};

/// Sums the triplets that share a place. A sum of 0 stays stored. Host triplets may be assembled on
/// the GPU, which copies them there.
template <Scalar T, Index Idx, class From, class Where>
AssembledCsr<T, Idx, Where> assemble(CooView<T, Idx, From> triplets, Where where,
                                     IndexBase base = IndexBase::zero) {
  if constexpr (std::is_same_v<From, Where>) {
    return {triplets, where, base};
  } else {
    const Coo<T, Idx, Gpu> copy{
        triplets.rows, triplets.cols, to_device(triplets.row_indices, where),
        to_device(triplets.columns, where), to_device(triplets.values, where)};
    return {copy.view(), where, base};
  }
}

template <Scalar T, Index Idx, class From, class Where>
AssembledCsr<T, Idx, Where> assemble(const Coo<T, Idx, From>& triplets, Where where,
                                     IndexBase base = IndexBase::zero) {
  return assemble(triplets.view(), where, base);
}

/// The product A B, with rising columns, and the means to compute it again. Move-only.
template <Scalar T, Index Idx, class Where>
class ProductCsr : public Csr<T, Idx, Where> {
 public:
  ProductCsr(CsrView<T, Idx, Where> a, CsrView<T, Idx, Where> b, Where where);

  /// Fills `values` again from new values of A and B, on the patterns that they had. Never
  /// allocates or synchronises, so it can be captured. Throws ArgumentError for a wrong length.
  void update_values(SpanOn<const T, Where> a_values, SpanOn<const T, Where> b_values);

 private:
  struct Factors;
  detail::Hidden<Factors> factors_;
};

/// The sum alpha A + beta B, with rising columns, and the means to compute it again. Move-only.
template <Scalar T, Index Idx, class Where>
class SumCsr : public Csr<T, Idx, Where> {
 public:
  SumCsr(T alpha, CsrView<T, Idx, Where> a, T beta, CsrView<T, Idx, Where> b, Where where);

  /// As ProductCsr's.
  void update_values(T alpha, SpanOn<const T, Where> a_values, T beta,
                     SpanOn<const T, Where> b_values);

 private:
  struct Terms;
  detail::Hidden<Terms> terms_;
};

/// A B. An entry whose terms cancel stays stored. Also throws ArgumentError for 2^31 or more
/// columns, or more entries than Idx can count.
template <Scalar T, Index Idx, class Where>
ProductCsr<T, Idx, Where> multiply(CsrView<T, Idx, Where> a, CsrView<T, Idx, Where> b,
                                   Where where = {}) {
  return {a, b, where};
}
template <Scalar T, Index Idx, class Where>
ProductCsr<T, Idx, Where> multiply(const Csr<T, Idx, Where>& a, const Csr<T, Idx, Where>& b,
                                   Where where = {}) {
  return {a.view(), b.view(), where};
}

/// alpha A + beta B, with an entry wherever either has one. A factor of 0 hides Inf and NaN.
template <Scalar T, Index Idx, class Where>
SumCsr<T, Idx, Where> add(std::type_identity_t<T> alpha, CsrView<T, Idx, Where> a,
                          std::type_identity_t<T> beta, CsrView<T, Idx, Where> b,
                          Where where = {}) {
  return {alpha, a, beta, b, where};
}
template <Scalar T, Index Idx, class Where>
SumCsr<T, Idx, Where> add(std::type_identity_t<T> alpha, const Csr<T, Idx, Where>& a,
                          std::type_identity_t<T> beta, const Csr<T, Idx, Where>& b,
                          Where where = {}) {
  return {alpha, a.view(), beta, b.view(), where};
}

}  // namespace tamis
