// The same jobs by NVIDIA's libraries, each at its best, and by the kernels that people write
// first.
#pragma once

#include "bench/suites/comparison.hpp"
#include "tamis/histogram.hpp"
#include "tamis/lzss.hpp"

namespace tamis::bench {

using DeviceBytes = DeviceSpan<const std::uint8_t>;

/// With CUB's quickest counters, of 32 bits. Only the first call, which is checked and not timed,
/// widens them into `counts`.
Work cub_histogram(DeviceBytes bytes, DeviceSpan<std::uint64_t> counts, Gpu gpu);
Work thrust_and(DeviceBytes a, DeviceBytes b, DeviceSpan<std::uint8_t> out, Gpu gpu);
Work npp_median(PitchedView<const std::uint8_t> image, PitchedView<std::uint8_t> out, int size,
                Gpu gpu);

/// Compresses the expected output in blocks of the same size, and decodes that. It has no
/// checksums.
Work nvcomp_lz4(const Operands& operands, std::size_t block_bytes);

/// A histogram for each thread, over a run of its own.
void naive_histogram(DeviceBytes bytes, DeviceSpan<std::uint64_t> counts, unsigned threads,
                     Gpu gpu);

/// 3 x 3. One thread fills the block's shared memory, and then each sorts its window.
void naive_median(PitchedView<const std::uint8_t> image, PitchedView<std::uint8_t> out,
                  unsigned block_side, Gpu gpu);

/// A byte a thread.
void naive_and(DeviceBytes a, DeviceBytes b, DeviceSpan<std::uint8_t> out, Gpu gpu);

/// One thread a block of data. It trusts its input, and checks no checksum.
void naive_lzss(DeviceBytes input, DeviceSpan<const LzssBlock> blocks, DeviceSpan<std::uint8_t> out,
                Gpu gpu);

}  // namespace tamis::bench
