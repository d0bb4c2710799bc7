// How the CPU's work is shared among OpenMP threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "tamis/where.hpp"

namespace tamis::detail {

/// Enough cheap items that handing them to a thread costs little beside the work.
inline constexpr std::int64_t cheap_items_per_task = 1 << 16;

/// The most threads that `cpu` uses: 1 inside an OpenMP region. Throws ArgumentError if it asks for
/// a negative number.
int thread_count(Cpu cpu = {});

void share_out_erased(Cpu cpu, std::size_t count,
                      const std::function<void(std::size_t index, int thread)>& task);

/// Calls `task(index, thread)` once for each index below `count`, with `thread` below
/// `thread_count(cpu)`. Doesn't allocate. If tasks throw, the lowest index's exception is rethrown,
/// so an error doesn't depend on the thread count.
template <class Task>
void share_out(Cpu cpu, std::size_t count, const Task& task) {
  share_out_erased(cpu, count, std::cref(task));
}

/// The same for `task(begin, end)` on each run of `grain` items in [0, count).
template <class Task>
void parallel_for(Cpu cpu, std::int64_t count, std::int64_t grain, const Task& task) {
  share_out(cpu, count > 0 ? (count - 1) / grain + 1 : 0, [&](std::size_t index, int) {
    const auto begin = static_cast<std::int64_t>(index) * grain;
    task(begin, begin + std::min(grain, count - begin));
  });
}

template <class Task>
void parallel_for(std::int64_t count, std::int64_t grain, const Task& task) {
  parallel_for(Cpu{}, count, grain, task);
}

}  // namespace tamis::detail
