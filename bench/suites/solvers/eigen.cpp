#include "bench/suites/solvers/eigen.hpp"

#include <Eigen/IterativeLinearSolvers>

#include "bench/harness/timing/timer.hpp"

namespace tamis::bench {
namespace {

template <class Preconditioner>
double time_cg(const Csr<double>& a, std::span<const double> b, std::span<double> x,
               int iterations) {
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  const Eigen::Map<const Matrix> matrix(a.rows, a.cols, a.nnz(), a.row_offsets.data(),
                                        a.columns.data(), a.values.data());
  Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper, Preconditioner> solver(matrix);
  solver.setTolerance(0).setMaxIterations(iterations);
  return wall_us([&] {
    Eigen::VectorXd::Map(x.data(), a.rows) = solver.solve(Eigen::VectorXd::Map(b.data(), a.rows));
  });
}

}  // namespace

double eigen_cg(const Csr<double>& a, std::span<const double> b, std::span<double> x, bool jacobi,
                int iterations) {
  return jacobi ? time_cg<Eigen::DiagonalPreconditioner<double>>(a, b, x, iterations)
                : time_cg<Eigen::IdentityPreconditioner>(a, b, x, iterations);
}

}  // namespace tamis::bench
