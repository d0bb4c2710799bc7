// What a file's name says of its content, in capitals or not. Reading goes by the content itself;
// names serve to find matrices among other files, and to check an output.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>

namespace tamis::detail {

bool has_extension(const std::filesystem::path& file, std::initializer_list<const char*> choices);

/// "a/cant.mtx" for "a/cant.mtx.gz", and for itself.
std::filesystem::path uncompressed_name(const std::filesystem::path& file);

/// Whether it is the name of a .mtx or .npz file, compressed or not.
bool is_matrix_name(const std::filesystem::path& file);

/// Whether it is the name of a tar file, compressed or not.
bool is_archive_name(const std::filesystem::path& file);

/// "cant" for cant.mtx.gz, cant.npz and cant.tar.gz; nothing for a name that is not a matrix's.
std::string matrix_stem(const std::filesystem::path& file);

/// A format that Tamis writes.
struct OutputFormat {
  const char* extension;
  bool may_be_gzipped = false;
};
inline constexpr OutputFormat matrix_market_output{".mtx", true};

/// Throws ArgumentError if the name promises another well-known format.
void require_name_fits(const std::filesystem::path& file, OutputFormat format);

}  // namespace tamis::detail
