// CG beside Eigen's, and the plan's options beside its plain product, on OpenMP's default threads.
#include <Eigen/IterativeLinearSolvers>
#include <algorithm>

#include "bench/suites/solvers/sections.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/solvers.hpp"
#include "tamis/vector_ops.hpp"

namespace tamis::bench {
namespace {

class Trial {
 public:
  explicit Trial(Csr<double> a)
      : a_(std::move(a)), calls_(std::clamp<std::int64_t>(10'000'000 / (a_.nnz() + 1), 1, 15)) {}

  /// A whole solve's time, over its iterations.
  template <class EigenPreconditioner>
  double cg(State& state, auto... preconditioner) {
    const SpmvPlan plan(a_, Cpu{});
    const VectorOps<double, Cpu> ops(Cpu{});
    const std::vector<double> b(plan.rows(), 1);
    std::vector<double> x(b.size());
    Solver solver(plan, Cg{}, preconditioner...);
    SolveResult result;
    const double ours = us(2 * calls_ + 1, [&] {
      ops.scale(0, x);
      result = solver.solve(b, x, {.max_iterations = 40, .keep_history = true});
    });

    // Eigen at its best: row-major and with both triangles, which is when it uses threads.
    using Rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
    const Eigen::Map<const Rows> a(a_.rows, a_.cols, a_.nnz(), a_.row_offsets.data(),
                                   a_.columns.data(), a_.values.data());
    Eigen::ConjugateGradient<Rows, Eigen::Lower | Eigen::Upper, EigenPreconditioner> peer(a);
    peer.setTolerance(0).setMaxIterations(result.iterations);
    const double theirs = us(calls_, [&] {
      Eigen::VectorXd::Map(x.data(), a_.rows) = peer.solve(Eigen::VectorXd::Map(b.data(), a_.rows));
    });
    require_same_residual("Eigen", solver.solve(b, x, {.max_iterations = 0}).residual,
                          result.history.back());
    state.counters = {{"iterations_run", result.iterations},
                      {"threads_used", detail::thread_count()},
                      {"eigen_us", theirs / result.iterations},
                      {"speed_up", theirs / ours}};
    return ours / result.iterations;
  }

  /// The product of a plan with changing values, and its other work as multiples of that.
  double options(State& state) {
    constexpr int vectors = 8;
    SpmvPlan plan(a_, Cpu{}, {.vectors = vectors, .changing_values = true});
    const std::vector<double> x(a_.cols * vectors, 1);
    std::vector<double> y(a_.rows * vectors);
    const auto several = [&](int count, Order order) {
      return us(4 * calls_ + 1,
                [&] { plan.apply(1, {x, a_.cols, count, order}, 0, {y, a_.rows, count, order}); });
    };
    const double one = several(1, Order::column_major);
    state.counters = {{"8_column_major", several(vectors, Order::column_major) / one},
                      {"8_row_major", several(vectors, Order::row_major) / one},
                      {"update", us(4 * calls_ + 1, [&] { plan.update_values(a_.values); }) / one}};
    return one;
  }

 private:
  static double us(int samples, const Work& work) {
    return median_us(*make_timer(Cpu{}), work, 1, samples);
  }

  Csr<double> a_;
  int calls_;  ///< Many for a small matrix, and one for a large
};

}  // namespace

void add_cpu_solvers(const Case& matrix) {
  const auto trial = [=]() -> auto& {
    return fixture(matrix.source_text(), [&] { return Trial(load<double>(matrix)); });
  };
  add_benchmark(matrix.name + "/cg", [=](State& state) {
    return trial().cg<Eigen::IdentityPreconditioner>(state, NoPreconditioner{});
  });
  add_benchmark(matrix.name + "/cg-jacobi", [=](State& state) {
    return trial().cg<Eigen::DiagonalPreconditioner<double>>(state);
  });
  add_benchmark(matrix.name + "/changing-values",
                [=](State& state) { return trial().options(state); });
}

}  // namespace tamis::bench
