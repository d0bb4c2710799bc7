#include "formats/file_names.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "tamis/error.hpp"

namespace tamis::detail {

namespace fs = std::filesystem;

bool has_extension(const fs::path& file, std::initializer_list<const char*> choices) {
  const fs::path extension = file.extension();
  return std::ranges::any_of(
      choices, [&](const char* choice) { return strcasecmp(extension.c_str(), choice) == 0; });
}

fs::path uncompressed_name(const fs::path& file) {
  const bool compressed = has_extension(file, {".gz", ".bz2", ".xz", ".zst"});
  return compressed ? file.parent_path() / file.stem() : file;
}

bool is_matrix_name(const fs::path& file) {
  return has_extension(uncompressed_name(file), {".mtx", ".npz"});
}

bool is_archive_name(const std::filesystem::path& file) {
  return has_extension(uncompressed_name(file), {".tar", ".tgz"});
}

std::string matrix_stem(const std::filesystem::path& file) {
  return is_matrix_name(file) || is_archive_name(file) ? uncompressed_name(file).stem().string()
                                                       : "";
}

void require_name_fits(const fs::path& file, OutputFormat format) {
  const fs::path name = format.may_be_gzipped && has_extension(file, {".gz"}) ? file.stem() : file;
  const bool names_a_format =
      uncompressed_name(name) != name ||
      has_extension(name,
                    {".tar", ".tgz",  ".tbz",  ".tbz2", ".txz",  ".tzst", ".zip", ".7z",   ".rar",
                     ".lz4", ".lzma", ".zstd", ".mtx",  ".npz",  ".npy",  ".mat", ".h5",   ".hdf5",
                     ".rb",  ".rsa",  ".rua",  ".csv",  ".tsv",  ".xlsx", ".png", ".jpg",  ".jpeg",
                     ".tif", ".tiff", ".bmp",  ".gif",  ".webp", ".pgm",  ".ppm", ".jsonl"});
  if (!names_a_format || has_extension(name, {format.extension})) return;
  throw ArgumentError(
      fmt::format("can't write {0}: this output is never a {1} file; end its name in {2}{3}",
                  file.string(), name.extension().string(), format.extension,
                  format.may_be_gzipped ? fmt::format(" or {}.gz", format.extension) : ""));
}

}  // namespace tamis::detail
