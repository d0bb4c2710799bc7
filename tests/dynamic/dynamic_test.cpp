// `tamis::solve`, and the matrix, plan and solver whose types are chosen at run time.
#include <gmock/gmock.h>

#include "src/dynamic/plan.hpp"
#include "src/dynamic/settings.hpp"
#include "src/dynamic/solver.hpp"
#include "tamis/tamis.hpp"
#include "tests/support/counting_allocator.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/real_matrices.hpp"

namespace tamis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

dynamic::In in(const auto& vector) { return dynamic::In::of(std::span(vector)); }
dynamic::Out out(auto& vector) { return dynamic::Out::of(std::span(vector)); }

/// [[4, upper], [lower, 3]], with unsorted columns and the 4 in two parts.
template <class T, class I = std::int32_t>
Csr<T, I> two_by_two(T upper, T lower) {
  return {2, 2, {0, 3, 5}, {0, 1, 0, 1, 0}, {T(5), upper, T(-1), T(3), lower}};
}

template <class T, class I>
void expect_products_and_solutions(dynamic::Side side) {
  const dynamic::Matrix matrix(two_by_two<T, I>(1, 1));
  const std::vector<T> x{1, 2};
  std::vector<T> y{10, 20};
  dynamic::Plan(matrix, side).apply(Operation::plain, 2, in(x), 1, out(y));
  EXPECT_THAT(y, ElementsAre(T(22), T(34)));

  const std::vector<T> b{6, 7};
  EXPECT_EQ(dynamic::Solver(matrix, side).solve(in(b), out(y)).method, "cg");
  EXPECT_LT(std::abs(y[0] - x[0]) + std::abs(y[1] - x[1]), 1e-4);
}

void expect_every_type_to_work(dynamic::Side side) {
  expect_products_and_solutions<float, std::int64_t>(side);
  expect_products_and_solutions<double, std::int32_t>(side);
  expect_products_and_solutions<std::complex<float>, std::int32_t>(side);
  expect_products_and_solutions<std::complex<double>, std::int64_t>(side);
}

template <class Where>
void expect_the_method_to_follow_symmetry(Where where) {
  using Z = std::complex<double>;
  const auto method_for = [&](Z upper, Z lower) {
    const std::vector<Z> b{4.0 + upper, 3.0 + lower};
    std::vector<Z> x(2);
    const AutomaticResult result = solve(two_by_two(upper, lower), b, x, where);
    EXPECT_LT(std::abs(x[0] - 1.0) + std::abs(x[1] - 1.0), 1e-7);
    return result.method;
  };
  EXPECT_EQ(method_for({1, 1}, {1, -1}), "cg");
  EXPECT_EQ(method_for(0.1 + 0.2, 0.3), "cg");
  EXPECT_EQ(method_for({1, 1}, {1, 1}), "bicgstab");
  EXPECT_EQ(method_for(1, 0), "bicgstab");
}

TEST(Dynamic, EveryTypeWorksOnTheCpu) { expect_every_type_to_work(Cpu{}); }
TEST(Dynamic, EveryTypeWorksOnTheGpu) {
  TAMIS_NEEDS_GPU();
  expect_every_type_to_work(Gpu{});
}

TEST(AutomaticSolve, FollowsSymmetryOnTheCpu) { expect_the_method_to_follow_symmetry(Cpu{}); }
TEST(AutomaticSolve, FollowsSymmetryOnTheGpu) {
  TAMIS_NEEDS_GPU();
  expect_the_method_to_follow_symmetry(Gpu{});
}

template <Scalar T, class Where>
void expect_solution(const Csr<T>& a, Where where) {
  const SpmvPlan plan(a, Cpu{});
  std::vector<T> x(a.cols), b(a.rows);
  for (std::int64_t j = 0; j < a.cols; ++j) x[j] = test::reference_x(j);
  plan.apply(x, b);
  std::ranges::fill(x, 0);
  const AutomaticResult result = solve(a, b, x, where);
  EXPECT_TRUE(result.converged()) << result.message();
  const VectorOps<T, Cpu> ops(Cpu{});
  const double norm = ops.norm(b);
  plan.apply(-1, x, 1, b);
  EXPECT_LE(ops.norm(b), 1.001e-8 * norm);
}

