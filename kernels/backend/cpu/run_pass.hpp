// Runs a pass on OpenMP threads, a cache line of each vector at a time.
#pragma once

#include <array>

#include "kernels/backend/cpu/line.hpp"
#include "kernels/backend/cpu/loops.hpp"
#include "kernels/backend/pass_runner.hpp"

namespace tamis::detail::passes {

/// Takes a copy of the pass, so that the compiler knows that no store changes its scalars.
template <class P>
[[gnu::flatten, gnu::noinline]] SumsOf<P> sweep(P pass, std::int64_t begin, std::int64_t end) {
  using V = P::Value;
  SumsOf<P> sums{};
  for (; begin + line_values<V> <= end; begin += line_values<V>) pass(Line<V>{{begin}}, sums);
#pragma GCC unroll 1
  for (; begin < end; ++begin) pass(Consecutive<V, 1>{begin}, sums);
  return sums;
}

template <class P>
void Runner<Cpu>::run(const P& pass, std::int64_t size, Cpu on, Handover handover) const {
  P started = pass;
  if (!started.start()) return;
  std::array<SumsOf<P>, max_chunks> of_chunk;
  [[maybe_unused]] const std::int64_t chunks =
      for_each_chunk(size, on, [&](std::int64_t chunk, std::int64_t begin, std::int64_t end) {
        of_chunk[chunk] = sweep(started, begin, end);
      });
  if constexpr (sum_count<P> > 0) {
    Totals<P> totals{};
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
      const auto sums = Totals<P>::of(of_chunk[chunk]);
      for (int k = 0; k < totals.count; ++k) {
        totals.values[k] = started.combine(totals.values[k], sums.values[k]);
      }
    }
    totals.conclude(started, handover);
  }
}

template <class Task>
void Runner<Cpu>::run_task(const Task& task, std::int64_t count, Cpu on) const {
  for_each(count, on, task);
}

}  // namespace tamis::detail::passes
