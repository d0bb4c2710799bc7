#include "bench/report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tamis::bench::report {
namespace {

constexpr double most_ticks = 9;

std::string abbreviated(double value) {
  if (value < 999 || value > 0.999e15) return fmt::format("{:g}", value);
  const int thousands = static_cast<int>(std::log10(1.001 * value)) / 3;
  return fmt::format("{:g}{}", value / std::pow(1000, thousands), " kMGT"[thousands]);
}

void add_tick(Axis& axis, double value, std::string (*label)(double)) {
  if (value >= axis.low && value <= axis.high) axis.ticks.push_back({value, label(value)});
}

}  // namespace

double Axis::place(double value) const {
  const double share =
      logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  return std::clamp(share, 0.0, 1.0);
}

Axis log_axis(std::string title, const Ratios& values) {
  const double least = std::log10(values.minimum());
  const double most = std::log10(values.maximum());
  const double margin = std::max(0.05 * (most - least), (0.8 - (most - least)) / 2);
  Axis axis{std::move(title), std::pow(10, least - margin), std::pow(10, most + margin), true};
  const int step = static_cast<int>((most - least) / most_ticks) + 1;
  for (int exponent = static_cast<int>(std::floor(least - margin)); exponent <= most + margin;
       exponent += step) {
    add_tick(axis, std::pow(10, exponent), abbreviated);
    if (most - least > 2.7) continue;
    for (const int digit : {2, 5}) add_tick(axis, digit * std::pow(10, exponent), abbreviated);
  }
  return axis;
}

Axis ratio_axis(std::string title, double low, double high) {
  const auto times = [](double ratio) {
    return fmt::format("{:.{}g}×", ratio, ratio < 0.1 ? 2 : 6);
  };
  Axis axis{std::move(title), low, high, true};
  const double doublings = std::log2(high) - std::log2(low);
  const int step = static_cast<int>(doublings / most_ticks) + 1;
  for (int exponent = step * static_cast<int>(std::floor(std::log2(low) / step));
       exponent <= std::log2(high); exponent += step) {
    add_tick(axis, std::exp2(exponent), times);
    if (doublings < 5.5 && exponent >= -1) add_tick(axis, 1.5 * std::exp2(exponent), times);
  }
  return axis;
}

Axis rank_axis(std::string title, std::size_t count) {
  const auto last = static_cast<double>(count);
  Axis axis{std::move(title), 0.5 - last / 200, last + 0.5 + last / 200, false, {{1, "1"}}};
  std::size_t step = 5;
  for (int i = 0; last > most_ticks * step; ++i) step = i % 3 == 2 ? step * 5 / 2 : step * 2;
  for (std::size_t rank = step; rank <= count; rank += step) {
    axis.ticks.push_back({static_cast<double>(rank), std::to_string(rank)});
  }
  return axis;
}

Axis share_axis(std::string title) {
  Axis axis{std::move(title), 0, 1.02, false};
  for (int percent = 0; percent <= 100; percent += 20) {
    axis.ticks.push_back({percent / 100.0, fmt::format("{}%", percent)});
  }
  return axis;
}

Axis row_axis(const std::vector<std::string>& names) {
  Axis axis{"", static_cast<double>(names.size()) + 0.5, 0.5, false};
  for (const std::string& name : names) {
    axis.ticks.push_back({static_cast<double>(axis.ticks.size() + 1), name});
  }
  return axis;
}

}  // namespace tamis::bench::report
