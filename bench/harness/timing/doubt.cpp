#include "bench/harness/timing/doubt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/harness/timing/timer.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench {
namespace {

/// Reading alone can be quicker than a copy, and a cache may keep some lines through the eviction.
constexpr double max_cold_roofline_share = 4;

}  // namespace

bool is_slower_than_cold(const Measurement& m) { return m.median_us > 2 * m.cold_us; }

double cold_roofline_share(const Measurement& m, const Result& result) {
  // A kernel may skip its padding, and most of x.
  const auto bytes = static_cast<double>(std::min(m.bytes - m.idle_bytes, result.matrix.csr_bytes));
  return bytes / (1e3 * m.cold_us) / result.machine.copy_gb_s(m.on_gpu);
}

std::string doubt(const Measurement& m, const Result& result) {
  if (m.spread > max_spread) return "its times have a spread of " + text::percent(m.spread);
  if (is_slower_than_cold(m)) {
    return fmt::format("its time is {} its cold time", text::times(m.median_us / m.cold_us));
  }
  if (const double share = cold_roofline_share(m, result); share > max_cold_roofline_share) {
    return fmt::format("its speed with empty caches is {} the roofline", text::times(share));
  }
  return "";
}

double trusted_us(const Measurement& m, const Result& result) {
  return doubt(m, result).empty() ? m.median_us : unmeasured;
}

double best_case_us(const Measurement& m, const Result& result) {
  if (doubt(m, result).empty()) return m.median_us;
  // Beside a cold time that was quicker, the samples say nothing.
  return is_slower_than_cold(m) ? 0 : m.median_us * std::fmax(1 - m.spread, 0);
}

}  // namespace tamis::bench
