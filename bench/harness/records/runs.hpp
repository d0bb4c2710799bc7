// Run files, read back.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "tamis/bench.hpp"

namespace tamis::bench {

struct Record {
  std::string line;  ///< As in the file, without its line feed
  Result result;     ///< One measurement, and only its own side of the machine
};

struct RecordFile {
  std::vector<Record> records;
  std::int64_t torn_line = 0;  ///< The last line's number, if a kill or a crash cut it short
};

/// Throws IoError, or ParseError for any other line that is not a record.
RecordFile read_records(const std::filesystem::path& path);

/// What one machine and build measured in one precision.
struct Run {
  std::string name{};
  Machine machine{};
  std::string precision{};
  std::vector<Result> results{};
};

/// A roofline is measured again when other work has slowed it, so the faster figure is the truer.
void keep_faster_rooflines(Machine& machine, const Machine& other);

/// Such as "the GPU was A, and is now B"; nothing if they can be one run. What either leaves blank
/// doesn't count.
std::string difference(const Run& run, const Machine& machine, const std::string& precision);

/// One run, unless files were joined: a record of another machine or precision goes to another run,
/// and so does a repeat.
std::vector<Run> gather_runs(std::span<const Record> records);

}  // namespace tamis::bench
