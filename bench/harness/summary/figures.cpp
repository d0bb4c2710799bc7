#include "bench/harness/summary/figures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace tamis::bench {
namespace {

const Measurement& fastest(const Result& result, const auto& is_wanted) {
  static const Measurement none{.status = Status::skipped};
  const Measurement* best = &none;
  for (const Measurement& m : result.measurements) {
    if (m.status != Status::ok || !is_wanted(m)) continue;
    if (best == &none || best_case_us(m, result) < best_case_us(*best, result)) best = &m;
  }
  return *best;
}

}  // namespace

const Measurement& fastest_named(const Result& result, std::string_view kernel) {
  return fastest(result, [&](const Measurement& m) { return m.kernel == kernel; });
}

const Measurement& fastest_cusparse(const Result& result) {
  return fastest(result, [](const Measurement& m) { return is_cusparse(m.kernel); });
}

const Measurement& fastest_on_gpu(const Result& result) {
  return fastest(result, [](const Measurement& m) { return m.on_gpu; });
}

const Measurement& fastest_on_cpu(const Result& result) {
  return fastest(result, [](const Measurement& m) { return !m.on_gpu; });
}

double speed_up(const Measurement& m, const Measurement& peer, const Result& result) {
  return trusted_us(peer, result) / trusted_us(m, result);
}

double operations(const Matrix& matrix) {
  return (matrix.complex ? 8 : 2) * static_cast<double>(matrix.nnz);
}

double vector_bytes(const Matrix& matrix) {
  const int value_bytes = real_bytes(matrix.precision) * (matrix.complex ? 2 : 1);
  return (static_cast<double>(matrix.rows) + static_cast<double>(matrix.cols)) * value_bytes;
}

double products_to_repay(double cost_us, double gain_us) {
  return gain_us > 0 ? std::clamp(std::ceil(cost_us / gain_us), 1.0, 1e18) : unmeasured;
}

double products_to_repay_gpu(const Result& result, bool vectors_move) {
  const Measurement& gpu = fastest_on_gpu(result);
  const double once_us = result.matrix.upload_us + gpu.setup_us;
  const double gain_us = trusted_us(fastest_on_cpu(result), result) - trusted_us(gpu, result);
  const double trip_us = result.matrix.vectors_us;
  return vectors_move ? products_to_repay(once_us, gain_us - trip_us)
                      : products_to_repay(once_us + trip_us, gain_us);
}

Figures figures_of(const Measurement& m, const Result& result) {
  const Matrix& matrix = result.matrix;
  const auto nnz = static_cast<double>(matrix.nnz);
  const double bytes = m.bytes > 0 ? static_cast<double>(m.bytes) : unmeasured;
  const double moved = bytes - static_cast<double>(m.idle_bytes) + vector_bytes(matrix);
  const double ns = 1e3 * m.median_us;
  return {.gflops = matrix.loaded() ? operations(matrix) / ns : unmeasured,
          .roofline_share = moved / ns / result.machine.copy_gb_s(m.on_gpu),
          .bytes_per_entry = nnz > 0 ? bytes / nnz : unmeasured,
          .over_eigen = speed_up(m, fastest_named(result, "eigen"), result),
          .over_cusparse = speed_up(m, fastest_cusparse(result), result)};
}

double Ratios::add(double ratio) {
  if (std::isfinite(ratio) && ratio > 0) values_.push_back(ratio);
  return ratio;
}

std::int64_t Ratios::count_above_one() const {
  return std::ranges::count_if(values_, [](double value) { return value > 1; });
}

double Ratios::geometric_mean() const {
  double logs = 0;
  for (const double value : values_) logs += std::log(value);
  return empty() ? unmeasured : std::exp(logs / static_cast<double>(values_.size()));
}

double Ratios::minimum() const { return empty() ? unmeasured : std::ranges::min(values_); }
double Ratios::maximum() const { return empty() ? unmeasured : std::ranges::max(values_); }

std::vector<MissingTimes> missing_times(const Result& result) {
  std::map<std::pair<Status, std::string>, std::vector<std::string>> groups;
  for (const Measurement& m : result.measurements) {
    const std::string reason = m.status == Status::ok ? doubt(m, result) : m.reason;
    if (m.status != Status::ok || !reason.empty()) groups[{m.status, reason}].push_back(m.kernel);
  }
  std::vector<MissingTimes> all;
  for (const auto& [why, kernels] : groups) {
    const std::string who = kernels.size() > 4
                                ? fmt::format("{} and {} more", kernels.front(), kernels.size() - 1)
                                : fmt::format("{}", fmt::join(kernels, ", "));
    all.push_back({why.first, who, why.second});
  }
  return all;
}

const char* MissingTimes::label() const {
  return status == Status::ok ? "in doubt" : to_string(status);
}

bool has_doubt(const Result& result) {
  return std::ranges::any_of(result.measurements,
                             [&](const Measurement& m) { return !doubt(m, result).empty(); });
}

std::vector<std::string> matrix_labels(std::span<const Result> results) {
  std::map<std::string, std::set<std::string>> sources;
  for (const Result& result : results) sources[result.matrix.name].insert(result.matrix.source);
  std::vector<std::string> labels;
  labels.reserve(results.size());
  for (const auto& [machine, matrix, measurements] : results) {
    labels.push_back(sources[matrix.name].size() > 1 ? matrix.source : matrix.name);
  }
  return labels;
}

const char* to_string(Status status) {
  constexpr const char* names[] = {"ok", "wrong", "skipped", "error"};
  return names[static_cast<int>(status)];
}

}  // namespace tamis::bench
