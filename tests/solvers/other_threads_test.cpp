// What other threads do with CUDA, and what a solve does to a thread that never used it.
#include <cuda.h>
#include <dlfcn.h>

#include <atomic>
#include <thread>

#include "src/runtime/cuda.hpp"
#include "tamis/tamis.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::test {
namespace {

void solve_beside(const std::function<void()>& disturbance) {
  const auto a = generate<double>("gen:stencil7:20");
  const OwnedStream stream;
  const Gpu gpu{stream};
  std::atomic<int> rounds = 0;
  const std::jthread other([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++rounds) disturbance();
  });
  while (rounds == 0) std::this_thread::yield();
  for (int turn = 0; turn < 10; ++turn) {
    const SpmvPlan plan(a, gpu);
    const auto b = to_device(std::vector<double>(a.rows, 1), gpu);
    DeviceBuffer<double> x(a.rows, gpu);
    for (const Method& method : {Method{Cg{}}, Method{Bicgstab{}}, Method{Gmres{}}}) {
      using Choice = Preconditioner<double, Gpu>;
      for (const Choice& m :
           {Choice{Jacobi{}}, Choice{Chebyshev{2}}, Choice{block_jacobi(a, 4, gpu)}}) {
        fill_zero(x, stream);
        EXPECT_TRUE(Solver(plan, method, m).solve(b, x).converged());
      }
    }
  }
}

TEST(GpuSolverThreads, AnotherMaySynchroniseTheDevice) {
  TAMIS_NEEDS_GPU();
  solve_beside([] { EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess); });
}

TEST(GpuSolverThreads, AnotherMayCaptureInGlobalMode) {
  TAMIS_NEEDS_GPU();
  const OwnedStream stream;
  DeviceBuffer<int> word(1, Gpu{stream});
  solve_beside([&] {
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), cudaSuccess);
    fill_zero(word, stream);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_EQ(cudaStreamEndCapture(stream.get(), &graph), cudaSuccess);
    cudaGraphDestroy(graph);
  });
}

TEST(GpuSolverThreads, OneThatNeverChoseADeviceIsLeftWithNone) {
  TAMIS_NEEDS_GPU();
  const SpmvPlan plan(generate<double>("gen:stencil7:20"), Gpu{});
  Solver solver(plan, Cg{});
  const auto b = to_device(std::vector<double>(plan.rows(), 1));
  auto x = to_device(std::vector<double>(plan.rows()));
  const auto current = reinterpret_cast<decltype(&cuCtxGetCurrent)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  std::thread([&] {
    EXPECT_TRUE(solver.solve(b, x).converged());
    x = {};
    CUcontext context = nullptr;
    EXPECT_EQ(current(&context), CUDA_SUCCESS);
    EXPECT_EQ(context, nullptr);
  }).join();
}

TEST(GpuSolverThreads, ACardWithoutMemoryPoolsSolves) {
  TAMIS_NEEDS_GPU();
  bool& has_pools = const_cast<DeviceInfo&>(device_info()).has_memory_pools;
  const bool before = std::exchange(has_pools, false);
  solve_beside([] { std::this_thread::yield(); });
  has_pools = before;
}

}  // namespace
}  // namespace tamis::test
