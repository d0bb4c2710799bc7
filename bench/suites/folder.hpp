// Which files of a folder are matrices to measure.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tamis::bench {

/// Files that have a matrix's extension, but are not measured.
struct PassedOver {
  std::vector<std::filesystem::path> companions;  ///< Right-hand sides, coordinates and the like
  std::vector<std::filesystem::path> archives;    ///< Those that lie beside their unpacked matrix
};

/// The matrices in and under a folder, in order of name. Follows links. A subfolder that can't be
/// listed counts as one. Throws IoError if the folder can't be listed, or has no matrix.
std::vector<std::filesystem::path> matrices_under(const std::filesystem::path& folder,
                                                  PassedOver& passed_over);

}  // namespace tamis::bench
