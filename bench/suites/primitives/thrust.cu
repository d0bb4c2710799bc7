#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scatter.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <memory>
#include <vector>

#include "bench/suites/primitives/peers.hpp"
#include "src/runtime/cuda.hpp"
#include "tamis/buffer.hpp"

namespace tamis::bench {
namespace {

/// Hands out the same memory each time, for a caller that holds one allocation at once.
struct Scratch {
  using value_type = char;

  char* allocate(std::size_t bytes) {
    if (bytes > memory.size()) memory = DeviceBuffer<char>(bytes, gpu);
    return memory.data();
  }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}

  Gpu gpu;
  DeviceBuffer<char> memory{};
};

DeviceBuffer<int> segment_of_each_value(DeviceSpan<const int> device_offsets, Gpu gpu) {
  const std::vector<int> offsets = to_host(device_offsets, gpu.stream);
  std::vector<int> keys;
  for (int s = 0; s + 1 < std::ssize(offsets); ++s) keys.resize(offsets[s + 1], s);
  return to_device(keys, gpu);
}

}  // namespace

Work thrust_call(Primitive primitive, Arrays<Gpu> arrays, Gpu gpu) {
  const double* values = arrays.values.data();
  const int* indices = arrays.indices.data();
  double* out = arrays.out.data();
  const std::size_t size = arrays.values.size();
  const cudaStream_t stream = gpu.stream;
  const auto policy = thrust::cuda::par_nosync.on(stream);
  if (primitive == Primitive::gather) {
    return [=] { thrust::gather(policy, indices, indices + size, values, out); };
  }
  if (primitive == Primitive::scatter) {
    return [=] { thrust::scatter(policy, values, values + size, indices, out); };
  }
  const auto keys =
      std::make_shared<const DeviceBuffer<int>>(segment_of_each_value(arrays.indices, gpu));
  const auto scratch = std::make_shared<Scratch>(Scratch{gpu});
  return [=] {
    thrust::reduce_by_key(thrust::cuda::par_nosync(*scratch).on(stream), keys->data(),
                          keys->data() + size, values, thrust::make_discard_iterator(), out);
  };
}

Work cub_call(Primitive primitive, Arrays<Gpu> arrays, Gpu gpu) {
  const auto sum = [=](void* scratch, std::size_t& bytes) {
    const auto& [values, offsets, out] = arrays;
    detail::check(primitive == Primitive::reduce
                      ? cub::DeviceReduce::Sum(scratch, bytes, values.data(), out.data(),
                                               static_cast<int>(values.size()), gpu.stream)
                      : cub::DeviceSegmentedReduce::Sum(
                            scratch, bytes, values.data(), out.data(), static_cast<int>(out.size()),
                            offsets.data(), offsets.data() + 1, gpu.stream),
                  "run CUB's sum");
  };
  std::size_t bytes = 0;
  sum(nullptr, bytes);
  const auto scratch = std::make_shared<DeviceBuffer<char>>(bytes, gpu);
  return [=]() mutable { sum(scratch->data(), bytes); };
}

}  // namespace tamis::bench
