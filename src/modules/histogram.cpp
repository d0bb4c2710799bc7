// Histograms on the CPU. Each thread counts an equal share of the samples by itself.
#include "tamis/histogram.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <numeric>
#include <vector>

#include "kernels/modules/histogram/bins.hpp"
#include "kernels/modules/histogram/histogram.hpp"
#include "src/runtime/threads.hpp"
#include "src/runtime/widest_vectors.hpp"

namespace tamis {
namespace {

using namespace detail;

/// So that a thread's 32-bit counters can't overflow.
constexpr std::int64_t largest_share = std::int64_t{1} << 31;

/// Of each counter: as many as stay in the first cache.
constexpr std::uint32_t copies_for(std::uint32_t bins) {
  return std::bit_floor(std::clamp(4096 / bins, 1U, 8U));
}

/// A thread's counters, with a spare bin for the samples outside the range. Neighbouring samples go
/// to different copies, so that in a run of one value an increment needn't wait for the one before.
class Counters {
 public:
  explicit Counters(std::uint32_t bins)
      : bins_(bins), copies_(copies_for(bins)), counters_(std::size_t{bins + 1} * copies_) {}

  void add(const std::uint8_t* bytes, std::size_t size, ByteBinner /*bin_of*/) {
    constexpr std::size_t copies = copies_for(byte_bins);
    std::uint32_t* counters = counters_.data();
    std::size_t i = 0;
    for (; i + copies <= size; i += copies) {
      for (std::size_t copy = 0; copy < copies; ++copy) ++counters[bytes[i + copy] * copies + copy];
    }
    for (; i < size; ++i) ++counters[bytes[i] * copies];
  }

  /// Finds a batch's counters first, which takes vectors.
  template <class T, class Binner>
  void add(const T* samples, std::size_t size, Binner bin_of) {
    in_widest_vectors([=, bins = bins_, copies = copies_, counters = counters_.data()](auto) {
      std::array<std::uint32_t, 256> places;
      for (std::size_t first = 0; first < size; first += places.size()) {
        const auto count = static_cast<std::uint32_t>(std::min(places.size(), size - first));
        for (std::uint32_t i = 0; i < count; ++i) {
          places[i] = std::min(bin_of(samples[first + i]), bins) * copies + (i & (copies - 1));
        }
#pragma GCC unroll 8
        for (std::uint32_t i = 0; i < count; ++i) ++counters[places[i]];
      }
    });
  }

  void add_to(std::span<std::uint64_t> counts) const {
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      const std::uint32_t* first = &counters_[bin * copies_];
      counts[bin] += std::accumulate(first, first + copies_, 0U);
    }
  }

 private:
  std::uint32_t bins_;
  std::uint32_t copies_;
  std::vector<std::uint32_t> counters_;
};

template <class T, class Binner>
void count_rows(Rows<const T> rows, Binner bin_of, std::span<std::uint64_t> counts, Cpu cpu) {
  const auto samples = static_cast<std::int64_t>(rows.width * rows.height);
  const std::int64_t share =
      std::clamp(ceil_div(samples, thread_count(cpu)),
                 std::max(cheap_items_per_task, std::ssize(counts)), largest_share);
  std::ranges::fill(counts, 0);
  std::mutex adding;
  parallel_for(cpu, samples, share, [&](std::size_t begin, std::size_t end) {
    Counters own(counts.size());
    while (begin < end) {
      const std::size_t x = begin % rows.width;
      const std::size_t size = std::min(rows.width - x, end - begin);
      own.add(rows.row(begin / rows.width) + x, size, bin_of);
      begin += size;
    }
    const std::scoped_lock lock(adding);
    own.add_to(counts);
  });
}

}  // namespace

void histogram(ByteSamples<Cpu> samples, std::span<std::uint64_t> counts, Cpu cpu) {
  require_length("counts", counts.size(), byte_bins);
  const auto rows =
      std::visit([&](auto view) { return checked_sample_rows(view, counts); }, samples);
  count_rows(rows, ByteBinner{}, counts, cpu);
}

void histogram(WideSamples<Cpu> samples, BinRange range, std::span<std::uint64_t> counts, Cpu cpu) {
  std::visit(
      [&](auto view) {
        const auto rows = checked_sample_rows(view, counts);
        with_binner<typename decltype(rows)::Element, FloatBinner>(
            range, counts.size(), [&](auto bin_of) { count_rows(rows, bin_of, counts, cpu); });
      },
      samples);
}

void quantiles(std::span<const std::uint64_t> counts, std::span<const double> shares,
               std::span<std::int64_t> bins, Cpu /*cpu*/) {
  require_quantile_operands(counts, shares, bins);
  const std::uint64_t total = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  std::ranges::transform(shares, bins.begin(), [&](double share) {
    return bin_of_rank(counts.data(), 0, std::ssize(counts), quantile_rank(share, total));
  });
}

}  // namespace tamis
