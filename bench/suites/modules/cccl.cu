#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cub/device/device_histogram.cuh>
#include <cuda/functional>
#include <cuda/std/functional>
#include <memory>
#include <utility>

#include "bench/suites/modules/rivals.hpp"
#include "src/runtime/cuda.hpp"

namespace tamis::bench {

Work cub_histogram(DeviceBytes bytes, DeviceSpan<std::uint64_t> counts, Gpu gpu) {
  const auto narrow = std::make_shared<DeviceBuffer<unsigned>>(counts.size(), gpu);
  const auto count = [=](void* scratch, std::size_t& scratch_bytes) {
    detail::check(cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, bytes.data(),
                                                      narrow->data(), 257, 0, 256,
                                                      static_cast<int>(bytes.size()), gpu.stream),
                  "run CUB's histogram");
  };
  std::size_t scratch_bytes = 0;
  count(nullptr, scratch_bytes);
  const auto scratch = std::make_shared<DeviceBuffer<char>>(scratch_bytes, gpu);
  return [=, first = true]() mutable {
    count(scratch->data(), scratch_bytes);
    if (!std::exchange(first, false)) return;
    const auto found = to_host(*narrow, gpu.stream);
    copy(std::vector<std::uint64_t>(found.begin(), found.end()), counts, gpu.stream);
    gpu.stream.synchronize();
  };
}

Work thrust_and(DeviceBytes a, DeviceBytes b, DeviceSpan<std::uint8_t> out, Gpu gpu) {
  // The promise lets Thrust use bulk copies.
  const auto bit_and = cuda::proclaim_copyable_arguments(cuda::std::bit_and<std::uint8_t>{});
  return [=] {
    thrust::transform(thrust::cuda::par_nosync.on(gpu.stream), a.data(), a.data() + a.size(),
                      b.data(), out.data(), bit_and);
  };
}

}  // namespace tamis::bench
