// Matrices from grids, and solving them with multigrid.
#pragma once

#include <functional>
#include <vector>

#include "tamis/tamis.hpp"

namespace tamis::test::multigrid_problems {

using Matrix = Csr<double>;
using Vector = std::vector<double>;

/// Diffusion on an n x n grid, with a conductivity for each edge by its first cell and its axis,
/// and an upwinded flow in a circle. With `fixed`, the first row of cells touches a boundary.
struct Grid {
  int n = 30;
  bool fixed = true;
  std::function<double(int x, int y, int axis)> conductivity = [](int, int, int) { return 1; };
  double flow = 0;

  Matrix matrix() const;
};

/// A block of nodes, each joined to its neighbours by springs, and held at one end.
struct Truss {
  Truss(int axes, int length, int width);

  Matrix matrix;
  MultiVector<double> coordinates;
};

/// Calls `change(row, column, value)` for each entry.
Matrix changed(Matrix a, const std::function<void(int row, int column, double& value)>& change);

Matrix without_zeros(const Matrix& a);

/// Both, down the diagonal.
Matrix side_by_side(Matrix a, const Matrix& b);

Vector noise(std::int64_t size, int seed = 1);
Vector times(const Matrix& a, const Vector& x);

/// Reads and writes the host's arrays, wherever it runs.
class Preconditioned {
 public:
  Preconditioned(bool on_gpu, const Matrix& a, const MultigridOptions<double>& options = {});

  const MultigridReport& report() const { return on_gpu_ ? gpu_.report : cpu_.report; }
  Vector apply(const Vector& r) const;
  void update(const Matrix& a);
  SolveResult solve(const Vector& b, const Method& method = Cg{}) const;
  /// Of a solve for a b that is in A's range. A failure counts as a million.
  std::int64_t iterations(const Method& method = Cg{}) const;

 private:
  bool on_gpu_;
  Matrix a_;
  Multigrid<double, Cpu> cpu_;
  Multigrid<double, Gpu> gpu_;
};

}  // namespace tamis::test::multigrid_problems
