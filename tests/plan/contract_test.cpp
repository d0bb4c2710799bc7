// The contracts that belong to the plan alone. The conformance suite has those of every kernel.
#include <thread>

#include "tamis/kernel.hpp"
#include "tests/plan/fixtures.hpp"
#include "tests/support/counting_allocator.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class PlanContract : public testing::Test {
 protected:
  void SetUp() override { TAMIS_NEEDS_GPU(); }
};

TEST_F(PlanContract, DeviceArraysAreChecked) {
  const auto refusal = [](const Csr<float, std::int64_t>& matrix) -> std::string {
    try {
      const SpmvPlan plan(to_device(matrix).view(), Gpu{});
    } catch (const ArgumentError& error) {
      return error.what();
    }
    return "accepted";
  };
  const std::int64_t wraps_to_1 = (std::int64_t{1} << 32) + 1;
  EXPECT_THAT(refusal({3, 2, {0, 2, 1, 2}, {0, 1}, {1, 1}}), HasSubstr("falls at row 1"));
  EXPECT_THAT(refusal({2, 2, {1, 1, 2}, {0, 1}, {1, 1}}), HasSubstr("from 1 to 2"));
  EXPECT_THAT(refusal({2, 2, {0, 1, 3}, {0, 1}, {1, 1}}), HasSubstr("from 0 to 3"));
  EXPECT_THAT(refusal({2, 2, {0, 1, 2}, {-1, 2}, {1, 1}}), HasSubstr("entry 0 has column -1"));
  EXPECT_THAT(refusal({2, 2, {0, 1, 2}, {0, wraps_to_1}, {1, 1}}), HasSubstr("4294967297"));
  EXPECT_THAT(refusal({2, 2, {0, 2}, {0, 1}, {1, 1}}), HasSubstr("row_offsets has 2"));
  EXPECT_THAT(refusal({1, wraps_to_1, {0, 1}, {0}, {1}}), HasSubstr("fewer than 2^31"));
}

TEST_F(PlanContract, NullArraysGiveBetaY) {
  const SpmvPlan plan(DeviceCsrView<double>{2, 3}, Gpu{});
  EXPECT_EQ(product(plan, 1.0, {1, 1, 1}, 3.0, {1, 2}), (std::vector{3.0, 6.0}));
}

TEST_F(PlanContract, AWorkspaceBelongsToOnePlan) {
  const Matrix matrix{1, 1, {0, 1}, {0}, {2}};
  const SpmvPlan plan(matrix, Gpu{});
  const SpmvPlan other(matrix, Gpu{});
  SpmvWorkspace workspace = other.make_workspace(Stream{});
  const auto x = to_device(std::vector{1.0});
  DeviceBuffer<double> y(1, Gpu{});
  EXPECT_THAT([&] { plan.apply(1, x, 0, y, workspace); },
              ThrowsMessage<ArgumentError>(HasSubstr("workspace")));
}

TEST_F(PlanContract, ThreadsShareAPlanOnItsStreamOrOnTheirOwn) {
  const Matrix matrix = wide_matrix();
  const SpmvPlan plan(matrix, Gpu{});
  const std::vector<double> zeros(matrix.rows);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      const OwnedStream own;
      const bool shares = thread < 2;
      const Gpu gpu{shares ? Stream{} : own.get()};
      SpmvWorkspace workspace = plan.make_workspace(own);
      const auto x = random_vector<double>(matrix.cols, thread);
      const auto device_x = to_device(x, gpu);
      auto y = to_device(zeros, gpu);
      for (int i = 0; i < 8; ++i) {
        shares ? plan.apply(1, device_x, 1, y) : plan.apply(1, device_x, 1, y, workspace);
      }
      expect_close(matrix, 8.0, x, 0.0, zeros, to_host(y, gpu.stream));
    });
  }
}

// A product may start before the one that writes its x has finished.
TEST_F(PlanContract, ProductsFeedEachOtherWithoutAWait) {
  Matrix scattered = scattered_matrix();
  scattered.rows = scattered.cols;
  scattered.row_offsets.resize(scattered.rows + 1, scattered.row_offsets.back());
  const auto any_columns = [](int row, Random& random) {
    return random_columns(row == 9 ? 3000 : 5, 0, 2000, random);
  };
  for (const Matrix& matrix : {matrix_of(2000, 2000, any_columns), scattered}) {
    const SpmvPlan plan(matrix, Gpu{});
    auto waited = random_vector<double>(matrix.rows, 5);
    auto x = to_device(waited);
    auto y = to_device(waited);
    for (int i = 0; i < 10; ++i, std::swap(x, y)) plan.apply(x, y);
    for (int i = 0; i < 10; ++i) waited = product(plan, 1.0, waited, 0.0, waited);
    EXPECT_TRUE(same_bits(to_host(x, Stream{}), waited));
  }
}

TEST_F(PlanContract, ReportsWhatItHoldsAndAppliesWithoutAllocating) {
  for (const Matrix& matrix : {flat_scattered_matrix(), wide_matrix()}) {
    CountingAllocator allocator;
    const SpmvPlan plan(matrix, Gpu{.allocator = &allocator});
    EXPECT_EQ(plan.report().bytes, allocator.live_bytes);
    const std::size_t calls = allocator.calls;
    product(plan, 1.0, random_vector<double>(matrix.cols, 1), 1.0,
            random_vector<double>(matrix.rows, 2));
    EXPECT_EQ(allocator.calls, calls);
  }
}

TEST_F(PlanContract, CountsItsDiagonalAsIdle) {
  const Matrix matrix = tridiagonal();
  const auto entry = builtin_kernels<double>().front();
  ASSERT_EQ(entry.name, "auto");
  const auto kernel = entry.make(matrix.view(), Gpu{});
  EXPECT_GE(kernel->idle_bytes(), matrix.rows * sizeof(double));
  EXPECT_GE(kernel->bytes(), kernel->idle_bytes() + matrix.nnz() * sizeof(double));
}

TEST_F(PlanContract, RunningOutOfMemoryAtAnyPointLeaksNothing) {
  const auto row = [](int r, Random& random) {
    return random_columns(r == 0 ? 2000 : 2, 0, 99, random);
  };
  for (const Matrix& matrix : {matrix_of(40, 99, row), constant_but_for_the_diagonal()}) {
    CountingAllocator counted;
    const SpmvPlan plan(matrix, Gpu{.allocator = &counted});
    for (std::size_t call = 0; call < counted.calls; ++call) {
      CountingAllocator failing;
      failing.failing_call = call;
      EXPECT_THROW(SpmvPlan(matrix, Gpu{.allocator = &failing}), OutOfMemoryError);
      EXPECT_EQ(failing.live_bytes, 0U);
    }
  }
}

}  // namespace
}  // namespace tamis::test
