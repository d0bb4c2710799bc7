#include "bench/harness/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "bench/harness/records/json.hpp"
#include "bench/harness/timing/doubt.hpp"

namespace tamis::bench {
namespace {

void require_same_run(const Run& run, const Sweep& sweep) {
  std::string change = difference(run, sweep.machine, sweep.precision);
  const auto asked_for_gpu = [](const Result& result) {
    return std::ranges::any_of(result.measurements, &Measurement::on_gpu);
  };
  if (run.machine.gpu != sweep.machine.gpu && change.empty() &&
      std::ranges::any_of(run.results, asked_for_gpu)) {
    change = run.machine.gpu.empty() ? "it had no GPU, and now there is one"
                                     : fmt::format("the GPU was {}, and now there is none ({})",
                                                   run.machine.gpu, sweep.machine.why_no_gpu);
  }
  if (!change.empty()) throw ArgumentError(change);
}

// Ways to know a matrix again, among those of its name. The folder may have been moved, or be
// named from somewhere else, and two folders may each hold a matrix of that name.
bool same_source(const Matrix& recorded, const Matrix& wanted) {
  std::error_code ignored;
  return recorded.source == as_recorded(wanted.source) ||
         std::filesystem::equivalent(recorded.source, wanted.source, ignored);
}

bool same_size(const Matrix& recorded, const Matrix& wanted) {
  if (is_generator_spec(wanted.source) && is_generator_spec(recorded.source)) {
    throw ArgumentError(
        fmt::format("{} was {}, and is now {}", wanted.name, recorded.source, wanted.source));
  }
  std::error_code ignored;
  return recorded.file_bytes == wanted.file_bytes && wanted.file_bytes > 0 &&
         !std::filesystem::exists(recorded.source, ignored);
}

/// For each task, its recorded result or null.
std::vector<const Result*> recognise(std::span<const Sweep::Task> tasks,
                                     std::span<const Run> runs) {
  std::multimap<std::string, const Result*> unclaimed;
  for (const Run& run : runs) {
    for (const Result& result : run.results) unclaimed.emplace(result.matrix.name, &result);
  }
  std::vector<const Result*> found(tasks.size());
  for (const auto is_same : {same_source, same_size}) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (found[i] != nullptr) continue;
      const Matrix& wanted = tasks[i].result.matrix;
      auto [candidate, end] = unclaimed.equal_range(as_recorded(wanted.name));
      while (candidate != end && !is_same(candidate->second->matrix, wanted)) ++candidate;
      if (candidate == end) continue;
      found[i] = candidate->second;
      unclaimed.erase(candidate);
    }
  }
  return found;
}

bool deserves_retry(const Measurement& m, const Result& result) {
  return m.failed() || !doubt(m, result).empty();
}

}  // namespace

void Sweep::plan(std::span<const Case> cases, std::span<const KernelName> kernels) {
  for (const Case& matrix : cases) {
    const Matrix facts{.name = matrix.name,
                       .source = matrix.source_text(),
                       .precision = precision,
                       .file_bytes = matrix.file_bytes};
    tasks.push_back({matrix, {machine, facts}, {kernels.begin(), kernels.end()}});
  }
}

void Sweep::resume(std::vector<Record>& records, bool retry) {
  const std::vector<Run> runs = gather_runs(records);
  for (const Run& run : runs) require_same_run(run, *this);

  const std::vector<const Result*> recorded = recognise(tasks, runs);
  std::set<std::tuple<std::string, std::string, std::string>> retried;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (recorded[i] == nullptr) continue;
    auto& [matrix, result, kernels_left] = tasks[i];
    if (const Matrix& was = recorded[i]->matrix;
        was.loaded() && was.file_bytes != matrix.file_bytes) {
      throw ArgumentError(fmt::format("{} had {} bytes, and now has {}", result.matrix.source,
                                      was.file_bytes, matrix.file_bytes));
    }
    result.matrix = recorded[i]->matrix;  // Further records join these under the same source.
    result.matrix.file_bytes = matrix.file_bytes;
    for (const Measurement& m : recorded[i]->measurements) {
      const auto kernel = std::ranges::find(kernels_left, m.kernel, &KernelName::name);
      if (kernel != kernels_left.end() && retry && deserves_retry(m, *recorded[i])) {
        retried.emplace(result.matrix.name, result.matrix.source, m.kernel);
        continue;
      }
      if (kernel != kernels_left.end()) kernels_left.erase(kernel);
      result.measurements.push_back(m);
    }
  }
  std::erase_if(records, [&](const Record& record) {
    const Matrix& matrix = record.result.matrix;
    const Measurement& m = record.result.measurements.front();
    return deserves_retry(m, record.result) &&
           retried.contains({matrix.name, matrix.source, m.kernel});
  });
}

}  // namespace tamis::bench
