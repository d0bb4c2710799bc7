#include "bench/harness/records/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>

#include "bench/harness/records/json.hpp"

namespace tamis::bench {
namespace {

constexpr std::size_t max_record_bytes = std::size_t{1} << 20;

/// The start of a record, and no more. Resuming drops it, so nothing else may pass for one.
bool is_torn(std::string_view line) {
  constexpr std::string_view opening = R"({"format_version":)";
  return opening.starts_with(line.substr(0, opening.size())) && is_unfinished_json(line);
}

struct Fact {
  const char* name;
  std::string Machine::* member;
};

/// The driver is not among them, as a restart in the night may update it.
constexpr Fact run_facts[] = {{"the GPU", &Machine::gpu},
                              {"the CPU", &Machine::cpu},
                              {"Tamis", &Machine::tamis_version},
                              {"the compiler", &Machine::compiler_version},
                              {"Eigen", &Machine::eigen_version},
                              {"CUDA", &Machine::cuda_version},
                              {"cuSPARSE", &Machine::cusparse_version}};

void fill_blanks(Machine& machine, const Machine& from) {
  for (const auto& [name, member] : run_facts) {
    if ((machine.*member).empty()) machine.*member = from.*member;
  }
  if (machine.driver_version.empty()) machine.driver_version = from.driver_version;
  keep_faster_rooflines(machine, from);
}

void fill_blanks(Matrix& matrix, const Matrix& from) {
  if (!matrix.loaded()) matrix = from;
  if (std::isnan(matrix.upload_us)) matrix.upload_us = from.upload_us;
  if (std::isnan(matrix.vectors_us)) matrix.vectors_us = from.vectors_us;
  if (matrix.structure.empty()) matrix.structure = from.structure;
}

bool contradict(const Matrix& a, const Matrix& b) {
  return a.loaded() && b.loaded() && (a.rows != b.rows || a.cols != b.cols || a.nnz != b.nnz);
}

/// Where each matrix is among a run's results, by its name and source.
using Places = std::map<std::pair<std::string, std::string>, std::size_t>;

/// Adds the record if it belongs to the run.
bool join(Run& run, Places& places, const Result& record) {
  if (!difference(run, record.machine, record.matrix.precision).empty()) return false;
  const auto [place, is_new] =
      places.try_emplace({record.matrix.name, record.matrix.source}, run.results.size());
  if (is_new) run.results.push_back({record.machine, record.matrix});
  Result& result = run.results[place->second];
  if (contradict(result.matrix, record.matrix)) return false;
  const Measurement& m = record.measurements.front();
  if (std::ranges::count(result.measurements, m.kernel, &Measurement::kernel) > 0) return false;
  result.measurements.push_back(m);
  fill_blanks(result.matrix, record.matrix);
  fill_blanks(result.machine, record.machine);
  fill_blanks(run.machine, record.machine);
  return true;
}

}  // namespace

RecordFile read_records(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  RecordFile file;
  std::string buffer(max_record_bytes, '\0');
  std::int64_t number = 1;
  for (; stream.getline(buffer.data(), std::ssize(buffer)); ++number) {
    std::string_view line(buffer.data(), stream.gcount() - (stream.eof() ? 0 : 1));
    // A power cut can leave zeros in place of the last bytes.
    if (stream.eof()) line = line.substr(0, line.find_last_not_of('\0') + 1);
    if (line.find_first_not_of(" \t\r") == line.npos) continue;
    if (file.torn_line != 0) {
      throw ParseError(path.string(), file.torn_line,
                       "not a whole record: each line must be one JSON object");
    }
    try {
      file.records.push_back({std::string(line), parse_record(line)});
    } catch (const ArgumentError& error) {
      if (!is_torn(line)) throw ParseError(path.string(), number, error.what());
      file.torn_line = number;
    }
  }
  if (!stream.is_open() || stream.bad()) {
    throw IoError(fmt::format("can't read {}: {}", path.string(), std::strerror(errno)));
  }
  if (!stream.eof()) throw ParseError(path.string(), number, "a line of over 1 MiB is no record");
  return file;
}

void keep_faster_rooflines(Machine& machine, const Machine& other) {
  machine.cpu_copy_gb_s = std::fmax(machine.cpu_copy_gb_s, other.cpu_copy_gb_s);
  machine.gpu_copy_gb_s = std::fmax(machine.gpu_copy_gb_s, other.gpu_copy_gb_s);
}

std::string difference(const Run& run, const Machine& machine, const std::string& precision) {
  const auto change = [](const char* name, const auto& was, const auto& is) {
    return fmt::format("{} was {}, and is now {}", name, was, is);
  };
  if (run.precision != precision) return change("--precision", run.precision, precision);
  for (const auto& [name, member] : run_facts) {
    const std::string& was = run.machine.*member;
    const std::string& is = machine.*member;
    if (!was.empty() && !is.empty() && was != is) return change(name, was, is);
  }
  if (run.machine.threads == machine.threads) return "";
  return change("--threads", run.machine.threads, machine.threads);
}

std::vector<Run> gather_runs(std::span<const Record> records) {
  std::vector<Run> runs;
  std::vector<Places> places;
  for (const auto& [line, record] : records) {
    std::size_t i = 0;
    while (i < runs.size() && !join(runs[i], places[i], record)) ++i;
    if (i < runs.size()) continue;
    runs.push_back({.machine = record.machine, .precision = record.matrix.precision});
    join(runs.back(), places.emplace_back(), record);
  }
  return runs;
}

}  // namespace tamis::bench
