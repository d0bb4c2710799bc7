// Small systems, and solving them on a rig.
#pragma once

#include <gmock/gmock.h>

#include <array>

#include "tests/solvers/rig.hpp"

namespace tamis::test::solvers {

// GMRES's cycle spans two batches and two groups of dots, and ends inside each.
inline constexpr std::array<Method, 4> methods = {Cg{}, Bicgstab{}, Gmres{11}, Minres{}};

inline Matrix dense(const std::vector<Vector>& rows) {
  Matrix a{std::ssize(rows), rows.empty() ? 0 : std::ssize(rows[0])};
  for (const Vector& row : rows) {
    for (int column = 0; column < a.cols; ++column) {
      if (row[column] == 0.0) continue;
      a.columns.push_back(column);
      a.values.push_back(row[column]);
    }
    a.row_offsets.push_back(static_cast<int>(a.nnz()));
  }
  return a;
}

inline Matrix diagonal(const Vector& entries) {
  std::vector<Vector> rows(entries.size(), Vector(entries.size()));
  for (std::size_t i = 0; i < entries.size(); ++i) rows[i][i] = entries[i];
  return dense(rows);
}

/// A system that a method suits, in the rig's precision. Its diagonal varies, so Jacobi helps.
struct Problem {
  Problem(const Rig& rig, const Method& method, int size = 70, double scale = 1)
      : a{size, size}, b(rig.rounded(random_vector(size, 1))) {
    const bool hermitian =
        std::holds_alternative<Cg>(method) || std::holds_alternative<Minres>(method);
    const double skew = hermitian ? 0 : 0.15;
    const auto weight = [](int i) { return 1 + i % 5 * 0.5; };
    for (int row = 0; row < size; ++row) {
      for (const int step : {-7, -1, 0, 1, 7}) {
        if (row + step < 0 || row + step >= size) continue;
        const Number link = step > 0 ? Number(-0.95 + skew, 0.3) : Number(-0.95 - skew, -0.3);
        a.columns.push_back(row + step);
        a.values.push_back(scale * weight(row) * weight(row + step) * (step == 0 ? 4.3 : link));
      }
      a.row_offsets.push_back(static_cast<int>(a.nnz()));
    }
    a.values = rig.rounded(a.values);
  }

  Matrix a;
  Vector b;
};

/// |x - y| / |y|
inline double distance(Vector x, const Vector& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] -= y.at(i);
  return x == Vector(y.size()) ? 0 : norm_of(x) / norm_of(y);
}

struct Outcome : SolveResult {
  Vector x;
};

inline Outcome solve(AnySolver& solver, const Vector& b, const SolveOptions& options = {},
                     Vector x = {}) {
  x.resize(b.size());
  SolveResult result = solver.solve(b, x, options);
  return {std::move(result), x};
}

inline Outcome solve(const Rig& rig, const Matrix& a, const Vector& b, const Recipe& recipe,
                     const SolveOptions& options = {}, const Vector& x = {}) {
  return solve(*rig.solver(a, recipe), b, options, x);
}

inline void expect_solved(const Rig& rig, const Matrix& a, const Vector& b,
                          const Outcome& outcome) {
  const double tolerance = rig.is_single ? 1e-5 : 1e-8;
  EXPECT_EQ(to_string(outcome.status), "converged");
  EXPECT_LE(outcome.residual, tolerance);
  EXPECT_NEAR(outcome.residual, residual_of(a, b, outcome.x), rig.is_single ? 5e-7 : 1e-14);
}

inline void for_each_method(const std::function<void(const Method&)>& check) {
  for (const Method& method : methods) {
    SCOPED_TRACE((std::array{"CG", "BiCGSTAB", "GMRES", "MINRES"}[method.index()]));
    check(method);
  }
}

}  // namespace tamis::test::solvers
