// The file that a run's records go to.
#pragma once

#include <filesystem>
#include <span>

#include "bench/harness/records/runs.hpp"

namespace tamis::bench {

/// Grows a matrix at a time, so that a run which is cut short keeps what it has measured. It is
/// locked against a second run. Every member throws IoError.
class RunFile {
 public:
  /// A new or empty file.
  explicit RunFile(std::filesystem::path path);
  /// Goes on after these records of the file's own, and drops whatever else it holds.
  RunFile(std::filesystem::path path, std::span<const Record> kept);

  /// Adds the records of the measurements from `first` on: all of them, or none.
  void append(const Result& result, std::size_t first);

 private:
  struct Descriptor {
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();
    int number = -1;
  };

  void open_and_lock();
  std::int64_t size() const;

  std::filesystem::path path_;
  Descriptor descriptor_;
};

}  // namespace tamis::bench
