// Gather and scatter, over neighbouring indices. A gathering thread takes four, to overlap their
// loads. A scattering thread takes one, as more writes in flight only slow each other.
//
// Moves each index and one side's value in order, and the other side's at random, where it costs a
// whole 32-byte sector.
#include <algorithm>

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "src/runtime/arguments.hpp"
#include "tamis/buffer.hpp"
#include "tamis/primitives.hpp"

namespace tamis {
namespace detail {
namespace {

constexpr int thread_gathers = 4;

/// Positions 0 to `count`, each with an index that is meant to be under `limit`.
template <class I>
struct IndexMap {
  const I* indices;
  std::int64_t count;
  std::int64_t limit;

  /// Negative past the end.
  __device__ I load(std::int64_t position) const {
    return position < count ? load_once(indices + position) : -1;
  }
  __device__ bool in_range(I index) const { return index >= 0 && index < limit; }
};

template <class V, class I>
__global__ void gather_values(IndexMap<I> map, const V* __restrict__ source, V* __restrict__ out) {
  const auto position = [](int i) {
    return (std::int64_t{blockIdx.x} * thread_gathers + i) * block_threads + threadIdx.x;
  };
  I index[thread_gathers];
#pragma unroll
  for (int i = 0; i < thread_gathers; ++i) index[i] = map.load(position(i));
  V value[thread_gathers];
#pragma unroll
  for (int i = 0; i < thread_gathers; ++i) {
    value[i] = map.in_range(index[i]) ? source[index[i]] : V{};
  }
#pragma unroll
  for (int i = 0; i < thread_gathers; ++i) {
    if (position(i) < map.count) out[position(i)] = value[i];
  }
}

template <class I>
__global__ void find_last_positions(IndexMap<I> map, unsigned* last_position) {
  const I index = map.load(global_thread());
  if (map.in_range(index)) atomicMax(last_position + index, static_cast<unsigned>(global_thread()));
}

/// With no `last_position`, every position writes.
template <class V, class I>
__global__ void scatter_values(IndexMap<I> map, const V* __restrict__ values,
                               const unsigned* __restrict__ last_position, V* __restrict__ out) {
  const std::int64_t position = global_thread();
  if (position >= map.count) return;
  const V value = load_once(values + position);
  const I index = map.load(position);
  if (map.in_range(index) && (last_position == nullptr || last_position[index] == position)) {
    out[index] = value;
  }
}

/// Checks the operands: `count` positions, whose indices point among `limit` elements.
template <class T, class I>
IndexMap<I> checked_map(DeviceSpan<const T> input, DeviceSpan<const I> indices, DeviceSpan<T> out,
                        std::size_t count, std::size_t limit) {
  require_length("indices", indices.size(), static_cast<std::int64_t>(count));
  require_apart("the input", input, out);
  require_apart("indices", indices, out);
  return {indices.data(), static_cast<std::int64_t>(count), static_cast<std::int64_t>(limit)};
}

}  // namespace
}  // namespace detail

using detail::device_pointer;
using detail::DeviceScalar;

template <Scalar T>
void gather(DeviceSpan<const std::type_identity_t<T>> source, DeviceIndices indices,
            DeviceSpan<T> out, Stream stream) {
  const auto run = [&]<class I>(DeviceSpan<const I> typed) {
    const auto map = detail::checked_map(source, typed, out, out.size(), source.size());
    detail::launch_threads(detail::gather_values<DeviceScalar<T>, I>,
                           detail::ceil_div(map.count, detail::thread_gathers), stream, map,
                           device_pointer(source.data()), device_pointer(out.data()));
  };
  std::visit(run, indices);
}

template <Scalar T>
void scatter(DeviceSpan<const std::type_identity_t<T>> values, DeviceIndices indices,
             DeviceSpan<T> out, Gpu gpu) {
  const auto run = [&]<class I>(DeviceSpan<const I> typed) {
    const auto all = detail::checked_map(values, typed, out, values.size(), out.size());
    if (values.empty() || out.empty()) return;
    DeviceBuffer<unsigned> last_position(out.size(), gpu);
    // Positions are kept in 32 bits, so more go in passes, each overwriting those before it.
    constexpr std::int64_t pass = std::int64_t{1} << 32;
    for (std::int64_t first = 0; first < all.count; first += pass) {
      const detail::IndexMap<I> map{all.indices + first, std::min(all.count - first, pass),
                                    all.limit};
      fill_zero(last_position.span(), gpu.stream);
      detail::launch_threads(detail::find_last_positions<I>, map.count, gpu.stream, map,
                             last_position.data());
      detail::launch_threads(detail::scatter_values<DeviceScalar<T>, I>, map.count, gpu.stream, map,
                             device_pointer(values.data()) + first, last_position.data(),
                             device_pointer(out.data()));
    }
  };
  std::visit(run, indices);
}

template <Scalar T>
void scatter_unique(DeviceSpan<const std::type_identity_t<T>> values, DeviceIndices indices,
                    DeviceSpan<T> out, Stream stream) {
  const auto run = [&]<class I>(DeviceSpan<const I> typed) {
    const auto map = detail::checked_map(values, typed, out, values.size(), out.size());
    detail::launch_threads(detail::scatter_values<DeviceScalar<T>, I>, map.count, stream, map,
                           device_pointer(values.data()), nullptr, device_pointer(out.data()));
  };
  std::visit(run, indices);
}

}  // namespace tamis
