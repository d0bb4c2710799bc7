// The main diagonal: mostly one entry a row, but none or several too.
#pragma once

#include "kernels/sparse/gather_sum.hpp"

namespace tamis::detail {

/// A sum for each row that reaches the diagonal. `pattern` is the rows of a matrix from `first_row`
/// on. Synchronises.
template <class U, class Where>
GatherSum<U, Where> find_diagonal(CsrPattern<U> pattern, U first_row, Where where);

}  // namespace tamis::detail
