// Where a matrix has its entries, whatever its values are.
#pragma once

#include <type_traits>

#include "formats/index_range.hpp"
#include "kernels/backend/array.hpp"
#include "kernels/backend/scalar.hpp"
#include "tamis/csr.hpp"

namespace tamis::detail {

/// Checked CSR arrays on either side. U is unsigned, and every count is below half its range. With
/// no entries, `offsets` may be null.
template <class U>
struct CsrPattern {
  U rows = 0;
  U cols = 0;
  U entries = 0;
  const U* offsets = nullptr;
  const U* columns = nullptr;

  TAMIS_HOST_DEVICE U length(U row) const { return offsets[row + 1] - offsets[row]; }
  TAMIS_HOST_DEVICE U row_of(U entry) const {
    return first_where(U{0}, rows, [&](U row) { return offsets[row + 1] > entry; });
  }
  /// The first entry at a place, or `entries`. It may miss one in a row whose columns don't rise.
  TAMIS_HOST_DEVICE U find(U row, U column) const {
    const U end = offsets[row + 1];
    const U entry = first_where(offsets[row], end, [&](U i) { return columns[i] >= column; });
    return entry < end && columns[entry] == column ? entry : entries;
  }
};

template <Index I>
using Unsigned = std::make_unsigned_t<I>;

template <Index I>
const Unsigned<I>* as_unsigned(const I* indices) {
  return reinterpret_cast<const Unsigned<I>*>(indices);
}

/// The kind of array that callers are given.
template <Index I, class Where>
BufferOn<I, Where> signed_copy(const Unsigned<I>* indices, std::size_t count, Where where) {
  return copy_of(SpanOn<const I, Where>(reinterpret_cast<const I*>(indices), count), where);
}

/// Of a matrix that is known to be valid. Throws ArgumentError if I can't count its rows or
/// columns.
template <Scalar T, Index I, class Where>
CsrPattern<Unsigned<I>> pattern_of(CsrView<T, I, Where> matrix) {
  using U = Unsigned<I>;
  require_indexable("the matrix", matrix.rows, "rows", max_index<I>);
  require_indexable("the matrix", matrix.cols, "columns", max_index<I>);
  return {static_cast<U>(matrix.rows), static_cast<U>(matrix.cols), static_cast<U>(matrix.nnz()),
          as_unsigned(matrix.row_offsets.data()), as_unsigned(matrix.columns.data())};
}

/// Never 0, and the same for either index type on either side. Synchronises.
template <Scalar T, Index I, class Where>
u64 hash_pattern(CsrView<T, I, Where> matrix, Where where);

/// The caller's values, as they are read.
template <class V>
struct SourceValues {
  const V* values;
  bool conjugated = false;

  TAMIS_HOST_DEVICE V operator[](std::size_t entry) const {
    return conjugated ? conjugate(values[entry]) : values[entry];
  }
};

}  // namespace tamis::detail
