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

namespace tamis::micro {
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

DeviceBuffer<int> segment_of_each_value(const DeviceOperands& operands) {
  const std::vector<int> offsets = to_host(operands.indices, operands.gpu.stream);
  std::vector<int> keys;
  for (int s = 0; s + 1 < std::ssize(offsets); ++s) keys.resize(offsets[s + 1], s);
  return to_device(keys, operands.gpu);
}

}  // namespace

Call thrust_call(Operation operation, DeviceOperands operands) {
  const double* values = operands.values.data();
  const int* indices = operands.indices.data();
  double* out = operands.out.data();
  const std::size_t size = operands.values.size();
  const cudaStream_t stream = operands.gpu.stream;
  const auto policy = thrust::cuda::par_nosync.on(stream);
  if (operation == Operation::gather) {
    return [=] { thrust::gather(policy, indices, indices + size, values, out); };
  }
  if (operation == Operation::scatter) {
    return [=] { thrust::scatter(policy, values, values + size, indices, out); };
  }
  const auto keys = std::make_shared<const DeviceBuffer<int>>(segment_of_each_value(operands));
  const auto scratch = std::make_shared<Scratch>(Scratch{operands.gpu});
  return [=] {
    thrust::reduce_by_key(thrust::cuda::par_nosync(*scratch).on(stream), keys->data(),
                          keys->data() + size, values, thrust::make_discard_iterator(), out);
  };
}

Call cub_call(Operation operation, DeviceOperands operands) {
  const auto sum = [=](void* scratch, std::size_t& bytes) {
    const auto& [values, offsets, out, gpu] = operands;
    detail::check(operation == Operation::reduce
                      ? cub::DeviceReduce::Sum(scratch, bytes, values.data(), out.data(),
                                               static_cast<int>(values.size()), gpu.stream)
                      : cub::DeviceSegmentedReduce::Sum(
                            scratch, bytes, values.data(), out.data(), static_cast<int>(out.size()),
                            offsets.data(), offsets.data() + 1, gpu.stream),
                  "run CUB's sum");
  };
  std::size_t bytes = 0;
  sum(nullptr, bytes);
  const auto scratch = std::make_shared<DeviceBuffer<char>>(bytes, operands.gpu);
  return [=]() mutable { sum(scratch->data(), bytes); };
}

}  // namespace tamis::micro
