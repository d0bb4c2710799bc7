// When the CPU plan allocates, and what happens if it can't.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "tamis/error.hpp"
#include "tamis/spmv_cpu.hpp"
#include "tests/cpu/check.hpp"

namespace {

std::atomic<long> allocations = 0;
std::atomic<long> failing_allocation = -1;

}  // namespace

// Not inlined, or GCC takes the calls of free for mismatched.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return allocations++ == failing_allocation ? nullptr : std::malloc(bytes == 0 ? 1 : bytes);
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace tamis::test {
namespace {

TEST(CpuMemory, ApplyNeverAllocates) {
  const Matrix matrix = unlike_parts();
  SpmvPlan plan(matrix, Cpu{2}, {.changing_values = true});
  const auto w = random_vector(plan.rows(), 2);
  const auto x = random_vector(plan.cols(), 1);
  std::vector<double> y(plan.rows());
  const auto wide_x = random_vector(plan.cols() * 3, 1);
  std::vector<double> wide_y(plan.rows() * 3);
  const long before = allocations;
  plan.apply(x, y);
  plan.apply(2, x, 3, y);
  for (const Order order : {Order::row_major, Order::column_major}) {
    plan.apply(2, {wide_x, plan.cols(), 3, order}, 0, {wide_y, plan.rows(), 3, order});
  }
  double dot = 0;
  plan.apply_dot(x, y, w, {&dot, 1});
  plan.diagonal(std::span(y).first(std::min(plan.rows(), plan.cols())));
  plan.update_values(matrix.values);
  EXPECT_EQ(allocations, before);
}

TEST(CpuMemory, RunningOutOnAnyThreadIsATypedError) {
  const Matrix matrix = unlike_parts();
  const long before = allocations;
  const SpmvPlan counted(matrix, Cpu{2});
  // The count varies a little with how the threads share the blocks.
  const long surely_needed = (allocations - before) * 3 / 4;
  ASSERT_GT(surely_needed, 20);
  for (long failing = 0; failing < surely_needed; failing += surely_needed / 20) {
    failing_allocation = allocations + failing;
    EXPECT_THROW(SpmvPlan(matrix, Cpu{2}), OutOfMemoryError) << failing;
  }
  failing_allocation = -1;
}

}  // namespace
}  // namespace tamis::test
