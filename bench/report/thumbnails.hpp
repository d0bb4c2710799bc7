// A matrix's structure, as two small pictures in HTML. Each is empty if none was recorded.
#pragma once

#include <string>

#include "tamis/bench.hpp"

namespace tamis::bench::report {

std::string sparsity_picture(const Matrix& matrix);

/// Has room for `bins`, so that several line up.
std::string row_length_histogram(const Structure& structure, std::size_t bins);

}  // namespace tamis::bench::report
