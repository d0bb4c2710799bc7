// The CPU's side of loops.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "src/runtime/host_device.hpp"
#include "src/runtime/threads.hpp"

namespace tamis::detail {

inline constexpr std::int64_t max_chunks = 256;
/// Fewer elements are swept sooner than a team of threads starts and ends.
inline constexpr std::int64_t least_for_threads = 1 << 14;

/// Calls `task(chunk, begin, end)` for chunks that depend on `count` alone, so that sums taken by
/// chunks have the same bits at any thread count. Returns how many there were.
template <class Task>
std::int64_t for_each_chunk(std::int64_t count, Cpu cpu, const Task& task) {
  constexpr std::int64_t least_size = 2048;
  const std::int64_t size = std::max(least_size, ceil_div(count, max_chunks * 64) * 64);
  parallel_for(count < least_for_threads ? Cpu{1} : cpu, count, size,
               [&](std::int64_t begin, std::int64_t end) { task(begin / size, begin, end); });
  return ceil_div(count, size);
}

template <class I, class Body>
void for_each(I count, Cpu cpu, Body body) {
  for_each_chunk(count, cpu, [&](std::int64_t, std::int64_t begin, std::int64_t end) {
    const Body own = body;  // A copy, so that the compiler knows that no store changes it.
    for (auto i = begin; i < end; ++i) own(static_cast<I>(i));
  });
}

template <class I, class T, class Combine, class Term>
T transform_reduce(I count, Cpu cpu, T neutral, Combine combine, Term term) {
  std::array<T, max_chunks> parts;
  const std::int64_t chunks =
      for_each_chunk(count, cpu, [&](std::int64_t chunk, std::int64_t begin, std::int64_t end) {
        T own = neutral;
        for (auto i = begin; i < end; ++i)
          own = combine(own, static_cast<T>(term(static_cast<I>(i))));
        parts[chunk] = own;
      });
  return std::accumulate(parts.begin(), parts.begin() + chunks, neutral, combine);
}

}  // namespace tamis::detail
