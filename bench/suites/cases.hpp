// The matrices to work on: where each comes from, and how it is loaded.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/dynamic/open_matrix.hpp"

namespace tamis::bench {

using Case = dynamic::MatrixSource;

/// Files that have a matrix's extension, but are not measured.
struct PassedOver {
  std::vector<std::filesystem::path> companions;  ///< Right-hand sides, coordinates and the like
  std::vector<std::filesystem::path> archives;    ///< Those that lie beside their unpacked matrix
};

/// A case for each generator spec or file, where a folder means the matrices in and under it, in
/// order of name. A matrix that is named twice comes once. Throws ArgumentError for a bad spec, and
/// IoError for a path that doesn't exist and a folder with no matrix.
std::vector<Case> make_cases(std::span<const std::string> arguments, GeneratedValues default_values,
                             PassedOver* passed_over = nullptr);

/// "quick", "large" or "applications", which keep their own values. Throws ArgumentError for any
/// other name.
std::vector<Case> suite_cases(const std::string& suite, GeneratedValues values,
                              std::uint64_t seed = 0);

/// For a program that takes only real matrices with 32-bit indices.
template <Scalar T>
Csr<T> load(const Case& matrix) {
  return dynamic::OpenMatrix(matrix).load<T, std::int32_t>();
}

}  // namespace tamis::bench
