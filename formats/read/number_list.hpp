// Vectors as a plain table of numbers, a vector to a column, as numpy.savetxt writes it.
#pragma once

#include <concepts>

#include "formats/input/contents.hpp"
#include "tamis/files.hpp"

namespace tamis::detail {

/// Throws IoError, ParseError and OutOfMemoryError.
template <std::floating_point Real>
AnyMultiVector<Real> read_number_list(Contents contents);

}  // namespace tamis::detail
