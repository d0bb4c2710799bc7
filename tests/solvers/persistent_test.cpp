// Small systems on a GPU, whose iterations run many to a launch.
#include <gmock/gmock.h>

#include <map>
#include <stop_token>
#include <thread>

#include "kernels/solvers/iteration.hpp"
#include "src/solvers/plan_operator.hpp"
#include "tamis/tamis.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test {
namespace {

using Edges = std::vector<std::pair<int, int>>;

class Persistent : public testing::Test {
 protected:
  void SetUp() override { TAMIS_NEEDS_GPU(); }
};

/// A graph's Laplacian, plus `shift`. Each edge has one of so many `weights`.
Csr<double> laplacian(int size, const Edges& edges, int weights = 1000, double shift = 0.5) {
  std::vector<std::map<int, double>> rows(size);
  for (int i = 0; i < size; ++i) rows[i][i] = shift;
  for (const auto& [i, j] : edges) {
    const double weight = 1 + (i + 7 * j) % weights / 1024.0;
    for (const auto& [row, other] : {std::pair{i, j}, {j, i}}) {
      rows[row][other] -= weight;
      rows[row][row] += weight;
    }
  }
  Csr<double> a{size, size};
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      a.columns.push_back(column);
      a.values.push_back(value);
    }
    a.row_offsets.push_back(static_cast<int>(a.nnz()));
  }
  return a;
}

Edges path(int size) {
  Edges edges;
  for (int i = 1; i < size; ++i) edges.emplace_back(i - 1, i);
  return edges;
}

Edges scattered(int size) {
  Seeded random(1);
  Edges edges(std::size_t{2} * size);
  for (auto& edge : edges) edge = {random.below(size), random.below(size)};
  return edges;
}

/// Rows long enough to be split, first, last, and where two blocks would meet.
Edges with_hubs(int size) {
  Edges edges = path(size);
  for (const int hub : {0, size / 2, size - 1}) {
    for (int i = 1; i < size - 1; ++i) edges.emplace_back(hub, i);
  }
  return edges;
}

/// Each row has the columns of its neighbours, on several lanes.
Edges cliques(int size) {
  Edges edges;
  for (int i = 0; i < size; ++i) {
    for (int j = i / 20 * 20; j < i; ++j) edges.emplace_back(i, j);
  }
  return edges;
}

/// The same in another type, and Hermitian if that is complex. Columns fall, and the middle row
/// repeats each so often that it is split; in float, its pieces leave a block with no rows.
template <class T>
Csr<T> awkward(const Csr<double>& a) {
  Csr<T> result{a.rows, a.cols};
  for (int row = 0; row < a.rows; ++row) {
    const int repeats = row == a.rows / 2 ? 4096 / sizeof(T) : 1;
    for (int entry = a.row_offsets[row + 1]; entry-- > a.row_offsets[row];) {
      T value = static_cast<RealOf<T>>(a.values[entry] / repeats);
      if constexpr (ComplexScalar<T>) value *= T(std::polar(1.0, 0.1 * (row - a.columns[entry])));
      result.columns.insert(result.columns.end(), repeats, a.columns[entry]);
      result.values.insert(result.values.end(), repeats, value);
    }
    result.row_offsets.push_back(static_cast<int>(result.nnz()));
  }
  return result;
}

template <class T>
bool is_persistent(const SpmvPlan<T, Gpu>& plan, Method method = Cg{}) {
  detail::VectorSpace space(detail::operator_of(plan, Gpu{}));
  const detail::BoundPreconditioner<T, Gpu> none;
  const auto make = [&](auto settings) { return detail::make_iteration(settings, space, none); };
  return std::visit(make, method)->persistent_steps() != nullptr;
}

/// The same matrix, which a solver can only call for each product.
Operator<double, Gpu> opaque(const SpmvPlan<double, Gpu>& plan) {
  return {.size = plan.rows(),
          .apply = [&plan](auto x, auto y, Gpu) { plan.apply(x, y); },
          .diagonal = [&plan](auto out) { plan.diagonal(out); }};
}

