// Histograms on the CPU. Each thread counts an equal share of the samples by itself.
#include "tamis/histogram.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <vector>

#include "kernels/modules/histogram/bins.hpp"
#include "kernels/modules/histogram/histogram.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace {

using namespace detail;

/// Neighbouring bytes go to different copies of the counts, so that in a run of one value an
/// increment needn't wait for the one before.
template <class T>
constexpr std::size_t copies = sizeof(T) == 1 ? 8 : 1;

template <class T, class Binner>
void count_run(const T* samples, std::size_t size, Binner bin_of, std::uint64_t* counts) {
  const auto count = [&](std::size_t i, std::size_t copy) {
    const std::uint32_t bin = bin_of(samples[i]);
    if (bin != no_bin) ++counts[bin * copies<T> + copy];
  };
  std::size_t i = 0;
  for (; i + copies<T> <= size; i += copies<T>) {
    for (std::size_t copy = 0; copy < copies<T>; ++copy) count(i + copy, copy);
  }
  for (; i < size; ++i) count(i, 0);
}

template <class T, class Binner>
void count_rows(Rows<const T> rows, Binner bin_of, std::span<std::uint64_t> counts, Cpu cpu) {
  const auto samples = static_cast<std::int64_t>(rows.width * rows.height);
  const std::int64_t share =
      std::max({ceil_div(samples, thread_count(cpu)), cheap_items_per_task, std::ssize(counts)});
  std::ranges::fill(counts, 0);
  std::mutex adding;
  parallel_for(cpu, samples, share, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint64_t> own(counts.size() * copies<T>);
    while (begin < end) {
      const std::size_t x = begin % rows.width;
      const std::size_t size = std::min(rows.width - x, end - begin);
      count_run(rows.row(begin / rows.width) + x, size, bin_of, own.data());
      begin += size;
    }
    const std::scoped_lock lock(adding);
    for (std::size_t i = 0; i < own.size(); ++i) counts[i / copies<T>] += own[i];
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
        const EvenBinner<typename decltype(rows)::Element> bin_of(range, counts.size());
        count_rows(rows, bin_of, counts, cpu);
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
