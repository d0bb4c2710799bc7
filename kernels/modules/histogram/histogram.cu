// One wave of blocks counts in shared memory, and adds its sums to the 64-bit counts at the end. A
// warp takes 2 KiB of a row at a time, in aligned 16-byte packets, four a lane.
//
// A block keeps up to 32 copies of each counter side by side, and a lane uses its own. With 256
// bins or fewer, each lane so has a bank to itself, and no input can make two lanes collide.
//
// Both kernels start early, because on a small image their launches are most of the time.
//
// Moves each sample once. It is weak on rows far shorter than 512 bytes, which leave lanes idle,
// and on more bins than shared memory holds: those are cut into slices, and each reads every
// sample.
#include "kernels/modules/histogram/histogram.hpp"

#include <algorithm>
#include <bit>

#include "kernels/backend/gpu/byte_packets.cuh"
#include "kernels/backend/gpu/occupancy.cuh"
#include "kernels/backend/gpu/warp.cuh"
#include "kernels/modules/histogram/bins.hpp"

namespace tamis {
namespace detail {
namespace {

constexpr unsigned threads_for_bytes = 256;
/// For wider samples, whose counters may leave room for only one block on a multiprocessor.
constexpr unsigned largest_block = 1024;
constexpr unsigned lane_packets = 4;
constexpr unsigned stretch_packets = warp_size * lane_packets;

/// More copies would cost resident blocks.
constexpr std::uint32_t counters_for_copies = byte_bins * warp_size;

/// With about this many samples a block at most, its 32-bit counters are far from overflowing.
constexpr std::size_t most_block_samples = std::size_t{1} << 31;

template <class T>
constexpr unsigned sample_bytes = sizeof(T);
template <class T>
constexpr unsigned word_samples = sizeof(unsigned) / sample_bytes<T>;

/// The bins that one block counts. A spare one after them takes all other samples, with no branch.
struct Slice {
  std::uint32_t first;
  std::uint32_t bins;
  std::uint32_t copies;  ///< A power of two
};

struct Slicing {
  std::uint32_t bins;
  std::uint32_t slices;
  std::uint32_t slice_bins;
  std::uint32_t copies;

  Slicing(std::uint32_t all_bins, std::size_t shared_bytes)
      : bins(all_bins),
        slices(ceil_div(bins, shared_bytes / sizeof(unsigned) - 1)),
        slice_bins(ceil_div(bins, slices)),
        copies(
            std::bit_floor(std::clamp<std::uint32_t>(counters_for_copies / bins, 1, warp_size))) {}

  __device__ Slice of_block() const {
    const std::uint32_t first = blockIdx.x % slices * slice_bins;
    return {first, min(slice_bins, bins - first), copies};
  }
};

template <class T>
TAMIS_HOST_DEVICE std::size_t stretches_in_a_row(Rows<const T> rows) {
  return ceil_div(rows.width, stretch_packets * packet_bytes / sample_bytes<T>);
}

/// A block's counters in shared memory, as one thread sees them.
template <class T, class Binner>
struct Counters {
  unsigned* first;
  Slice slice;
  Binner bin_of;

  /// Counts sample `i` of a word.
  __device__ void add(unsigned word, unsigned i) const {
    const unsigned own_copy = threadIdx.x & (slice.copies - 1);
    if constexpr (std::is_same_v<Binner, ByteBinner>) {
      // A dot product picks the byte, scales it and adds the lane. Shifts would take four steps.
      constexpr unsigned bin_bytes = warp_size * sizeof(unsigned);
      const unsigned offset =
          __dp4a(word, bin_bytes << 8 * i, own_copy * unsigned{sizeof(unsigned)});
      atomicAdd(reinterpret_cast<unsigned*>(reinterpret_cast<char*>(first) + offset), 1U);
    } else {
      T samples[word_samples<T>];
      memcpy(samples, &word, sizeof word);
      const std::uint32_t bin = bin_of(samples[i]) - slice.first;
      atomicAdd(&first[min(bin, slice.bins) * slice.copies + own_copy], 1U);
    }
  }

