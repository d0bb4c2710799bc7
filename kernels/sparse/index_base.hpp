// Indices that start from 1, as in Fortran.
#pragma once

#include <cstddef>

#include "tamis/csr.hpp"

namespace tamis::detail {

/// Takes 1 from each. The least value of I wraps round, and so stays out of range.
template <Index I, class Where>
void count_from_zero(I* indices, std::size_t count, Where where);

}  // namespace tamis::detail
