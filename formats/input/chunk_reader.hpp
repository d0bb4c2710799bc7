// A file's text as chunks of whole lines.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "formats/input/byte_source.hpp"

namespace tamis::detail {

inline constexpr std::size_t max_line_bytes = std::size_t{16} << 20;

class ChunkReader {
 public:
  /// Small enough that a chunk and its entries stay in a core's cache.
  static constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

  /// Drops UTF-8's byte order mark. Throws ParseError for UTF-16.
  ChunkReader(std::string name, std::unique_ptr<ByteSource> source);

  /// The next lines, each with its line end; empty at the end. A line over the limit comes alone
  /// and cut short, with no line end, and is the last.
  std::string next();

  /// A packed file may go on for as long as it brings entries, which its header or the memory
  /// bounds. Any thread may tell of them.
  void count_entries(std::int64_t entries) { bytes_left_ += entries * max_bytes_per_entry; }

 private:
  static constexpr std::int64_t max_bytes_per_entry = 1024;

  std::string name_;
  std::unique_ptr<ByteSource> source_;
  std::atomic<std::int64_t> bytes_left_ = max_spare_bytes;
  std::string unfinished_line_;
  bool after_carriage_return_ = false;
  bool finished_ = false;
};

}  // namespace tamis::detail
