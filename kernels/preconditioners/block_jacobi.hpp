// Block Jacobi for one process's rows.
#pragma once

#include "tamis/preconditioners.hpp"

namespace tamis::detail {

/// `own` is the rows of a square matrix from `first_row` on, and is valid.
template <Scalar T, Index I, class Where>
Operator<T, Where> block_jacobi_from(std::int64_t first_row, CsrView<T, I, Where> own,
                                     int block_rows, Where where);

}  // namespace tamis::detail
