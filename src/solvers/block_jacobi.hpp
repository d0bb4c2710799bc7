// Block Jacobi for a process that holds only some of the rows.
#pragma once

#include <cstdint>

#include "tamis/preconditioners.hpp"

namespace tamis::detail {

/// As `block_jacobi`, for the square on a larger matrix's diagonal that starts at `first_row`.
/// Errors name that matrix's rows.
template <Scalar T, Index I, class Where>
Operator<T, Where> block_jacobi_from(std::int64_t first_row, CsrView<T, I> matrix, int block_rows,
                                     Where where);

}  // namespace tamis::detail
