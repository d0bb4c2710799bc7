// What the emulator can't show: the plan's other calls inside a CUDA graph, and on two streams.
#include <chrono>
#include <numeric>
#include <optional>
#include <thread>

#include "tests/plan/fixtures.hpp"
#include "tests/support/captured_graph.hpp"

namespace tamis::test {
namespace {

TEST(PlanGraph, AnUpdateIsCapturedAndLeavesEarlierGraphsValid) {
  TAMIS_NEEDS_GPU();
  for (const int vectors : {1, 4}) {
    Matrix matrix = scattered_matrix();
    const OwnedStream stream;
    const Gpu gpu{stream.get()};
    SpmvPlan plan(matrix, gpu, {.vectors = vectors, .changing_values = true});
    const auto x = random_vector<double>(2 * matrix.cols, 1);
    const auto device_x = to_device(x, gpu);
    DeviceBuffer<double> y(2 * matrix.rows, gpu);
    DeviceBuffer<double> values(matrix.nnz(), gpu);
    DeviceBuffer<double> dot(1, gpu);
    const auto first_y = y.span().subspan(0, matrix.rows);
    const auto second_y = y.span().subspan(matrix.rows, matrix.rows);
    const CapturedGraph products(gpu.stream, [&] {
      plan.apply(1, {device_x.span(), matrix.cols, 2}, 0, {y.span(), matrix.rows, 2});
      plan.apply_dot(device_x.span().subspan(0, matrix.cols), second_y, first_y, dot);
    });
    const CapturedGraph update(gpu.stream, [&] { plan.update_values(values); });
    EXPECT_FALSE(products.allocates() || update.allocates());

    for (const int seed : {5, 6}) {
      matrix.values = random_vector<double>(matrix.nnz(), seed);
      tamis::copy(matrix.values, values, gpu.stream);
      update.launch();
      products.launch();
      const std::vector<double> result = to_host(first_y, gpu.stream);
      expect_close(matrix, 1.0, x, 0.0, result, result);
      const double squares = std::inner_product(result.begin(), result.end(), result.begin(), 0.0);
      EXPECT_NEAR(to_host(dot, gpu.stream)[0], squares, 1e-9 * squares);
    }
  }
}

TEST(PlanStreams, APlanMayGoWhileAnotherStreamStillHasItsProducts) {
  TAMIS_NEEDS_GPU();
  const Matrix matrix = wide_matrix();
  const auto x = random_vector<double>(matrix.cols, 1);
  for (const bool workspace_goes_first : {false, true}) {
    const OwnedStream own, other;
    const auto device_x = to_device(x, Gpu{other});
    DeviceBuffer<double> y(matrix.rows, Gpu{other});
    std::optional plan = SpmvPlan(matrix, Gpu{own});
    const std::size_t bytes = plan->report().bytes;
    std::optional workspace = plan->make_workspace(other);
    cudaLaunchHostFunc(
        other.get(), [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(200)); },
        nullptr);
    plan->apply(1, device_x, 0, y, *workspace);
    if (workspace_goes_first) workspace.reset();
    plan.reset();
    // The pool now hands the plan's memory out again.
    std::vector<DeviceBuffer<std::byte>> reused;
    for (std::size_t size = bytes; size > 0; size /= 2)
      fill_zero(reused.emplace_back(size, Gpu{own}), own);
    own.synchronize();
    const std::vector<double> result = to_host(y, other);
    expect_close(matrix, 1.0, x, 0.0, result, result);
  }
}

}  // namespace
}  // namespace tamis::test
