// The adapters beside the solvers that they stand in for, and Eigen's triangular solve.
#include "tamis/eigen.hpp"

#include "bench/suites/operations/trial.hpp"

namespace tamis::bench {
namespace {

// Eigen at its best: row-major and with both triangles, which is when it uses threads.
using Rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
constexpr int both = Eigen::Lower | Eigen::Upper;

Eigen::Map<const Rows> rows_of(const Csr<double>& a) {
  return {a.rows, a.cols, a.nnz(), a.row_offsets.data(), a.columns.data(), a.values.data()};
}

/// `compute` and a solve. The adapters run on a GPU wherever there is one.
template <class Ours, class Theirs>
double compare(const Trial& trial, State& state) {
  constexpr double tolerance = 1e-8;
  const auto a = rows_of(trial.a);
  const Eigen::VectorXd b = a * Eigen::VectorXd::Map(trial.x.data(), a.cols());
  const auto time = [&](auto&& solver) {
    Eigen::VectorXd x;
    const double us =
        trial.least_us([&] { x = solver.setTolerance(tolerance).compute(a).solve(b); });
    if (!((b - a * x).norm() <= 2 * tolerance * b.norm())) throw Error("wrong result");
    return us;
  };
  state.counters["Eigen"] = time(Theirs{});
  return time(Ours{});
}

}  // namespace

double eigen_cg(const Trial& trial, State& state) {
  return compare<ConjugateGradient<Rows, both>, Eigen::ConjugateGradient<Rows, both>>(trial, state);
}

double eigen_bicgstab(const Trial& trial, State& state) {
  return compare<BiCGSTAB<Rows>, Eigen::BiCGSTAB<Rows>>(trial, state);
}

double eigen_lower_solve_us(const Trial& trial, Vector& solution) {
  const Rows lower = rows_of(trial.a).triangularView<Eigen::Lower>();
  return trial.least_us([&] {
    solution = trial.x;
    auto in_place = Eigen::VectorXd::Map(solution.data(), lower.rows());
    lower.triangularView<Eigen::Lower>().solveInPlace(in_place);
  });
}

}  // namespace tamis::bench
