// Device events around replays of a graph, so that the host's launch costs stay out of the times.
#include <algorithm>
#include <type_traits>

#include "bench/harness/timing/timer.hpp"
#include "src/runtime/cuda.hpp"
#include "src/runtime/host_device.hpp"
#include "tamis/buffer.hpp"
#include "tamis/device.hpp"

namespace tamis::bench {
namespace {

using detail::check;

constexpr int block_size = 256;

// A thread copies 16 bytes. This reaches the memory's speed, which cudaMemcpyAsync doesn't.
__global__ void copy_words(const uint4* __restrict__ from, uint4* __restrict__ to,
                           std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i < count) to[i] = from[i];
}

// A thread reads 16 bytes of zeros; the store is there to keep the load. Filling the cache by
// writing would leave dirty lines, and the next kernel would pay to write them back.
__global__ void read_zeros(uint4* words, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (i >= count) return;
  const uint4 word = words[i];
  if ((word.x | word.y | word.z | word.w) != 0) words[i] = {};
}

unsigned blocks_for(std::size_t count) {
  return static_cast<unsigned>(detail::ceil_div(count, block_size));
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

Owned<cudaEvent_t> make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "create an event");
  return {event, cudaEventDestroy};
}

Owned<cudaGraphExec_t> capture(const Work& work, int calls, Stream stream) {
  detail::check_launch("launch the product");  // Left pending, it would be blamed on other work.
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "start a capture");
  try {
    for (int call = 0; call < calls; ++call) work();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph), "capture the product in a graph");
  const Owned<cudaGraph_t> owned(graph, cudaGraphDestroy);

  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0), "instantiate a graph");
  Owned<cudaGraphExec_t> ready(executable, cudaGraphExecDestroy);
  check(cudaGraphUpload(executable, stream), "upload a graph");
  // Work put on some other stream escaped the capture. It must end now, or it would pass the check.
  check(cudaDeviceSynchronize(), "finish the GPU's work");
  return ready;
}

class GpuTimer final : public Timer {
 public:
  explicit GpuTimer(Gpu gpu) : gpu_(gpu), filler_(zeros(4 * device_info().l2_bytes)) {}

  std::vector<double> sample(const Work& work, int calls, int samples,
                             const Work& prepare) override {
    const auto graph = capture(work, calls, gpu_.stream);
    std::vector<Owned<cudaEvent_t>> starts;
    std::vector<Owned<cudaEvent_t>> stops;
    for (int i = 0; i < samples; ++i) {
      starts.push_back(make_event());
      stops.push_back(make_event());
    }
    // Nothing waits between samples, so the host runs ahead and the GPU is never idle.
    for (int i = 0; i < samples; ++i) {
      if (prepare) prepare();
      check(cudaEventRecord(starts[i].get(), gpu_.stream), "record an event");
      check(cudaGraphLaunch(graph.get(), gpu_.stream), "launch a graph");
      check(cudaEventRecord(stops[i].get(), gpu_.stream), "record an event");
    }
    gpu_.stream.synchronize();

    std::vector<double> times(samples);
    for (int i = 0; i < samples; ++i) {
      float ms = 0;
      check(cudaEventElapsedTime(&ms, starts[i].get(), stops[i].get()), "read an event");
      times[i] = 1e3 * ms / calls;
    }
    return times;
  }

  void evict() override {
    read_zeros<<<blocks_for(filler_.size()), block_size, 0, gpu_.stream>>>(filler_.data(),
                                                                           filler_.size());
    detail::check_launch("empty the GPU's cache");
  }

  double copy_gb_s() override {
    const auto from = zeros(std::min(std::size_t{1} << 30, device_info().memory_bytes / 16));
    DeviceBuffer<uint4> to(from.size(), gpu_);
    const Work copy = [&] {
      copy_words<<<blocks_for(to.size()), block_size, 0, gpu_.stream>>>(from.data(), to.data(),
                                                                        to.size());
      detail::check_launch("copy on the GPU");
    };
    return 2e-3 * static_cast<double>(to.size_bytes()) / fastest_us(*this, copy, 4, 15);
  }

 private:
  DeviceBuffer<uint4> zeros(std::size_t bytes) const {
    DeviceBuffer<uint4> buffer(bytes / sizeof(uint4), gpu_);
    fill_zero(buffer.span(), gpu_.stream);
    return buffer;
  }

  Gpu gpu_;
  DeviceBuffer<uint4> filler_;
};

}  // namespace

std::unique_ptr<Timer> make_timer(Gpu gpu) { return std::make_unique<GpuTimer>(gpu); }

}  // namespace tamis::bench
