// A caller's pattern in 32-bit indices, for code that is compiled for no others.
#pragma once

#include <string>

#include "kernels/backend/loops.hpp"
#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// It refers to the caller's arrays if they will do. Its `offsets` are never null.
template <class Where>
struct NarrowPattern {
  CsrPattern<u32> pattern;
  Array<u32, Where> offsets{};
  Array<u32, Where> columns{};
};

template <Index I, class Where>
const u32* narrow_indices(const I* indices, u32 count, Array<u32, Where>& copy, Where where) {
  if constexpr (sizeof(I) == sizeof(u32)) {
    if (indices != nullptr) return as_unsigned(indices);
  }
  copy = tabulate<u32>(count, where, [=] TAMIS_LAMBDA(u32 i) {
    return indices != nullptr ? static_cast<u32>(indices[i]) : 0;
  });
  return copy.data();
}

/// Checks the matrix. Throws ArgumentError, which names `user`, if it is too large. Synchronises.
template <Scalar T, Index I, class Where>
NarrowPattern<Where> narrow_pattern(const char* user, CsrView<T, I, Where> matrix, Where where) {
  validate(matrix, where);
  const std::int64_t most = std::max({matrix.rows, matrix.cols, matrix.nnz()});
  if (most > max_index<std::int32_t>) {
    throw ArgumentError(std::string(user) + " takes fewer than 2^31 rows or entries, not " +
                        std::to_string(most));
  }
  NarrowPattern<Where> narrow;
  CsrPattern<u32>& pattern = narrow.pattern;
  pattern.rows = static_cast<u32>(matrix.rows);
  pattern.cols = static_cast<u32>(matrix.cols);
  pattern.entries = static_cast<u32>(matrix.nnz());
  const I* offsets = matrix.row_offsets.empty() ? nullptr : matrix.row_offsets.data();
  pattern.offsets = narrow_indices(offsets, pattern.rows + 1, narrow.offsets, where);
  pattern.columns = narrow_indices(matrix.columns.data(), pattern.entries, narrow.columns, where);
  return narrow;
}

}  // namespace tamis::detail
