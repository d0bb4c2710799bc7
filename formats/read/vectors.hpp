// Dense vectors from a file that is already open.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "formats/input/input_file.hpp"
#include "tamis/files.hpp"

namespace tamis::detail {

/// As `tamis::read_any_vectors`.
template <std::floating_point Real>
AnyMultiVector<Real> read_any_vectors(const InputFile& file, std::optional<std::int64_t> length);

/// The first column of the right-hand side of the archive's member `matrix`, if it has one.
template <std::floating_point Real>
std::optional<AnyMultiVector<Real>> read_archived_rhs(const InputFile& file,
                                                      const std::filesystem::path& matrix);

}  // namespace tamis::detail
