#include "formats/input/chunk_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

/// By its byte order mark, or by the zero beside each ASCII character.
bool is_utf16(std::string_view head) {
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) return true;
  const auto is_ascii = [&](int k) { return (head[k] == 0) != (head[k + 1] == 0); };
  return head.size() >= 6 && is_ascii(0) && is_ascii(2) && is_ascii(4);
}

}  // namespace

ChunkReader::ChunkReader(std::string name, std::unique_ptr<ByteSource> source)
    : name_(std::move(name)), source_(std::move(source)) {
  const std::string_view head = source_->peek();
  if (is_utf16(head)) throw ParseError(name_, 0, "the text is UTF-16; save it as ASCII or UTF-8");
  if (std::string mark = "\xef\xbb\xbf"; head.starts_with(mark)) source_->read(mark);
}

std::string ChunkReader::next() {
  std::string text = std::exchange(unfinished_line_, {});
  while (!finished_) {
    const std::size_t old_size = text.size();
    text.resize(old_size + chunk_bytes);
    text.resize(old_size + source_->read({&text[old_size], chunk_bytes}));
    bytes_left_ -= static_cast<std::int64_t>(text.size() - old_size);
    if (bytes_left_ < 0 && source_->is_unpacked()) {
      throw ParseError(name_, 0,
                       fmt::format("it unpacks to over {} MiB of text that holds no entries",
                                   max_spare_bytes >> 20));
    }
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