struct Answer {
  std::vector<double> x;
  std::vector<double> history;

  bool operator==(const Answer&) const = default;
};

Answer answer(Solver<double, Gpu>& solver, std::int64_t size, SolveOptions options = {},
              const Solver<double, Gpu>::OnIterate& on_iterate = {}, Gpu gpu = {}) {
  std::vector<double> b(size);
  for (std::int64_t i = 0; i < size; ++i) b[i] = 1 + static_cast<double>(i * i % 11);
  auto x = to_device(std::vector<double>(size), gpu);
  options.keep_history = true;
  const SolveResult result = solver.solve(to_device(b, gpu), x, options, on_iterate);
  return {to_host(x, gpu.stream), result.history};
}

void expect_same_iterates(const SpmvPlan<double, Gpu>& plan, Solver<double, Gpu>& solver,
                          Method method) {
  Solver reference(opaque(plan), method, Jacobi{});
  const Answer found = answer(solver, plan.rows(), {.max_iterations = 4});
  const Answer expected = answer(reference, plan.rows(), {.max_iterations = 4});
  EXPECT_THAT(found.history, testing::Pointwise(testing::DoubleNear(1e-9), expected.history));
  EXPECT_THAT(found.x, testing::Pointwise(testing::DoubleNear(1e-8), expected.x));
}

TEST_F(Persistent, TakesTheStepsThatSeparateLaunchesDo) {
  for (const int size : {1, 33, 801}) {
    for (const auto graph : {path, scattered, with_hubs, cliques}) {
      const SpmvPlan plan(laplacian(size, graph(size)), Gpu{});
      ASSERT_TRUE(is_persistent(plan));
      for (const Method method : {Method{Cg{}}, Method{Bicgstab{}}, Method{Minres{}}}) {
        Solver solver(plan, method, Jacobi{});
        expect_same_iterates(plan, solver, method);
      }
    }
  }
}

template <class T>
void expect_the_steps_of_the_cpu(const Csr<T>& a) {
  const SpmvPlan on_gpu(a, Gpu{}, {.shared_bytes_limit = 64 << 10});
  const SpmvPlan on_cpu(a, Cpu{});
  const std::vector<T> b(a.values.begin(), a.values.begin() + a.rows);
  const auto is_near = testing::Le(std::sqrt(std::numeric_limits<RealOf<T>>::epsilon()));
  for (const Method method : {Method{Cg{}}, Method{Bicgstab{}}, Method{Minres{}}}) {
    ASSERT_TRUE(is_persistent(on_gpu, method));
    std::vector<T> expected(a.rows);
    auto x = to_device(expected);
    Solver(on_gpu, method, NoPreconditioner{}).solve(to_device(b), x, {.max_iterations = 2});
    Solver(on_cpu, method, NoPreconditioner{}).solve(b, expected, {.max_iterations = 2});
    const VectorOps<T, Cpu> ops(Cpu{});
    std::vector<T> error = to_host(x, Stream{});
    ops.axpby(T{-1}, expected, T{1}, error);
    EXPECT_THAT(ops.norm(error) / ops.norm(expected), is_near);
  }
}

TEST_F(Persistent, TakesEveryTypeOnMoreBlocksThanAWarpHasLanes) {
  constexpr int multiprocessors = 36;
  auto& device = const_cast<DeviceInfo&>(device_info());
  if (device.name != "emulator" && device.multiprocessors < multiprocessors)
    GTEST_SKIP() << "the GPU is too small";
  const int own = std::exchange(device.multiprocessors, multiprocessors);
  constexpr int size = 2001;
  Edges edges = cliques(size);
  std::erase_if(edges, [](auto edge) { return edge.first / 20 == size / 2 / 20; });
  std::ranges::copy(path(size), std::back_inserter(edges));
  for (int i = 0; i < size; i += 7) edges.emplace_back(i, i * i % size);
  const Csr<double> a = laplacian(size, edges, 1000, 5);
  expect_the_steps_of_the_cpu(awkward<float>(a));
  expect_the_steps_of_the_cpu(awkward<double>(a));
  expect_the_steps_of_the_cpu(awkward<std::complex<float>>(a));
  expect_the_steps_of_the_cpu(awkward<std::complex<double>>(a));
  device.multiprocessors = own;
}

