// What the rows of this benchmark share: a matrix, a clock, and a check of results.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <span>

#include "bench/suites/cases.hpp"
#include "bench/suites/program.hpp"
#include "src/runtime/threads.hpp"

namespace tamis::bench {

using Vector = std::vector<double>;

struct Trial {
  Csr<double> a;
  bool on_gpu;
  Vector x = rising_and_falling(a.cols);

  /// The least of several calls after a first, which loads kernels. One thread on a CPU is timed by
  /// the process's own clock, which other processes don't move.
  double least_us(const std::function<void()>& work) const {
    constexpr double enough_us = 2e5;
    const auto call_us = [&] {
      const double start = now_us();
      work();
      if (on_gpu) Stream{}.synchronize();
      return now_us() - start;
    };
    double spent = call_us();
    double least = INFINITY;
    for (int calls = 0; calls == 0 || (calls < 20 && spent < enough_us); ++calls) {
      const double us = call_us();
      least = std::min(least, us);
      spent += us;
    }
    return least;
  }

 private:
  static Vector rising_and_falling(std::int64_t size) {
    Vector elements(size);
    for (std::int64_t i = 0; i < size; ++i) elements[i] = 1 + static_cast<double>(i % 7) / 8;
    return elements;
  }

  double now_us() const {
    if (!on_gpu && detail::thread_count() == 1)
      return 1e6 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::micro>(now).count();
  }
};

/// Throws Error unless they differ by little beside the largest expected element.
inline void require_close(std::span<const double> found, std::span<const double> expected,
                          double tolerance = 1e-9) {
  double largest = 0;
  for (const double element : expected) largest = std::max(largest, std::abs(element));
  const auto is_close = [&](double a, double b) { return std::abs(a - b) <= tolerance * largest; };
  if (!std::ranges::equal(found, expected, is_close)) throw Error("wrong result");
}

// Rows whose peer is Eigen. Each returns Tamis's time, and leaves Eigen's in a counter.

double eigen_cg(const Trial& trial, State& state);
double eigen_bicgstab(const Trial& trial, State& state);
/// Solves with the lower triangle, and returns Eigen's time.
double eigen_lower_solve_us(const Trial& trial, Vector& solution);

}  // namespace tamis::bench
