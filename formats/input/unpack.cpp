// Three layers: gzip, the other compressions, and archives. gzip is zlib's because libarchive skips
// its checksum. The other two are apart because an archive's end comes before the checksum of the
// stream that holds it.
#include "formats/input/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <clocale>
#include <utility>

#include "src/runtime/text.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

using Layer = ArchiveReader::Layer;

constexpr std::string_view gzip_signature = "\x1f\x8b";

void drain_padding(ByteSource& bytes, const std::string& name) {
  if (bytes.drain(max_spare_bytes)) return;
  throw ParseError(name, 0,
                   fmt::format("over {} MiB follow the end of its data", max_spare_bytes >> 20));
}

class GzipReader final : public ByteSource {
 public:
  GzipReader(std::string name, std::unique_ptr<ByteSource> below)
      : ByteSource(true), name_(std::move(name)), below_(std::move(below)), block_(block_bytes) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, gzip_wrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() override { inflateEnd(&stream_); }

 private:
  std::size_t read_some(std::span<char> buffer) override {
    const uInt room = std::min<std::size_t>(buffer.size(), 1 << 30);
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = room;
    while (stream_.avail_out == room && !ended_) {
      refill();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status == Z_STREAM_END) {
        // As in gzip itself, another stream may follow, and anything else is padding.
        refill();
        ended_ = stream_.avail_in == 0 || *stream_.next_in != gzip_signature[0];
        if (ended_) drain_padding(*below_, name_);
        inflateReset(&stream_);
      } else if (status != Z_OK) {
        throw ParseError(name_, 0,
                         status == Z_BUF_ERROR
                             ? "the gzip stream ends early; the file is cut short"
                             : "the gzip stream is damaged or fails its checksum");
      }
    }
    return room - stream_.avail_out;
  }

  void refill() {
    if (stream_.avail_in > 0) return;
    stream_.avail_in = below_->read(block_);
    stream_.next_in = reinterpret_cast<Bytef*>(block_.data());
  }

  std::string name_;
  std::unique_ptr<ByteSource> below_;
  std::vector<char> block_;
  z_stream stream_{};
  bool ended_ = false;
};

std::unique_ptr<archive, int (*)(archive*)> new_reader(Layer layer) {
  archive* reader = archive_read_new();
  if (reader == nullptr) throw std::bad_alloc();
  if (layer == Layer::compression) {
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
  } else {
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip_streamable(reader);
  }
  return {reader, archive_read_free};
}

/// Asks libarchive of the first block, which may be too little for it to start decompressing.
bool has_layer(ByteSource& bytes, Layer layer) {
  const auto reader = new_reader(layer);
  const std::string_view head = bytes.peek();
  const bool opens = archive_read_open_memory(reader.get(), head.data(), head.size()) == ARCHIVE_OK;
  return layer == Layer::archive ? opens : !opens || archive_filter_count(reader.get()) > 1;
}

/// libarchive gives a name outside ASCII only if the thread's locale is UTF-8.
class Utf8Scope {
 public:
  Utf8Scope() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  Utf8Scope(const Utf8Scope&) = delete;
  Utf8Scope& operator=(const Utf8Scope&) = delete;
  ~Utf8Scope() { uselocale(before_); }

 private:
  locale_t before_;
};

}  // namespace

std::unique_ptr<ByteSource> decompress(const std::string& name, std::unique_ptr<ByteSource> bytes) {
  if (bytes->peek().starts_with(gzip_signature)) {
    bytes = std::make_unique<GzipReader>(name, std::move(bytes));
  }
  if (!has_layer(*bytes, Layer::compression)) return bytes;
  auto stream = std::make_unique<ArchiveReader>(name, Layer::compression, std::move(bytes));
  stream->next_member();
  return stream;
}

bool is_archive(ByteSource& bytes) { return has_layer(bytes, Layer::archive); }

ArchiveReader::ArchiveReader(std::string name, Layer layer, std::unique_ptr<ByteSource> below)
    : ByteSource(true),
      name_(std::move(name)),
      layer_(layer),
      below_(std::move(below)),
      block_(block_bytes),
      archive_(new_reader(layer)) {
  // An exception can't cross libarchive's C frames, so it waits in `error_`.
  const auto supply = [](archive*, void* context, const void** block) noexcept -> la_ssize_t {
    auto& self = *static_cast<ArchiveReader*>(context);
    *block = self.block_.data();
    try {
      if (!self.error_) return static_cast<la_ssize_t>(self.below_->read(self.block_));
    } catch (...) {
      self.error_ = std::current_exception();
    }
    return ARCHIVE_FATAL;
  };
  const auto pass_over = [](archive*, void* context, la_int64_t bytes) -> la_int64_t {
    return static_cast<ArchiveReader*>(context)->below_->skip(bytes);
  };
  if (archive_read_open2(archive_.get(), this, nullptr, supply, pass_over, nullptr) != ARCHIVE_OK) {
    fail();
  }
}

std::optional<std::filesystem::path> ArchiveReader::next_member() {
  const Utf8Scope utf8;
  while (!ended_) {
    // To skip a member of unknown size, libarchive looks for a mark that data may hold by chance.
    for (std::string skipped; in_member_ && !member_bytes_;) {
      skipped.resize(block_bytes);
      ArchiveReader::read_some(skipped);
    }
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    // A warning here is about a name or an owner, not about content.
    if (error_ || (status < ARCHIVE_OK && status != ARCHIVE_WARN)) fail();
    ended_ = status == ARCHIVE_EOF;
    in_member_ = !ended_;
    if (ended_) {
      drain_padding(*below_, name_);
      break;
    }
    member_bytes_.reset();
    if (archive_entry_size_is_set(entry) != 0) member_bytes_ = archive_entry_size(entry);
    const char* member = archive_entry_pathname(entry);
    if (member != nullptr && archive_entry_filetype(entry) == AE_IFREG) return member;
  }
  return std::nullopt;
}

std::size_t ArchiveReader::read_some(std::span<char> buffer) {
  if (!in_member_) return 0;
  const auto count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
  if (error_ || count < 0) fail();
  in_member_ = count > 0;
  if (!in_member_ && layer_ == Layer::compression) drain_padding(*below_, name_);
  return count;
}

void ArchiveReader::fail() const {
  if (error_) std::rethrow_exception(error_);
  const char* cause = archive_error_string(archive_.get());
  throw ParseError(name_, 0,
                   "can't unpack it; it is damaged or cut short" +
                       (cause != nullptr ? ": " + text::quote(cause) : ""));
}

}  // namespace tamis::detail
