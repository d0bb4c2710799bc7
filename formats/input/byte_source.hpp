// Bytes that are read once, from start to end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "src/runtime/host_memory.hpp"

namespace tamis::detail {

/// Every call throws IoError, or ParseError for damaged packing.
class ByteSource {
 public:
  static constexpr std::size_t block_bytes = std::size_t{64} << 10;

  explicit ByteSource(bool is_unpacked) : is_unpacked_(is_unpacked) {}
  virtual ~ByteSource() = default;

  /// Fills the buffer, except at the end, which comes only once every checksum on the way has been
  /// verified.
  std::size_t read(std::span<char> buffer) {
    std::size_t filled = head_.copy(buffer.data(), buffer.size());
    head_.erase(0, filled);
    for (std::size_t count = 1; count > 0 && filled < buffer.size(); filled += count) {
      count = read_some(buffer.subspan(filled));
    }
    return filled;
  }

  /// The next block, which stays unread.
  std::string_view peek() {
    std::string block(block_bytes, '\0');
    block.resize(read(block));
    return head_ = std::move(block);
  }

  /// Passes over those of the next `bytes` that needn't be read for it, and returns their number.
  std::int64_t skip(std::int64_t bytes) { return head_.empty() ? skip_some(bytes) : 0; }

  /// Reads and drops the rest. Returns false, early, if that is over `limit` bytes.
  bool drain(std::int64_t limit = INT64_MAX) {
    std::string block(block_bytes, '\0');
    while (limit >= 0 && read(block) == block_bytes) limit -= block_bytes;
    return limit >= 0;
  }

  /// Whether the bytes come out of packing, so that no file's size bounds them.
  bool is_unpacked() const { return is_unpacked_; }

 private:
  /// Returns 0 at the end, as often as it is asked.
  virtual std::size_t read_some(std::span<char> buffer) = 0;
  virtual std::int64_t skip_some(std::int64_t /*bytes*/) { return 0; }

  bool is_unpacked_;
  std::string head_;
};

/// How much a packed file may hold that no header accounts for.
inline constexpr std::int64_t max_spare_bytes = std::int64_t{128} << 20;

/// Makes room for `more` elements in an array that grows as `file` is read. Throws
/// OutOfMemoryError.
template <class T>
void reserve_more(std::vector<T>& array, std::size_t more, const std::string& file) {
  if (array.size() + more <= array.capacity()) return;
  const std::size_t capacity = std::max(array.size() + more, 2 * array.size());
  require_host_memory(static_cast<double>(capacity) * sizeof(T), "reading " + file);
  array.reserve(capacity);
}

}  // namespace tamis::detail
