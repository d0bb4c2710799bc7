// The solvers and vector operations as a program calls them: types, memory, streams, real matrices.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "src/runtime/graph.hpp"
#include "tamis/tamis.hpp"
#include "tests/conformance/heap_count.hpp"
#include "tests/solvers/rig.hpp"
#include "tests/support/counting_allocator.hpp"
#include "tests/support/real_matrices.hpp"

namespace tamis::test::solvers {

INSTANTIATE_TEST_SUITE_P(Cpu, Solve, testing::ValuesIn(rigs(false)));
INSTANTIATE_TEST_SUITE_P(Cpu, VectorOp, testing::ValuesIn(rigs(false)));
INSTANTIATE_TEST_SUITE_P(Gpu, Solve, testing::ValuesIn(rigs(true)));
INSTANTIATE_TEST_SUITE_P(Gpu, VectorOp, testing::ValuesIn(rigs(true)));

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Doubles = std::vector<double>;

void check_real_matrices(bool on_gpu) {
  int checked = 0;
  for (const RealMatrix& real : real_matrices()) {
    if (real.method == "-") continue;
    SCOPED_TRACE(real.name);
    const Matrix a = read_matrix_market<Number>(real.path);
    const Vector b = product(a, Vector(a.cols, 1));
    Vector x(a.cols);
    const Method method = real.method == "cg" ? Method{Cg{}} : Bicgstab{};
    const Rig& rig = *rigs(on_gpu)[real.is_complex ? 3 : 1];
    const SolveResult result = rig.solver(a, {method})->solve(b, x, {});
    EXPECT_TRUE(result.converged());
    EXPECT_LE(residual_of(a, b, x), 1.001e-8);
    if (real.method == "cg") {
      EXPECT_NEAR(result.iterations, real.iterations, std::max(3.0, 0.1 * real.iterations));
    }
    std::cout << real.name << ": " << result.iterations << ", SciPy " << real.iterations << '\n';
    ++checked;
  }
  if (checked == 0) GTEST_SKIP() << "TAMIS_SHARED_DIR holds no matrices";
}

TEST(CpuSolver, ShowsEachIterate) {
  const SpmvPlan plan(
      generate<double>(parse_generator_spec("gen:stencil7:6", GeneratedValues::natural)), Cpu{});
  const Doubles b(plan.rows(), 1);
  for (const Method method : {Method{Cg{}}, Method{Minres{}}, Method{Gmres{2}}}) {
    Solver solver(plan, method);
    std::vector<Doubles> shown;
    Doubles x(b.size(), 0.5);
    solver.solve(b, x, {.max_iterations = 4},
                 [&](auto now) { shown.emplace_back(now.begin(), now.end()); });
    ASSERT_EQ(shown.size(), std::holds_alternative<Gmres>(method) ? 2U : 4U);
    EXPECT_EQ(shown.back(), x);
    std::ranges::fill(x, 0.5);
    solver.solve(b, x, {.max_iterations = 2});
    EXPECT_EQ(shown[shown.size() / 2 - 1], x);
  }
}

TEST(CpuSolver, BlockJacobiOfSingleRowsIsJacobi) {
  auto a = generate<double>(parse_generator_spec("gen:stencil7:6", GeneratedValues::natural));
  Doubles factors(a.rows);
  std::iota(factors.begin(), factors.end(), 1);
  a = scale(a, factors, factors);
  const SpmvPlan plan(a, Cpu{});
  Doubles expected(a.rows);
  Doubles x(a.rows);
  cg(plan, factors, expected, {}, Jacobi{});
  Solver solver(plan, Cg{}, block_jacobi(a, 1, Cpu{}));
  EXPECT_TRUE(solver.solve(factors, x).converged());
  EXPECT_EQ(x, expected);
}

TEST(CpuSolver, ConvergesOnTheRealMatrices) { check_real_matrices(false); }

// Left to run, the residual would pass 1e90 by the iteration limit.
TEST(CpuSolver, BicgstabGivesUpOnceItHasDiverged) {
  const auto all = real_matrices();
  const auto real = std::ranges::find(all, "bayer10", &RealMatrix::name);
  if (real == all.end()) GTEST_SKIP() << "TAMIS_SHARED_DIR holds no matrices";
  const SpmvPlan plan(read_matrix_market<double>(real->path), Cpu{1});
  Doubles b(plan.rows()), x(plan.rows());
  plan.apply(Doubles(plan.rows(), 1), b);
  EXPECT_EQ(bicgstab(plan, b, x, {}, NoPreconditioner{}).status, SolveStatus::breakdown);
}

TEST(CpuSolver, OneCallSolves) {
  const auto a = generate<double>("gen:stencil7:6");
  const SpmvPlan plan(a, Cpu{});
  const Doubles b(a.rows, 1);
  const Operator<double, Cpu> own{.size = a.rows,
                                  .apply = [&](auto x, auto y, Cpu) { plan.apply(x, y); }};
  std::vector<Doubles> x(4, Doubles(a.rows));
  EXPECT_LE(cg(plan, b, x[0], {.tolerance = 1e-12}).residual, 1e-12);
  EXPECT_TRUE(bicgstab(plan, b, x[1], {}, block_jacobi(a, 6, Cpu{})).converged());
  EXPECT_TRUE(gmres(plan, b, x[2], {}, Chebyshev{}, {.restart = 5}).converged());
  EXPECT_TRUE(cg(own, b, x[3], {}, NoPreconditioner{}).converged());
  for (const Doubles& other : x) EXPECT_NEAR(other[100], x[0][100], 1e-6);

  Doubles by_default(a.rows);
  cg(own, b, by_default);
  EXPECT_EQ(by_default, x[3]);
  auto tall = own;
  tall.cols = a.rows - 1;
  EXPECT_THAT([&] { cg(tall, b, x[0]); }, ThrowsMessage<ArgumentError>(HasSubstr("square")));
  EXPECT_THAT([&] { cg(plan, x[0], x[0]); }, ThrowsMessage<ArgumentError>(HasSubstr("overlaps")));
  EXPECT_THROW(cg(Operator<double, Cpu>{.size = a.rows}, b, x[0]), ArgumentError);
  EXPECT_THROW(cg(plan, b, x[0], {}, Operator<double, Cpu>{3, {}, own.apply}), ArgumentError);
  static_assert(!std::is_constructible_v<Solver<double, Cpu>, SpmvPlan<double, Cpu>, Cg>);
}

TEST(CpuSolver, ReuseAndVectorOperationsDoNotAllocate) {
  const auto a = generate<double>("gen:stencil7:26");
  const SpmvPlan plan(a, Cpu{2});
  const VectorOps<double, Cpu> ops(Cpu{2});
  const Doubles b(a.rows, 1);
  Doubles x(a.rows);
  for (const Method& method :
       {Method{Cg{}}, Method{Bicgstab{}}, Method{Gmres{}}, Method{Minres{}}}) {
    Solver solver(plan, method, Chebyshev{});
    const std::size_t before = heap_allocations();
    ops.scale(0, x);
    const bool converged = solver.solve(b, x).converged();
    const double length = ops.norm(x);
    solver.update_preconditioner();
    EXPECT_EQ(heap_allocations(), before);
    EXPECT_TRUE(converged);
    EXPECT_GT(length, 0);
  }
}

TEST(CpuSolver, FactorsAndLeastSquaresAllocateOnlyInSetUp) {
  const auto a = generate<double, std::int64_t>("gen:stencil7:8");
  const SpmvPlan plan(a, Cpu{2});
  TriangularPlan lower(a, Triangle::lower, Cpu{2});
  Solver with_ilu(plan, Cg{}, ilu(a, Cpu{2}));
  Solver with_ilut(plan, Gmres{.flexible = true}, ilut(a, Cpu{2}));
  LeastSquaresSolver least_squares(plan, plan);
  Doubles b(a.rows, 1);
  std::vector<Doubles> x(4, b);
  const std::size_t before = heap_allocations();
  lower.update_values(a.values);
  lower.solve(b, x[0]);
  const bool converged = with_ilu.solve(b, x[1]).converged() &&
                         with_ilut.solve(b, x[2]).converged() &&
                         least_squares.solve(b, x[3]).converged();
  EXPECT_EQ(heap_allocations(), before);
  EXPECT_TRUE(converged);
  EXPECT_EQ(lower.levels(), 3 * 7 + 1);
  lower.solve(b, b);
  EXPECT_EQ(b, x[0]);
}

TEST(GpuFactors, LeakNothingWhenMemoryRunsOut) {
  TAMIS_NEEDS_GPU();
  const auto a = to_device(generate<double>("gen:stencil7:5"));
  for (const bool threshold : {false, true}) {
    CountingAllocator allocator;
    const Gpu gpu{{}, &allocator};
    const auto make = [&] { threshold ? ilut(a, gpu) : ilu(a, gpu); };
    make();
    for (std::size_t call = 0, calls = allocator.calls; call < calls; call += 3) {
      allocator.calls = 0;
      allocator.failing_call = call;
      EXPECT_THROW(make(), OutOfMemoryError);
      EXPECT_EQ(allocator.live_bytes, 0);
    }
  }
}

TEST(GpuFactors, ATriangularSolveCanBeCaptured) {
  TAMIS_NEEDS_GPU();
  const auto a = generate<double>("gen:stencil7:40:spd");
  const OwnedStream stream;
  CountingAllocator allocator;
  const Gpu gpu{stream, &allocator};
  TriangularPlan upper(generate<double>("gen:stencil7:40"), Triangle::upper, gpu);
  Doubles expected(a.rows, 1);
  const auto values = to_device(a.values, gpu);
  auto x = to_device(expected, gpu);
  const std::size_t calls = allocator.calls;
  const detail::Graph graph(detail::Graph::Recording::by_capture, stream, [&] {
    upper.update_values(values);
    upper.solve(x, x);
  });
  graph.launch(stream);
  EXPECT_EQ(allocator.calls, calls);
  TriangularPlan(a, Triangle::upper, Cpu{}).solve(expected, expected);
  EXPECT_THAT(to_host(x, stream), testing::Pointwise(testing::DoubleNear(1e-9), expected));
}

TEST(GpuFactors, SolvesInPlaceOnTwoStreamsGiveTheBitsOfOneApart) {
  TAMIS_NEEDS_GPU();
  const TriangularPlan lower(generate<double>("gen:mesh:20:spd"), Triangle::lower, Gpu{});
  const std::array<OwnedStream, 2> streams;
  std::vector<DeviceBuffer<double>> in_place;
  std::vector<Doubles> expected;
  for (int k = 0; k < 6; ++k) {
    in_place.push_back(to_device(Doubles(lower.rows(), k + 1)));
    DeviceBuffer<double> x(lower.rows(), Gpu{});
    lower.solve(in_place[k], x);
    expected.push_back(to_host(x, Stream{}));
  }
  for (int k = 0; k < 6; ++k) lower.solve(in_place[k], in_place[k], Gpu{streams[k % 2]});
  for (int k = 0; k < 6; ++k) EXPECT_TRUE(to_host(in_place[k], streams[k % 2]) == expected[k]);
}

TEST(CpuSolver, APreconditionerOfAnotherPatternIsLeftAlone) {
  const auto a = generate<double>("gen:stencil7:4");
  auto other = a;
  for (int row = 0; row < a.rows; ++row) {
    std::reverse(&other.columns[a.row_offsets[row]], other.columns.data() + a.row_offsets[row + 1]);
    std::reverse(&other.values[a.row_offsets[row]], other.values.data() + a.row_offsets[row + 1]);
  }
  const SpmvPlan plan(a, Cpu{}, {.changing_values = true});
  Solver solver(plan, Cg{}, block_jacobi(other, 4, Cpu{}));
  const Doubles b(a.rows, 1);
  Doubles before(a.rows), after(a.rows);
  solver.solve(b, before);
  solver.update_preconditioner();
  solver.solve(b, after);
  EXPECT_EQ(before, after);
}

TEST(CpuSolver, YourOwnPreconditionerIsGivenTheNewValues) {
  auto a = generate<double>("gen:stencil7:4");
  SpmvPlan plan(a, Cpu{}, {.changing_values = true});
  Doubles given;
  Solver solver(plan, Cg{},
                Operator<double, Cpu>{
                    .size = a.rows,
                    .apply = [](auto r, auto z, Cpu) { std::ranges::copy(r, z.begin()); },
                    .update = [&](auto values) { given.assign(values.begin(), values.end()); }});
  std::iota(a.values.begin(), a.values.end(), 1.0);
  plan.update_values(a.values);
  solver.update_preconditioner();
  EXPECT_EQ(given, a.values);
}

TEST(CpuVectorOps, RefusesAPartialOverlap) {
  const VectorOps<double, Cpu> ops(Cpu{});
  Doubles memory(9, 1);
  const std::span all(memory);
  EXPECT_THROW(ops.axpby(1, all.first(8), 1, all.last(8)), ArgumentError);
  EXPECT_THROW(ops.scale({1, all.first(1)}, all), ArgumentError);
  EXPECT_THROW(ops.scale({1, all.first(2)}, all.last(3)), ArgumentError);
  EXPECT_THROW(ops.dot(all, all, all.first(2)), ArgumentError);
  EXPECT_THROW(ops.dot(all.first(4), all.last(4), all.last(1)), ArgumentError);
  EXPECT_THROW(ops.norm(all, all.last(1)), ArgumentError);
  EXPECT_THROW((VectorOps<double, Cpu>(Cpu{-1})), ArgumentError);
}

class GpuSolver : public testing::Test {
 protected:
  void SetUp() override { TAMIS_NEEDS_GPU(); }

