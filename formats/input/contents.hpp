// From a file as the user has it to the bytes of the one matrix or vector in it.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "formats/input/input_file.hpp"

namespace tamis::detail {

/// Either `text` or `npz`. If an archive turns out to hold a second matrix, reading them to their
/// end throws ParseError.
struct Contents {
  std::string name;
  std::unique_ptr<ByteSource> text{};
  std::optional<InputFile> npz{};
  std::filesystem::path member{};  ///< Empty unless they were one of an archive's files
};

/// Throws IoError and ParseError. A pipe's contents can be opened again only if it is an archive.
Contents open_contents(const InputFile& file);

/// The member NAME_b in the folder of the member `matrix`, if the archive has one.
std::optional<Contents> open_right_hand_side(const InputFile& file,
                                             const std::filesystem::path& matrix);

}  // namespace tamis::detail
