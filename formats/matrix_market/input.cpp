// Three layers, each of which passes on what it doesn't recognise: gzip, the other compressions,
// and archives. gzip is zlib's because libarchive skips its checksum. The other two are apart
// because an archive's end comes before the checksum of the stream that holds it.
#include "formats/matrix_market/input.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <limits>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "formats/quote.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_bytes = std::size_t{64} << 10;

/// How much a file may unpack to. Real matrices shrink some tenfold.
class UnpackingLimit {
 public:
  explicit UnpackingLimit(const fs::path& path) {
    std::error_code is_a_pipe;
    const std::uintmax_t size = fs::file_size(path, is_a_pipe);
    if (!is_a_pipe) bytes_left_ = std::max(least_bytes, static_cast<double>(size) * most_growth);
  }

  void take(std::size_t bytes, const std::string& file) {
    bytes_left_ -= static_cast<double>(bytes);
    if (bytes_left_ >= 0) return;
    throw ParseError(
        file, 0,
        fmt::format("it unpacks to over {} times its size; if that is meant, unpack it first",
                    most_growth));
  }

 private:
  static constexpr int most_growth = 200;
  static constexpr double least_bytes = 128 << 20;

  double bytes_left_ = std::numeric_limits<double>::infinity();
};

class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(const fs::path& path)
      : name_(path.string()), limit_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) throw_unreadable();
    gzbuffer(file_.get(), block_bytes / 2);  // Reads of twice this bypass zlib's buffer.
  }

  std::size_t read(std::span<char> buffer) override {
    const int count = gzread(file_.get(), buffer.data(), buffer.size());
    int status = Z_OK;
    gzerror(file_.get(), &status);
    switch (status) {
      case Z_OK:
        limit_.take(count, name_);
        return count;
      case Z_ERRNO:
        throw_unreadable();
      case Z_MEM_ERROR:
        throw std::bad_alloc();
      case Z_BUF_ERROR:
        throw ParseError(name_, 0, "the gzip stream ends early; the file is cut short");
      default:
        throw ParseError(name_, 0, "the gzip stream is damaged or fails its checksum");
    }
  }

 private:
  [[noreturn]] void throw_unreadable() const {
    const std::string cause = std::generic_category().message(errno);
    throw IoError(fmt::format("can't read {}: {}", name_, cause));
  }

  std::string name_;
  UnpackingLimit limit_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

/// One libarchive reader on top of another source.
class ArchiveSource final : public ByteSource {
 public:
  enum class Layer { compression, archive };

  ArchiveSource(const fs::path& path, Layer layer, std::unique_ptr<ByteSource> below)
      : name_(path.string()),
        limit_(path),
        below_(std::move(below)),
        block_(block_bytes),
        archive_(archive_read_new(), archive_read_free) {
    if (!archive_) throw std::bad_alloc();
    if (layer == Layer::compression) {
      archive_read_support_filter_bzip2(archive_.get());
      archive_read_support_filter_xz(archive_.get());
      archive_read_support_filter_zstd(archive_.get());
    } else {
      archive_read_support_format_tar(archive_.get());
      archive_read_support_format_zip_streamable(archive_.get());
    }
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
  }

  /// Moves to the next member, if there is one. Bytes that are no archive count as one member.
  std::optional<fs::path> next_member() {
    // libarchive would skip the rest of a member, but unpack it unseen by the limit.
    for (std::vector<char> skipped(in_member_ ? block_bytes : 0); read_member(skipped) > 0;)
      continue;
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    // A warning here is about a name or an owner, not about content.
    if (error_ || (status < ARCHIVE_OK && status != ARCHIVE_WARN)) fail();
    in_member_ = status != ARCHIVE_EOF;
    if (!in_member_) return std::nullopt;
    const char* name = archive_entry_pathname(entry);
    return name != nullptr ? name : "unnamed.mtx";
  }

  bool is_archive() const {
    const int format = archive_format(archive_.get());
    return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
  }

  std::size_t read(std::span<char> buffer) override {
    if (const std::size_t count = read_member(buffer); count > 0) return count;
    in_member_ = false;
    while (below_->read(block_) > 0) continue;
    return 0;
  }

