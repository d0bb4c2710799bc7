// Timing work on either side, and how many times to repeat it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tamis/where.hpp"

namespace tamis::bench {

using Work = std::function<void()>;

class Timer {
 public:
  virtual ~Timer() = default;

  /// For each of `samples` runs of `calls` calls, the microseconds that a call took. `prepare`,
  /// if given, comes before each run and is not timed. All the work is done on return.
  virtual std::vector<double> sample(const Work& work, int calls, int samples,
                                     const Work& prepare) = 0;

  /// Pushes everything out of the caches. Fit to be a `prepare`.
  virtual void evict() = 0;

  /// The roofline: the GB/s, read and written, of a copy far larger than the caches.
  virtual double copy_gb_s() = 0;
};

std::unique_ptr<Timer> make_timer(Cpu cpu);

/// For work that is enqueued on the stream of `gpu`, and can be captured. Throws NoDeviceError.
std::unique_ptr<Timer> make_timer(Gpu gpu);

struct Timing {
  double median_us = 0;
  double spread = 0;  ///< The interquartile range over the median
};

/// Times that spread more than this were disturbed by other work.
inline constexpr double max_spread = 0.25;

Timing summarize(std::vector<double> samples_us);

/// A call's median time over `samples` runs of `calls` calls, after one call that warms up.
double median_us(Timer& timer, const Work& work, int calls, int samples);

/// Back-to-back calls, as many as a fixed budget allows for work of about `estimate_us` a call.
/// Samples that were disturbed are taken again. If that doesn't help, the spread says so.
Timing time_warm(Timer& timer, const Work& work, double estimate_us);

/// Single calls, each after `evict`.
Timing time_cold(Timer& timer, const Work& work, double estimate_us);

/// The least time of a call in any sample, with more samples while they are disturbed. Other work
/// can only slow a call down, so this is the nearest to what the machine can do.
double fastest_us(Timer& timer, const Work& work, int calls, int samples);

/// One call, by the host's clock.
double wall_us(const Work& work);

/// The same, until `stream` has done what the call enqueued. Its earlier work is not counted.
double wall_us(const Work& work, Stream stream);

}  // namespace tamis::bench
