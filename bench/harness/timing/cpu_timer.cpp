#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "bench/harness/timing/timer.hpp"
#include "src/runtime/host_memory.hpp"

namespace tamis::bench {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20;
constexpr std::size_t cache_line = 64;

/// Bytes enough to replace all that the last-level cache holds. Capped, as a virtual machine
/// reports the whole of a cache that it shares.
std::size_t past_the_caches() {
  const auto cache = static_cast<std::size_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L));
  return std::clamp(2 * cache, 64 * mib, 256 * mib);
}

class CpuTimer final : public Timer {
 public:
  explicit CpuTimer(Cpu cpu) : threads_(cpu.threads) {}

  std::vector<double> sample(const Work& work, int calls, int samples,
                             const Work& prepare) override {
    std::vector<double> times(samples);
    for (double& time : times) {
      if (prepare) prepare();
      time = wall_us([&] {
               for (int call = 0; call < calls; ++call) work();
             }) /
             calls;
    }
    return times;
  }

  void evict() override {
    const std::size_t bytes = past_the_caches();
    if (!filler_) filler_ = touched_memory(bytes);
    const volatile std::byte* filler = filler_.get();
#pragma omp parallel for num_threads(threads_)
    for (std::size_t i = 0; i < bytes; i += cache_line) static_cast<void>(std::byte{filler[i]});
  }

  double copy_gb_s() override {
    const std::size_t bytes = 2 * past_the_caches();
    const auto from = touched_memory(bytes);
    const auto to = touched_memory(bytes);
    const Work copy = [&] {
      for_each_share(bytes, [&](std::size_t at, std::size_t size) {
        std::memcpy(to.get() + at, from.get() + at, size);
      });
    };
    return 2e-3 * static_cast<double>(bytes) / fastest_us(*this, copy, 1, 5);
  }

 private:
  void for_each_share(std::size_t bytes, const auto& act) const {
    const std::size_t share = bytes / threads_;
#pragma omp parallel for num_threads(threads_)
    for (int thread = 0; thread < threads_; ++thread) {
      act(thread * share, thread + 1 < threads_ ? share : bytes - thread * share);
    }
  }

  /// Written once, because untouched pages are all one page of zeros.
  std::unique_ptr<std::byte[]> touched_memory(std::size_t bytes) const {
    detail::require_host_memory(static_cast<double>(bytes), "a buffer larger than the caches");
    auto memory = std::make_unique_for_overwrite<std::byte[]>(bytes);
    detail::map_pages(memory.get(), bytes);
    for_each_share(bytes,
                   [&](std::size_t at, std::size_t size) { std::memset(&memory[at], 1, size); });
    return memory;
  }

  int threads_;
  std::unique_ptr<std::byte[]> filler_;
};

}  // namespace

std::unique_ptr<Timer> make_timer(Cpu cpu) { return std::make_unique<CpuTimer>(cpu); }

}  // namespace tamis::bench
