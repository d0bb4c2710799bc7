#include "src/runtime/threads.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <array>
#include <atomic>
#include <exception>

#include "src/runtime/interruption.hpp"
#include "src/runtime/team_ledger.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

using Clock = TeamLedger::Clock;
using Task = std::function<void(std::size_t, int)>;

/// Each thread starts on a range of its own, the same one every time, which is therefore in its
/// cache or its own memory. It then helps with the others' ranges, since tasks of equal size don't
/// take equal time. Returns how long the threads worked, in all.
Clock::duration run_team(int threads, std::size_t first, std::size_t end, const Task& task) {
  struct alignas(64) Range {
    std::atomic<std::size_t> next;
    std::size_t end;
    std::atomic<Clock::rep> busy;
  };
  std::array<Range, 64> ranges;
  const std::size_t used = std::min<std::size_t>(threads, ranges.size());
  for (std::size_t r = 0; r < used; ++r) {
    ranges[r].next.store(first + (end - first) * r / used, std::memory_order_relaxed);
    ranges[r].end = first + (end - first) * (r + 1) / used;
  }
  std::atomic<std::size_t> failed_at = end;
  std::exception_ptr failure;
  // Always the whole team: OpenMP ends and starts threads whenever its size changes.
#pragma omp parallel num_threads(threads)
  {
    const int thread = omp_get_thread_num();
    const auto start = Clock::now();
    for (std::size_t turn = 0; turn < used; ++turn) {
      Range& range = ranges[(thread + turn) % used];
      while (range.next.load(std::memory_order_relaxed) < range.end) {
        const std::size_t index = range.next.fetch_add(1, std::memory_order_relaxed);
        try {
          if (index < std::min(range.end, failed_at.load())) task(index, thread);
        } catch (...) {
#pragma omp critical(tamis_share_out)
          if (index < failed_at) {
            failed_at = index;
            failure = std::current_exception();
          }
        }
      }
    }
    ranges[thread % used].busy += (Clock::now() - start).count();
  }
  if (failure) std::rethrow_exception(failure);
  Clock::duration busy{};
  for (std::size_t r = 0; r < used; ++r) busy += Clock::duration(ranges[r].busy);
  return busy;
}

}  // namespace

int thread_count(Cpu cpu) {
  if (cpu.threads < 0) throw ArgumentError(fmt::format("can't run on {} threads", cpu.threads));
  if (omp_get_level() > 0) return 1;
  return cpu.threads > 0 ? cpu.threads : omp_get_max_threads();
}

void share_out_erased(Cpu cpu, std::size_t count, const Task& task) {
  allow_interruption();
  const int threads = thread_count(cpu);
  std::size_t done = 0;
  if (threads == 1 || count < 2) {
    for (; done < count; ++done) task(done, 0);
    return;
  }
  thread_local TeamLedger ledger;
  auto start = Clock::now();
  if (const auto worth = ledger.worth_a_team(start); cpu.threads == 0 && worth.count() > 0) {
    // Alone, unless the pace so far says that the rest is long.
    for (const auto began = start; (start - began) * (count - done) <= worth * done;) {
      for (const std::size_t stop = std::min(2 * done + 1, count); done < stop;) task(done++, 0);
      if (done == count) return;
      start = Clock::now();
    }
  }
  const auto busy = run_team(threads, done, count, task);
  ledger.record(busy, start, Clock::now());
}

}  // namespace tamis::detail
