// Gather, scatter and sums on the CPU.
#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/loops.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/primitives.hpp"

namespace tamis {
namespace {

using namespace detail;

template <class T>
using Input = std::span<const std::type_identity_t<T>>;

/// Calls `run(indices)` with their own type, once the operands are checked.
template <class T>
void with_indices(Input<T> input, HostIndices indices, std::size_t count, std::span<T> out,
                  auto run) {
  std::visit(
      [&](auto typed) {
        require_length("indices", typed.size(), static_cast<std::int64_t>(count));
        require_apart("the input", input, out);
        require_apart("indices", typed, out);
        run(typed);
      },
      indices);
}

template <class T>
using Total = Wide<DeviceScalar<T>>;

/// In several running sums, so that an addition needn't wait for the one before.
template <class T>
Total<T> sum_of(Input<T> values) {
  constexpr std::size_t lanes = 64 / sizeof(Total<T>);
  const DeviceScalar<T>* terms = device_pointer(values.data());
  Total<T> sum{};
  std::size_t i = 0;
  if (values.size() >= 2 * lanes) {
    std::array<Total<T>, lanes> sums{};
    for (; i + lanes <= values.size(); i += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += widen(terms[i + lane]);
    }
    sum = std::accumulate(sums.begin(), sums.end(), sum);
  }
  for (; i < values.size(); ++i) sum += widen(terms[i]);
  return sum;
}

template <class T>
void sum_into(Input<T> values, T* sum, Cpu cpu) {
  std::array<Total<T>, max_chunks> parts;
  const std::int64_t chunks = for_each_chunk(
      std::ssize(values), cpu, [&](std::int64_t chunk, std::int64_t begin, std::int64_t end) {
        parts[chunk] = sum_of<T>(values.subspan(begin, end - begin));
      });
  *device_pointer(sum) =
      as<DeviceScalar<T>>(std::accumulate(parts.begin(), parts.begin() + chunks, Total<T>{}));
}

}  // namespace

template <Scalar T>
void gather(Input<T> source, HostIndices indices, std::span<T> out, Cpu cpu) {
  with_indices(source, indices, out.size(), out, [&](auto index) {
    generate_into(out.data(), out.size(), cpu, [=](std::size_t k) {
      return static_cast<std::size_t>(index[k]) < source.size() ? source[index[k]] : T{};
    });
  });
}

template <Scalar T>
void scatter(Input<T> values, HostIndices indices, std::span<T> out, Cpu /*cpu*/) {
  with_indices(values, indices, values.size(), out, [&](auto index) {
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (static_cast<std::size_t>(index[k]) < out.size()) out[index[k]] = values[k];
    }
  });
}

template <Scalar T>
void reduce(Input<T> values, std::span<T> sum, Cpu cpu) {
  require_length("sum", sum.size(), 1);
  require_apart("the input", values, sum);
  sum_into(values, sum.data(), cpu);
}

template <Scalar T>
void segmented_reduce(Input<T> values, HostIndices offsets, std::span<T> sums, Cpu cpu) {
  if (sums.empty()) return;
  with_indices(values, offsets, sums.size() + 1, sums, [&](auto offset) {
    const auto segment = [=](std::size_t s) {
      const auto begin = std::clamp<std::int64_t>(offset[s], 0, std::ssize(values));
      return values.subspan(
          begin, std::clamp<std::int64_t>(offset[s + 1], begin, std::ssize(values)) - begin);
    };
    // Threads share out the short segments, and then each long one.
    const auto is_long = [](auto terms) { return std::ssize(terms) > cheap_items_per_task; };
    const std::int64_t grain =
        1 + cheap_items_per_task * sums.size() / (values.size() + sums.size());
    std::atomic<bool> any_long = false;
    parallel_for(cpu, std::ssize(sums), grain, [&](std::int64_t begin, std::int64_t end) {
      for (auto s = begin; s < end; ++s) {
        if (is_long(segment(s))) {
          any_long = true;
        } else {
          *device_pointer(&sums[s]) = as<DeviceScalar<T>>(sum_of<T>(segment(s)));
        }
      }
    });
    for (std::size_t s = 0; any_long && s < sums.size(); ++s) {
      if (is_long(segment(s))) sum_into(segment(s), &sums[s], cpu);
    }
  });
}

#define TAMIS_INSTANTIATE(T)                                       \
  template void gather(Input<T>, HostIndices, std::span<T>, Cpu);  \
  template void scatter(Input<T>, HostIndices, std::span<T>, Cpu); \
  template void reduce(Input<T>, std::span<T>, Cpu);               \
  template void segmented_reduce(Input<T>, HostIndices, std::span<T>, Cpu);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis
