#include "tests/multigrid/problems.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/support/seeded.hpp"

namespace tamis::test::multigrid_problems {
namespace {

void put(Coo<double>& coo, int row, int column, double value) {
  coo.row_indices.push_back(row);
  coo.columns.push_back(column);
  coo.values.push_back(value);
}

}  // namespace

Matrix Grid::matrix() const {
  const int cells = n * n;
  Coo<double> coo{cells, cells};
  for (int i = 0; i < cells; ++i) {
    const int x = i % n;
    const int y = i / n;
    if (fixed && y == 0) put(coo, i, i, conductivity(x, y, 1) + flow);
    for (const int axis : {0, 1}) {
      if ((axis == 0 ? x : y) + 1 == n) continue;
      const int j = i + (axis == 0 ? 1 : n);
      const double speed = flow * (axis == 0 ? 2.0 * y / n - 1 : 1 - 2.0 * x / n);
      const double forth = conductivity(x, y, axis) + std::max(-speed, 0.0);
      const double back = conductivity(x, y, axis) + std::max(speed, 0.0);
      put(coo, i, i, forth), put(coo, i, j, -forth), put(coo, j, j, back), put(coo, j, i, -back);
    }
  }
  return assemble(coo, Cpu{});
}

Truss::Truss(int axes, int length, int width) {
  const int nodes = length * width * (axes == 3 ? width : 1);
  const int rows = axes * nodes;
  const auto place = [=](int i) {
    return std::array{i % length, i / length % width, i / length / width};
  };
  coordinates = {nodes, axes, Vector(rows)};
  Coo<double> coo{rows, rows};
  for (int i = 0; i < nodes; ++i) {
    for (int p = 0; p < axes; ++p) {
      coordinates.column(p)[i] = 1000 + place(i)[p];
      if (place(i)[0] == 0) put(coo, axes * i + p, axes * i + p, 1);
    }
    for (int j = 0; j < nodes; ++j) {
      std::array<int, 3> d{};
      for (int p = 0; p < 3; ++p) d[p] = place(j)[p] - place(i)[p];
      const int squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      if (squared == 0 || squared > 2) continue;
      for (int k = 0; k < axes * axes; ++k) {
        const int p = k / axes;
        const int q = k % axes;
        const double stiffness = 1.0 * d[p] * d[q] / (squared * squared);
        put(coo, axes * i + p, axes * i + q, stiffness);
        put(coo, axes * i + p, axes * j + q, -stiffness);
      }
    }
  }
  matrix = assemble(coo, Cpu{});
}

Matrix changed(Matrix a, const std::function<void(int, int, double&)>& change) {
  for (int row = 0; row < a.rows; ++row) {
    for (int k = a.row_offsets[row]; k < a.row_offsets[row + 1]; ++k)
      change(row, a.columns[k], a.values[k]);
  }
  return a;
}

Matrix without_zeros(const Matrix& a) {
  Coo<double> coo{a.rows, a.cols};
  changed(a, [&](int row, int column, double& value) {
    if (value != 0) put(coo, row, column, value);
  });
  return assemble(coo, Cpu{});
}

Matrix side_by_side(Matrix a, const Matrix& b) {
  for (int row = 1; row <= b.rows; ++row) a.row_offsets.push_back(a.nnz() + b.row_offsets[row]);
  for (const int column : b.columns) a.columns.push_back(a.cols + column);
  a.values.insert(a.values.end(), b.values.begin(), b.values.end());
  a.cols = a.rows += b.rows;
  return a;
}

Vector noise(std::int64_t size, int seed) {
  Seeded random(seed);
  Vector x(size);
  for (double& element : x) element = random.real();
  return x;
}

Vector times(const Matrix& a, const Vector& x) {
  Vector y(a.rows);
  changed(a, [&](int row, int column, double& value) { y[row] += value * x[column]; });
  return y;
}

Preconditioned::Preconditioned(bool on_gpu, const Matrix& a,
                               const MultigridOptions<double>& options)
    : on_gpu_(on_gpu), a_(a) {
  if (on_gpu) {
    gpu_ = multigrid(a, Gpu{}, options);
  } else {
    cpu_ = multigrid(a, Cpu{}, options);
  }
}

Vector Preconditioned::apply(const Vector& r) const {
  Vector z(r.size(), NAN);
  if (!on_gpu_) return cpu_.apply(r, z, {}), z;
  auto on_device = to_device(z);
  gpu_.apply(to_device(r), on_device, {});
  return to_host(on_device, Stream{});
}

void Preconditioned::update(const Matrix& a) {
  on_gpu_ ? gpu_.update(to_device(a.values)) : cpu_.update(a.values);
  a_ = a;
}

SolveResult Preconditioned::solve(const Vector& b, const Method& method) const {
  const SolveOptions options{.max_iterations = 150};
  Vector x(b.size());
  if (!on_gpu_) {
    const SpmvPlan plan(a_, Cpu{});
    return Solver(plan, method, cpu_).solve(b, x, options);
  }
  const SpmvPlan plan(a_, Gpu{}, {.expected_products = 1});
  auto on_device = to_device(x);
  return Solver(plan, method, gpu_).solve(to_device(b), on_device, options);
}

std::int64_t Preconditioned::iterations(const Method& method) const {
  Vector x = noise(a_.rows);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += 30 * std::sin(5.0 * i / x.size());
  const SolveResult result = solve(times(a_, x), method);
  return result.converged() ? result.iterations : 1'000'000;
}

}  // namespace tamis::test::multigrid_problems
