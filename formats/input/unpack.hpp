// Compression and archives, known by their content.
#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/input/input_file.hpp"

struct archive;  // NOLINT(readability-identifier-naming): libarchive names it.

namespace tamis::detail {

/// Undoes gzip, bzip2, xz and zstd, and hands back other bytes as they are.
std::unique_ptr<ByteSource> decompress(const std::string& name, std::unique_ptr<ByteSource> bytes);

/// Whether the bytes are those of a tar or a zip.
bool is_archive(ByteSource& bytes);

/// An archive's members in turn. As a source, it gives the bytes of the current one.
class ArchiveReader : public ByteSource {
 public:
  /// A compressed stream counts as an archive of one member.
  enum class Layer { compression, archive };

  ArchiveReader(std::string name, Layer layer, std::unique_ptr<ByteSource> below);
  /// For a tar or a zip, compressed or not.
  explicit ArchiveReader(const InputFile& file)
      : ArchiveReader(file.name(), Layer::archive, decompress(file.name(), file.from_start())) {}

  /// Moves to the next regular file and gives its name, if there is one.
  std::optional<std::filesystem::path> next_member();
  /// A zip that was written to a pipe doesn't say.
  std::optional<std::int64_t> member_bytes() const { return member_bytes_; }

 protected:
  std::size_t read_some(std::span<char> buffer) override;
  const std::string& name() const { return name_; }

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  Layer layer_;
  std::unique_ptr<ByteSource> below_;
  std::vector<char> block_;
  std::exception_ptr error_;
  bool in_member_ = false;
  bool ended_ = false;
  std::optional<std::int64_t> member_bytes_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace tamis::detail