  /// Each thread starts at another copy, and so in another bank.
  __device__ unsigned sum(unsigned bin) const {
    unsigned total = 0;
    for (unsigned copy = 0; copy < slice.copies; ++copy) {
      total += first[bin * slice.copies + (copy ^ (bin & (slice.copies - 1)))];
    }
    return total;
  }
};

/// One warp counts every `step`th stretch of a row, from `stretch` on. The first stretch includes
/// the samples before the row's first aligned packet and after its last.
template <class T, class Binner>
__device__ void count_row(const T* row, std::size_t width, std::size_t stretch, std::size_t step,
                          const Counters<T, Binner>& counters) {
  constexpr unsigned packet_samples = packet_bytes / sample_bytes<T>;
  const std::size_t head = min(width, bytes_to_align(row) / sizeof(T));
  const std::size_t packets = (width - head) / packet_samples;
  const auto* aligned = reinterpret_cast<const uint4*>(row + head);
  for (std::size_t first = stretch * stretch_packets + lane_id(); first < packets;
       first += step * stretch_packets) {
    const auto left = static_cast<unsigned>(min(packets - first, std::size_t{stretch_packets}));
    const uint4* own = aligned + first;
    uint4 loaded[lane_packets];
#pragma unroll
    for (unsigned i = 0; i < lane_packets; ++i) {
      if (i * warp_size < left) loaded[i] = own[std::size_t{i} * warp_size];
    }
#pragma unroll
    for (unsigned i = 0; i < lane_packets; ++i) {
      if (i * warp_size >= left) break;
      const unsigned words[] = {loaded[i].x, loaded[i].y, loaded[i].z, loaded[i].w};
#pragma unroll
      for (unsigned j = 0; j < packet_samples; ++j) {
        counters.add(words[j / word_samples<T>], j % word_samples<T>);
      }
    }
  }
  if (stretch == 0) {
    const std::size_t edge = lane_id();
    const std::size_t x = edge < head ? edge : edge + packets * packet_samples;
    if (x < width) {
      const T sample = row[x];
      unsigned word = 0;
      memcpy(&word, &sample, sizeof sample);
      counters.add(word, 0);
    }
  }
}

__global__ void clear_counts(unsigned long long* counts, std::uint32_t bins) {
  await_previous_kernel();
  const unsigned bin = blockIdx.x * blockDim.x + threadIdx.x;
  if (bin < bins) counts[bin] = 0;
}

template <class T, class Binner>
__global__ void __launch_bounds__(largest_block)
    count_samples(Rows<const T> rows, Binner bin_of, Slicing slicing, unsigned long long* counts) {
  // Bytes get the same figures as constants.
  constexpr bool of_bytes = std::is_same_v<Binner, ByteBinner>;
  const Slice slice = of_bytes ? Slice{0, byte_bins, warp_size} : slicing.of_block();
  const unsigned slices = of_bytes ? 1 : slicing.slices;

  const Counters<T, Binner> counters{dynamic_shared<unsigned>(), slice, bin_of};
  for (unsigned i = threadIdx.x; i < ceil_div(slice.bins * slice.copies, 4); i += blockDim.x) {
    dynamic_shared<uint4>()[i] = {};
  }
  await_previous_kernel();
  __syncthreads();

  const unsigned warps = blockDim.x / warp_size;
  const std::size_t step = std::size_t{gridDim.x / slices} * warps;
  const std::size_t across = stretches_in_a_row(rows);
  for (std::size_t stretch = blockIdx.x / slices * warps + threadIdx.x / warp_size;
       stretch < across * rows.height;) {
    const std::size_t y = stretch / across;
    const std::size_t in_row = stretch - y * across;
    count_row(rows.row(y), rows.width, in_row, step, counters);
    stretch += across <= step ? step : ceil_div(across - in_row, step) * step;
  }
  __syncthreads();

  for (unsigned bin = threadIdx.x; bin < slice.bins; bin += blockDim.x) {
    const unsigned long long sum = counters.sum(bin);
    if (sum != 0) atomicAdd(counts + slice.first + bin, sum);
  }
}

template <class T, class Binner>
void enqueue_histogram(Rows<const T> rows, Binner bin_of, DeviceSpan<std::uint64_t> counts,
                       unsigned threads, Stream stream) {
  constexpr auto kernel = count_samples<T, Binner>;
  const std::size_t most_shared = device_info().shared_bytes_per_block;
  const bool early = prepare_once<kernel>(most_shared);
  const Slicing slicing(counts.size(), most_shared);
  const std::size_t shared_bytes =
      ceil_div((slicing.slice_bins + 1) * slicing.copies, 4) * sizeof(uint4);

  const std::size_t useful = ceil_div(stretches_in_a_row(rows) * rows.height, threads / warp_size);
  const std::size_t wave = blocks_in_a_wave(kernel, threads, shared_bytes) / slicing.slices;
  const std::size_t least = ceil_div(rows.width * rows.height, most_block_samples);
  const std::size_t blocks = std::max(least, std::min(useful, wave)) * slicing.slices;

  auto* totals = reinterpret_cast<unsigned long long*>(counts.data());
  launch(clear_counts, {ceil_div(slicing.bins, byte_bins), byte_bins, 0, early}, stream, totals,
         slicing.bins);
  launch(kernel, {static_cast<unsigned>(blocks), threads, shared_bytes, early}, stream, rows,
         bin_of, slicing, totals);
}

}  // namespace

void histogram_in_blocks_of(unsigned threads, ByteSamples<Gpu> samples,
                            DeviceSpan<std::uint64_t> counts, Gpu gpu) {
  require_length("counts", counts.size(), byte_bins);
  const auto rows =
      std::visit([&](auto view) { return checked_sample_rows(view, counts); }, samples);
  enqueue_histogram(rows, ByteBinner{}, counts, threads, gpu.stream);
}

}  // namespace detail

void histogram(ByteSamples<Gpu> samples, DeviceSpan<std::uint64_t> counts, Gpu gpu) {
  detail::histogram_in_blocks_of(detail::threads_for_bytes, samples, counts, gpu);
}

void histogram(WideSamples<Gpu> samples, BinRange range, DeviceSpan<std::uint64_t> counts,
               Gpu gpu) {
  std::visit(
      [&](auto view) {
        const auto rows = detail::checked_sample_rows(view, counts);
        detail::with_binner<typename decltype(rows)::Element, detail::FusedFloatBinner>(
            range, counts.size(), [&](auto bin_of) {
              detail::enqueue_histogram(rows, bin_of, counts, detail::largest_block, gpu.stream);
            });
      },
      samples);
}

}  // namespace tamis