 private:
  std::size_t read_member(std::span<char> buffer) {
    const auto count =
        in_member_ ? archive_read_data(archive_.get(), buffer.data(), buffer.size()) : 0;
    if (error_ || count < 0) fail();
    limit_.take(count, name_);
    return count;
  }

  /// An exception can't cross libarchive's C frames, so it waits in `error_`.
  static la_ssize_t supply(archive* /*archive*/, void* context, const void** block) noexcept {
    auto& self = *static_cast<ArchiveSource*>(context);
    *block = self.block_.data();
    try {
      return self.error_ ? ARCHIVE_FATAL : static_cast<la_ssize_t>(self.below_->read(self.block_));
    } catch (...) {
      self.error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void fail() const {
    if (error_) std::rethrow_exception(error_);
    const char* cause = archive_error_string(archive_.get());
    throw ParseError(name_, 0,
                     "can't unpack it; it is damaged or cut short" +
                         (cause != nullptr ? ": " + quote(cause) : ""));
  }

  std::string name_;
  UnpackingLimit limit_;
  std::unique_ptr<ByteSource> below_;
  std::vector<char> block_;
  std::exception_ptr error_;
  bool in_member_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

std::unique_ptr<ArchiveSource> open_layers(const fs::path& path) {
  using Layer = ArchiveSource::Layer;
  auto stream =
      std::make_unique<ArchiveSource>(path, Layer::compression, std::make_unique<GzipSource>(path));
  stream->next_member();
  return std::make_unique<ArchiveSource>(path, Layer::archive, std::move(stream));
}

/// macOS adds a hidden "._NAME" beside each file.
bool is_matrix(const fs::path& member) {
  return member.extension() == ".mtx" && !member.filename().string().starts_with("._");
}

}  // namespace

// SuiteSparse keeps the matrix in NAME/NAME.mtx, beside right-hand sides and coordinates. Any other
// archive must hold just one matrix, which is known only after a first pass.
std::unique_ptr<ByteSource> open_unpacked(const fs::path& path) {
  auto source = open_layers(path);
  auto member = source->next_member();
  if (!source->is_archive()) return source;

  std::int64_t matrices = 0;
  for (; member; member = source->next_member()) {
    if (!is_matrix(*member)) continue;
    if (member->stem() == member->parent_path().filename()) return source;
    ++matrices;
  }
  if (std::error_code ignored; matrices == 1 && fs::is_regular_file(path, ignored)) {
    source = open_layers(path);
    while ((member = source->next_member())) {
      if (is_matrix(*member)) return source;
    }
  }
  throw ParseError(path.string(), 0,
                   matrices == 0 ? "the archive holds no .mtx file"
                                 : fmt::format("none of the archive's {} .mtx files is "
                                               "NAME/NAME.mtx; unpack it and name one",
                                               matrices));
}

std::unique_ptr<ByteSource> open_right_hand_side(const fs::path& path) {
  auto source = open_layers(path);
  for (auto member = source->next_member(); member && source->is_archive();
       member = source->next_member()) {
    if (member->filename() == member->parent_path().filename().string() + "_b.mtx") return source;
  }
  return nullptr;
}

std::string ChunkReader::next() {
  std::string text = std::exchange(unfinished_line_, {});
  while (!finished_) {
    const std::size_t old_size = text.size();
    text.resize(old_size + chunk_bytes);
    text.resize(old_size + source_->read({&text[old_size], chunk_bytes}));
    if (text.size() == old_size) {
      finished_ = true;
      if (!text.empty()) text += '\n';
      break;
    }
    // The previous chunk ended between the two halves of a CR LF.
    if (std::exchange(after_carriage_return_, false) && text[0] == '\n') text.erase(0, 1);

    const std::string_view fresh = std::string_view(text).substr(old_size);
    if (old_size + std::min(fresh.find_first_of("\r\n"), fresh.size()) > max_line_bytes) {
      finished_ = true;
      text.resize(max_line_bytes);
    } else if (const std::size_t last = fresh.find_last_of("\r\n"); last != fresh.npos) {
      after_carriage_return_ = fresh.back() == '\r';
      unfinished_line_ = fresh.substr(last + 1);
      text.resize(old_size + last + 1);
      break;
    }
  }
  return text;
}

}  // namespace tamis::detail
