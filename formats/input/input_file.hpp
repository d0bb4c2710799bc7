// A file or a pipe that is opened once, and can be read from its start again and again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "formats/input/byte_source.hpp"

namespace tamis::detail {

/// What comes from a pipe is kept in memory. Copies share the file, and threads may each read it.
class InputFile {
 public:
  /// Throws IoError.
  explicit InputFile(const std::filesystem::path& path);
  /// The `first` bytes, and then any `rest`, which is treated as a pipe.
  InputFile(std::string name, std::vector<std::uint8_t> first,
            std::unique_ptr<ByteSource> rest = nullptr);

  const std::string& name() const;
  /// 0 unless it is a regular file.
  std::int64_t size() const;
  std::unique_ptr<ByteSource> from_start() const;
  /// Promises that one reader alone will go on, so that no more of a pipe is kept.
  void read_once() const;

 private:
  struct State;
  class Reader;
  std::shared_ptr<State> state_;
};

/// Every byte of a file or a pipe, as it is. Throws IoError or OutOfMemoryError.
std::vector<std::uint8_t> read_file(const std::string& path);

}  // namespace tamis::detail