TEST_F(Persistent, KeepsToThePlansLimitOnSharedMemory) {
  constexpr int size = 500;
  const Csr<double> a = laplacian(size, path(size));
  EXPECT_TRUE(is_persistent(SpmvPlan(a, Gpu{}, {.shared_bytes_limit = 48 << 10})));
  EXPECT_FALSE(is_persistent(SpmvPlan(a, Gpu{}, {.shared_bytes_limit = 1024})));
}

TEST_F(Persistent, ReadsEveryCodingAndTheLatestValues) {
  constexpr int size = 900;
  Csr<double> twice_identity = laplacian(size, {}, 1, 2);
  const std::pair<const char*, Csr<double>> codings[] = {
      {"one constant", twice_identity},
      {"dictionary of 3", laplacian(size, path(size), 1)},
      {"exact floats", laplacian(size, scattered(size))}};
  for (const auto& [name, a] : codings) {
    const SpmvPlan plan(a, Gpu{}, {.expected_products = 1000});
    ASSERT_EQ(plan.report().regions.at(0).values, name);
    ASSERT_TRUE(is_persistent(plan));
    Solver solver(plan, Cg{}, Jacobi{});
    expect_same_iterates(plan, solver, Cg{});
  }
  SpmvPlan plan(laplacian(size, path(size)), Gpu{}, {.changing_values = true});
  Solver solver(plan, Cg{}, Jacobi{});
  answer(solver, size, {.max_iterations = 2});
  plan.update_values(to_device(laplacian(size, path(size), 3, 4).values));
  solver.update_preconditioner();
  expect_same_iterates(plan, solver, Cg{});
}

TEST_F(Persistent, WhereLaunchesEndChangesNoBit) {
  constexpr int size = 700;
  const SpmvPlan plan(laplacian(size, path(size), 1000, 1e-6), Gpu{});
  Solver solver(plan, Cg{}, NoPreconditioner{});
  const std::stop_source never;
  constexpr int steps = detail::PersistentReport::most_steps + 13;
  const Answer whole = answer(solver, size, {.max_iterations = steps});
  ASSERT_EQ(whole.history.size(), steps + 1U);
  EXPECT_EQ(answer(solver, size, {.max_iterations = steps, .stop = never.get_token()}), whole);
  EXPECT_EQ(answer(solver, size, {.max_iterations = 20}, [](auto) {}),
            answer(solver, size, {.max_iterations = 20}));
}

TEST_F(Persistent, AMatrixTooLargeForSharedMemoryTakesSeparateLaunches) {
  // Each block would have its share of the rows, but one would have all as its halo.
  constexpr int size = 5500;
  Edges star;
  for (int i = 1; i < size; ++i) star.emplace_back(0, i);
  const SpmvPlan plan(laplacian(size, star), Gpu{});
  EXPECT_FALSE(is_persistent(plan));
  Solver solver(plan, Cg{}, Jacobi{});
  expect_same_iterates(plan, solver, Cg{});
}

TEST_F(Persistent, SolversThatEachFillTheDeviceTakeTurns) {
  const int size = 400 * device_info().multiprocessors;
  const Csr<double> a = laplacian(size, path(size));
  std::vector<Answer> answers(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (Answer& own : answers) {
      threads.emplace_back([&] {
        const OwnedStream stream;
        const SpmvPlan plan(a, Gpu{stream});
        Solver solver(plan, Cg{});
        for (int turn = 0; turn < 4; ++turn) own = answer(solver, size, {}, {}, Gpu{stream});
      });
    }
  }
  EXPECT_LT(answers[0].history.back(), 1e-8);
  EXPECT_THAT(answers, testing::Each(answers[0]));
}

}  // namespace
}  // namespace tamis::test