template <class Where>
void expect_real_matrices_to_be_solved(Where where) {
  int checked = 0;
  for (const test::RealMatrix& real : test::real_matrices()) {
    if (real.distinct_values == 1 || real.nnz > 200'000) continue;
    SCOPED_TRACE(real.name);
    real.is_complex ? expect_solution(read_matrix<std::complex<double>>(real.path), where)
                    : expect_solution(read_matrix<double>(real.path), where);
    ++checked;
  }
  if (checked == 0) GTEST_SKIP() << "TAMIS_SHARED_DIR holds no matrices";
}

TEST(AutomaticSolve, SolvesTheRealMatricesOnTheCpu) { expect_real_matrices_to_be_solved(Cpu{}); }
TEST(AutomaticSolve, SolvesTheRealMatricesOnTheGpu) {
  TAMIS_NEEDS_GPU();
  expect_real_matrices_to_be_solved(Gpu{});
}

TEST(AutomaticSolve, MakesLaterPreconditionersFromItsOwnCopy) {
  auto a = generate<double>("gen:reservoir:14");
  AutomaticSolver<double, Cpu> solver(a, Cpu{});
  std::vector<double> b(a.rows, 1), x(a.rows);
  std::ranges::fill(a.values, NAN);
  const AutomaticResult result = solver.solve(b, x);
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(result.preconditioner, "multigrid");
  EXPECT_EQ(result.preconditioner_reason, "cg with jacobi was too slow");
}

TEST(AutomaticSolve, TakesEverythingOnTheDevice) {
  TAMIS_NEEDS_GPU();
  const auto a = to_device(two_by_two(1.0, 1.0));
  const auto b = to_device(std::vector{6.0, 7.0});
  auto x = to_device(std::vector{0.0, 0.0});
  EXPECT_TRUE(solve(a, b, x, Gpu{}, {}, {.preconditioner = "block-jacobi"}).converged());
  EXPECT_NEAR(to_host(x, Stream{}).at(1), 2, 1e-7);
  EXPECT_THROW(dynamic::Plan(to_device(two_by_two(1.0, 1.0)), Cpu{}), ArgumentError);
}

TEST(Dynamic, APlanForSeveralVectorsTakesOneWithoutPlanningAgain) {
  TAMIS_NEEDS_GPU();
  test::CountingAllocator allocator;
  const Gpu gpu{{}, &allocator};
  dynamic::Plan plan(dynamic::Matrix(two_by_two<double>(1, 1)), gpu, {.vectors = 8});
  const auto x = to_device(std::vector<double>{1, 2});
  DeviceBuffer<double> y(2, Gpu{});
  const std::size_t before = allocator.live_bytes;
  plan.apply(Operation::plain, 1, dynamic::In::of(x.span()), 0, dynamic::Out::of(y.span()));
  EXPECT_EQ(allocator.live_bytes, before);
  EXPECT_THAT(to_host(y, Stream{}), ElementsAre(6, 7));
}

TEST(Dynamic, RefusesVectorsAndFactorsOfAnotherType) {
  dynamic::Plan plan(two_by_two(1.0, 1.0), Cpu{});
  const std::vector<float> narrow(2);
  const std::vector<double> x(2);
  std::vector<double> y(2);
  EXPECT_THROW(plan.apply(Operation::plain, 1, in(narrow), 0, out(y)), ArgumentError);
  EXPECT_THROW(plan.apply(Operation::plain, {0, 1}, in(x), 0, out(y)), ArgumentError);
}

TEST(Dynamic, SettingsAreSetByName) {
  dynamic::Settings settings;
  settings.set("tolerance", "1e-3");
  settings.set("restart", "010");
  EXPECT_EQ(settings.options.tolerance, 1e-3);
  EXPECT_EQ(settings.choices.restart, 10);
  for (const char* bad : {"nan", "inf", "-1", "1e-3x", ""})
    EXPECT_THROW(settings.set("tolerance", bad), ArgumentError) << bad;
  EXPECT_THAT([&] { settings.set("method", "lu"); },
              ThrowsMessage<ArgumentError>(HasSubstr("cg, bicgstab, gmres")));
  EXPECT_THAT([&] { settings.set("speed", "1"); },
              ThrowsMessage<ArgumentError>(HasSubstr("'speed'")));
}

}  // namespace
}  // namespace tamis
