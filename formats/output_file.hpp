// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib names it.

namespace tamis::detail {

/// Opens or creates a file to add to its end, and answers as `open` does. A name like /dev/stdout
/// gives a copy of that descriptor: opened anew, a file would get a second offset, and its owner
/// would write over our bytes.
int open_to_append(const std::filesystem::path& path);

/// Writes beside the target, and renames on `commit`; without it, the target stays as it was. A
/// name that ends in ".gz" is compressed. A pipe or a device is written directly. Throws IoError.
class OutputFile {
 public:
  enum class Gzip { by_name, never };

  explicit OutputFile(std::filesystem::path path, Gzip gzip = Gzip::by_name);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

 private:
  void open_draft(std::filesystem::file_status target);
  /// Does nothing if the draft has a name. `create` answers as a system call does.
  void name_draft(const std::function<int(const char* name)>& create);
  void discard() noexcept;
  [[noreturn]] void fail();

  std::filesystem::path path_;
  std::filesystem::path target_;  ///< `path_` with its links followed; empty when writing directly
  std::filesystem::path draft_;   ///< Empty while it has no name
  int descriptor_ = -1;
  gzFile_s* stream_ = nullptr;
};

}  // namespace tamis::detail
