// CG beside Eigen's, and the plan's options beside its plain product, on OpenMP's default threads.
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "bench/suites/solvers/eigen.hpp"
#include "bench/suites/solvers/sections.hpp"
#include "src/runtime/text.hpp"
#include "tamis/solvers.hpp"
#include "tamis/vector_ops.hpp"

namespace tamis::bench {
namespace {

using Doubles = std::vector<double>;

constexpr int most_iterations = 40;

/// Many for a small matrix, and one for a large.
int calls_for(const Csr<double>& matrix) {
  return static_cast<int>(std::clamp<std::int64_t>(10'000'000 / (matrix.nnz() + 1), 1, 15));
}

void add_cg_rows(const Named& named, text::Table& table) {
  const SpmvPlan plan(named.matrix, Cpu{});
  const VectorOps<double, Cpu> ops(Cpu{});
  const Doubles b(plan.rows(), 1);
  Doubles x(b.size());
  const int calls = calls_for(named.matrix);
  for (const bool jacobi : {false, true}) {
    Solver solver = jacobi ? Solver(plan, Cg{}) : Solver(plan, Cg{}, NoPreconditioner{});
    SolveResult result;
    const auto solve = [&] {
      ops.scale(0, x);
      result = solver.solve(b, x, {.max_iterations = most_iterations});
    };
    const double ours = median_wall_us(solve, 2 * calls + 1);
    const auto iterations = static_cast<int>(result.iterations);

    Doubles samples(calls);
    for (double& us : samples) us = eigen_cg(named.matrix, b, x, jacobi, iterations);
    const double theirs = summarize(samples).median_us;
    require_same_residual("Eigen", solver.solve(b, x, {.max_iterations = 0}).residual,
                          result.residual);
    table.add_row({named.name, jacobi ? "Jacobi" : "none", text::grouped(iterations),
                   text::rounded(ours / iterations), text::rounded(theirs / iterations),
                   text::times(theirs / ours)});
  }
}

void add_options_row(const Named& named, text::Table& table) {
  constexpr int vectors = PlanOptions::max_vectors;
  const Csr<double>& a = named.matrix;
  SpmvPlan plan(a, Cpu{}, {.vectors = vectors, .changing_values = true});
  const Doubles x(a.cols * vectors, 1);
  Doubles y(a.rows * vectors);
  const int calls = 4 * calls_for(a) + 1;
  const auto several = [&](int count, Order order) {
    return median_wall_us(
        [&] { plan.apply(1, {x, a.cols, count, order}, 0, {y, a.rows, count, order}); }, calls);
  };
  const double one = several(1, Order::column_major);
  table.add_row(
      {named.name, text::rounded(one), text::rounded(several(vectors, Order::column_major) / one),
       text::rounded(several(vectors, Order::row_major) / one),
       text::rounded(median_wall_us([&] { plan.update_values(a.values); }, calls) / one)});
}

}  // namespace

void time_cpu(const std::vector<Named>& matrices) {
  text::Table cg({"<matrix", "<preconditioner", "iterations", "Tamis us", "Eigen us", "speed-up"});
  text::Table options({"<matrix", "product us", "8 column-major", "8 row-major", "value update"});
  for (const Named& named : matrices) {
    add_cg_rows(named, cg);
    add_options_row(named, options);
  }
  fmt::print("CG on {} threads: a whole solve's time, over its iterations\n{}\n",
             omp_get_max_threads(), cg.text());
  fmt::print("A plan with changing values: times in its own products\n{}", options.text());
}

}  // namespace tamis::bench
