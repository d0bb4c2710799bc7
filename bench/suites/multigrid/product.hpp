#pragma once

#include "bench/suites/cases.hpp"

namespace tamis::bench {

/// Adds a benchmark of A A on the GPU, beside cuSPARSE's.
void add_product(const Case& matrix);

}  // namespace tamis::bench
