// What the rows of this benchmark share: a matrix, a clock, and a check of results.
#pragma once

#include <algorithm>
#include <cmath>
#include <ctime>
#include <span>

#include "bench/harness/timing/timer.hpp"
#include "bench/suites/cases.hpp"
#include "bench/suites/operands.hpp"
#include "bench/suites/program.hpp"
#include "src/runtime/threads.hpp"

namespace tamis::bench {

using Vector = std::vector<double>;

struct Trial {
  Csr<double> a;
  bool on_gpu;
  Vector x = sawtooth(a.cols);

  /// The least of several calls after a first, which loads kernels. One thread on a CPU is timed by
  /// the process's own clock, which other processes don't move.
  double least_us(const Work& work) const {
    constexpr double enough_us = 2e5;
    double spent = call_us(work);
    double least = INFINITY;
    for (int calls = 0; calls == 0 || (calls < 20 && spent < enough_us); ++calls) {
      const double us = call_us(work);
      least = std::min(least, us);
      spent += us;
    }
    return least;
  }

 private:
  double call_us(const Work& work) const {
    if (on_gpu) return wall_us(work, Stream{});
    if (detail::thread_count() > 1) return wall_us(work);
    const std::clock_t start = std::clock();
    work();
    return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  }
};

/// `Rows` is made from the matrix once, for all of its rows.
template <class Rows>
void add_row(const Case& matrix, const std::string& name, double (Rows::*measure)(State&)) {
  add_benchmark(matrix.name + "/" + name, [=](State& state) {
    Rows& rows = fixture(matrix.source_text(), [&] { return Rows(load<double>(matrix)); });
    return (rows.*measure)(state);
  });
}

inline Vector times(const Csr<double>& a, const Vector& x) {
  Vector y(a.rows);
  for (std::int64_t row = 0; row < a.rows; ++row) {
    for (int entry = a.row_offsets[row]; entry < a.row_offsets[row + 1]; ++entry)
      y[row] += a.values[entry] * x[a.columns[entry]];
  }
  return y;
}

/// Throws Error unless they differ by little beside the largest expected element.
inline void require_close(std::span<const double> found, std::span<const double> expected,
                          double tolerance = 1e-9) {
  double largest = 0;
  for (const double element : expected) largest = std::max(largest, std::abs(element));
  const auto is_close = [&](double a, double b) { return std::abs(a - b) <= tolerance * largest; };
  if (!std::ranges::equal(found, expected, is_close)) throw Error("wrong result");
}

/// A plan, a product and a solve through the C interface, each with C++'s time in a counter.
template <class Where>
void add_c_rows(const Case& matrix);

// Rows whose peer is Eigen. Each returns Tamis's time, and leaves Eigen's in a counter.

double eigen_cg(const Trial& trial, State& state);
double eigen_bicgstab(const Trial& trial, State& state);
/// Solves with the lower triangle, and returns Eigen's time.
double eigen_lower_solve_us(const Trial& trial, Vector& solution);

}  // namespace tamis::bench
