// Dense vectors from a file that is already open.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "formats/input/contents.hpp"
#include "tamis/files.hpp"

namespace tamis::detail {

/// A plain table of numbers, a vector to a column, as numpy.savetxt writes it. Throws IoError,
/// ParseError and OutOfMemoryError.
template <std::floating_point Real>
AnyMultiVector<Real> read_number_list(Contents contents);

/// As `tamis::read_any_vectors`.
template <std::floating_point Real>
AnyMultiVector<Real> read_any_vectors(const InputFile& file, std::optional<std::int64_t> length);

/// The first column of the right-hand side of the archive's member `matrix`, if it has one.
template <std::floating_point Real>
std::optional<AnyMultiVector<Real>> read_archived_rhs(const InputFile& file,
                                                      const std::filesystem::path& matrix);

}  // namespace tamis::detail
