// What runs passes and tasks, on either side. A source that runs any includes `run_pass.hpp`.
#pragma once

#include <cstdint>

#include "kernels/backend/array.hpp"
#include "kernels/backend/gpu/block_size.hpp"
#include "kernels/backend/pass.hpp"
#include "tamis/device.hpp"

namespace tamis::detail::passes {

template <class Where>
class Runner;

/// Each call is one launch on `on.stream`, whose device must be current. Launches that take sums
/// must not run at once.
template <>
class Runner<Gpu> {
 public:
  /// Of blocks, in a pass with sums. The light passes, which need few registers, hold both at once.
  static constexpr std::int64_t waves = 2;

  /// Allocates; doesn't synchronise.
  explicit Runner(Gpu gpu)
      : block_sums_(std::size_t{max_sums} * waves * resident_blocks * multiprocessors_, gpu),
        finished_blocks_(zeroed<unsigned>(1, gpu)) {}

  template <class P>
  void run(const P& pass, std::int64_t size, Gpu on, Handover handover = {}) const;
  template <class Task>
  void run_task(const Task& task, std::int64_t count, Gpu on) const;

 private:
  int multiprocessors_ = device_info().multiprocessors;
  mutable DeviceBuffer<double> block_sums_;
  mutable DeviceBuffer<unsigned> finished_blocks_;  ///< 0 between launches
};

/// Sums have the same bits at any thread count.
template <>
class Runner<Cpu> {
 public:
  /// Throws ArgumentError for a negative count of threads.
  explicit Runner(Cpu cpu) { thread_count(cpu); }

  template <class P>
  void run(const P& pass, std::int64_t size, Cpu on, Handover handover = {}) const;
  template <class Task>
  void run_task(const Task& task, std::int64_t count, Cpu on) const;
};

}  // namespace tamis::detail::passes
