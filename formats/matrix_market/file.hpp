// A Matrix Market file, read as far as its size line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/input/chunk_reader.hpp"
#include "formats/read/matrix_file.hpp"

namespace tamis::detail {

struct MatrixMarketFile final : MatrixFile {
  /// Throws IoError and ParseError.
  MatrixMarketFile(std::string file_name, std::unique_ptr<ByteSource> text);

  /// Parses in parallel, and checks the entries against the header.
  void read_entries(Precision precision, const ChunkSink& sink) override;

  bool is_vector = false;      ///< Then an entry has no column
  std::int64_t size_line = 0;  ///< Its number, from 1
  std::string first_chunk;     ///< The lines after it that are already read
  ChunkReader chunks;
};

/// Whether the first word of the text is meant for a banner.
bool starts_with_banner(std::string_view text);

}  // namespace tamis::detail