  // Each block of a pass with sums takes several tiles of this.
  static Csr<double> large() { return generate<double>("gen:stencil7:130"); }
  const Csr<double> small = generate<double>("gen:stencil7:20");
};

TEST_F(GpuSolver, ConvergesOnTheRealMatrices) { check_real_matrices(true); }

TEST_F(GpuSolver, ReuseRepeatsItsBitsAndDoesNotAllocate) {
  const OwnedStream stream;
  CountingAllocator allocator;
  {
    const Gpu gpu{stream, &allocator};
    const SpmvPlan plan(large(), gpu);
    const auto b = to_device(Doubles(plan.rows(), 1), gpu);
    DeviceBuffer<double> x(plan.rows(), gpu);
    for (const Method& method : {Method{Cg{}}, Method{Bicgstab{}}, Method{Gmres{}}}) {
      Solver solver(plan, method, Chebyshev{});
      const std::size_t before = allocator.calls;
      std::vector<Doubles> solutions;
      for (int turn = 0; turn < 3; ++turn) {
        fill_zero(x.span(), stream);
        const std::size_t heap_before = heap_allocations();
        EXPECT_TRUE(solver.solve(b, x).converged());
        EXPECT_TRUE(turn < 2 || heap_allocations() == heap_before);
        solutions.push_back(to_host(x, stream));
      }
      EXPECT_EQ(allocator.calls, before);
      EXPECT_TRUE(solutions[1] == solutions[0] && solutions[2] == solutions[0]);
    }
  }
  EXPECT_EQ(allocator.live_bytes, 0);
}

TEST_F(GpuSolver, RunningOutOfMemoryLeaksNothing) {
  CountingAllocator allocator;
  const SpmvPlan plan(small, Gpu{{}, &allocator});
  const std::size_t held = allocator.live_bytes;
  for (int failing = 0; failing < 10; ++failing) {
    allocator.failing_call = allocator.calls + failing;
    EXPECT_THROW(Solver(plan, Gmres{}), OutOfMemoryError);
    EXPECT_EQ(allocator.live_bytes, held);
  }
}

TEST_F(GpuSolver, ThreadsMayShareAPlan) {
  const OwnedStream stream;
  const Gpu gpu{stream};
  const SpmvPlan plan(small, gpu);
  const auto b = to_device(Doubles(small.rows, 1), gpu);
  std::vector<Doubles> solutions(4);
  std::vector<std::jthread> threads;
  threads.reserve(solutions.size());
  for (Doubles& solution : solutions) {
    threads.emplace_back([&] {
      auto x = to_device(Doubles(small.rows), gpu);
      EXPECT_TRUE(cg(plan, b, x, {.tolerance = 1e-12}).converged());
      solution = to_host(x, stream);
    });
  }
  threads.clear();
  for (const Doubles& solution : solutions) EXPECT_TRUE(solution == solutions[0]);
}

TEST_F(GpuSolver, ACapturableOperatorIsRecordedOnce) {
  const SpmvPlan plan(small, Gpu{});
  const auto b = to_device(Doubles(small.rows, 1));
  auto x = to_device(Doubles(small.rows));
  const auto blocks = block_jacobi(to_device(small).view(), 5, Gpu{});
  auto counted = blocks;
  int calls = 0;
  counted.apply = [&](auto r, auto z, Gpu on) {
    ++calls;
    blocks.apply(r, z, on);
  };
  const SolveResult result = cg(plan, b, x, {}, counted);
  EXPECT_TRUE(result.converged());
  EXPECT_GT(result.iterations, 40);
  EXPECT_LT(calls, 20);
  fill_zero(x.span(), Stream{});
  cg(plan, b, x, {.use_graphs = false}, counted);
  EXPECT_GT(calls, result.iterations);

  // A broken promise is an error, and leaves the plan usable.
  counted.apply = [&](auto r, auto z, Gpu on) {
    blocks.apply(r, z, on);
    on.stream.synchronize();
  };
  fill_zero(x.span(), Stream{});
  EXPECT_THROW(cg(plan, b, x, {}, counted), CudaError);
  counted.capturable = false;
  EXPECT_EQ(cg(plan, b, x, {}, counted).iterations, result.iterations);
}

TEST_F(GpuSolver, AUsersOwnIterationFitsInAGraph) {
  const OwnedStream stream;
  const Gpu gpu{stream};
  const SpmvPlan plan(small, gpu);
  const VectorOps<double, Gpu> ops(gpu);
  const Doubles b(small.rows, 1);
  auto x = to_device(Doubles(small.rows), gpu), r = to_device(b, gpu), p = to_device(b, gpu);
  DeviceBuffer<double> ap(small.rows, gpu), rr(1, gpu), rr_before(1, gpu), p_ap(1, gpu);
  ops.dot(r, r, rr);
  const detail::Graph step(detail::Graph::Recording::by_capture, stream, [&] {
    plan.apply_dot(p, ap, p, p_ap);
    ops.axpby({1, rr, p_ap}, p, 1, x);
    ops.axpby({-1, rr, p_ap}, ap, 1, r);
    ops.axpby(1, rr, 0, rr_before);
    ops.dot(r, r, rr);
    ops.axpby(1, r, {1, rr, rr_before}, p);
  });
  for (int i = 0; i < 20; ++i) step.launch(stream);

  auto expected = to_device(Doubles(small.rows), gpu);
  cg(plan, to_device(b, gpu), expected, {.max_iterations = 20}, NoPreconditioner{});
  ops.axpby(-1, expected, 1, x);
  EXPECT_LT(ops.norm(x), 1e-10 * ops.norm(expected));
}

}  // namespace
}  // namespace tamis::test::solvers
