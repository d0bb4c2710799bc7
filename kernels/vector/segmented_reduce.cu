// The segmented sum of a plain array.
#include "kernels/vector/segmented_sum.cuh"
#include "kernels/vector/workspace.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis {
namespace detail {
namespace {

template <class V>
struct LoadValue {
  const V* values;
  __device__ V operator()(std::int64_t k) const { return load_once(values + k); }
  __device__ void prefetch(std::int64_t k) const { prefetch_to_l2(values + k); }
};

template <class V>
struct PlainSums {
  V* sums;
  __device__ void store(std::int64_t segment, V sum) const { sums[segment] = sum; }
};

template <class T, class I>
void sum_segments(DeviceSpan<const T> values, DeviceSpan<const I> offsets, DeviceSpan<T> sums,
                  ReduceScratch& scratch) {
  using V = DeviceScalar<T>;
  const MergePath<I> path{offsets.data(), static_cast<std::int64_t>(sums.size()),
                          static_cast<std::int64_t>(values.size())};
  if (sums.empty() && offsets.size() <= 1) return;
  require_length("offsets", offsets.size(), path.segments + 1);
  require_apart("values", values, sums);
  require_apart("offsets", offsets, sums);
  const DeviceScope scope(scratch.device);
  const std::scoped_lock lock(scratch.enqueuing);
  enqueue_segmented_sum(
      path, plan_shares<V>(path, scratch.most_blocks), LoadValue<V>{device_pointer(values.data())},
      PlainSums<V>{device_pointer(sums.data())}, scratch.joins_as<V>(), scratch.gpu.stream);
}

}  // namespace
}  // namespace detail

template <Scalar T>
void segmented_reduce(DeviceSpan<const std::type_identity_t<T>> values, DeviceIndices offsets,
                      DeviceSpan<T> sums, const ReduceWorkspace& workspace) {
  detail::ReduceScratch& scratch = detail::ReduceScratch::of(workspace);
  std::visit([&](auto typed) { detail::sum_segments(values, typed, sums, scratch); }, offsets);
}

}  // namespace tamis
