// The kernels that people write first. docs/internals/naive-kernels.md says why each is slow.
#include <algorithm>

#include "bench/suites/modules/rivals.hpp"
#include "kernels/backend/gpu/launch.cuh"
#include "kernels/backend/rows.hpp"
#include "kernels/modules/lzss/tokens.hpp"
#include "tamis/device.hpp"

namespace tamis::bench {
namespace {

using namespace detail;

__device__ std::size_t thread_number() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__global__ void histogram_for_each_thread(DeviceBytes bytes, unsigned long long* counts) {
  unsigned own[256] = {};
  const std::size_t run = ceil_div(bytes.size(), gridDim.x * blockDim.x);
  const std::size_t end = min(bytes.size(), (thread_number() + 1) * run);
  for (std::size_t i = thread_number() * run; i < end; ++i) ++own[bytes.data()[i]];
  for (int bin = 0; bin < 256; ++bin) {
    if (own[bin] != 0) atomicAdd(&counts[bin], static_cast<unsigned long long>(own[bin]));
  }
}

__global__ void median_after_one_thread_loads(Rows<const std::uint8_t> image,
                                              Rows<std::uint8_t> out, int side) {
  auto* tile = dynamic_shared<std::uint8_t>();
  const int width = image.width;
  const int height = image.height;
  const int left = blockIdx.x % ceil_div(width, side) * side;
  const int top = blockIdx.x / ceil_div(width, side) * side;
  if (threadIdx.x == 0) {
    for (int y = 0; y < side + 2; ++y) {
      for (int x = 0; x < side + 2; ++x) {
        tile[y * (side + 2) + x] = image.row(
            std::clamp(top + y - 1, 0, height - 1))[std::clamp(left + x - 1, 0, width - 1)];
      }
    }
  }
  __syncthreads();
  const int x = threadIdx.x % side;
  const int y = threadIdx.x / side;
  int window[9];
  for (int i = 0; i < 9; ++i) window[i] = tile[(y + i / 3) * (side + 2) + x + i % 3];
  for (int pass = 0; pass < 8; ++pass) {
    for (int i = 0; i < 8; ++i) {
      const int lesser = min(window[i], window[i + 1]);
      window[i + 1] = max(window[i], window[i + 1]);
      window[i] = lesser;
    }
  }
  if (left + x < width && top + y < height) out.row(top + y)[left + x] = window[4];
}

__global__ void and_a_byte_a_thread(const std::uint8_t* a, const std::uint8_t* b,
                                    DeviceSpan<std::uint8_t> out) {
  if (const std::size_t i = thread_number(); i < out.size()) out.data()[i] = a[i] & b[i];
}

__global__ void decode_a_block_a_thread(const std::uint8_t* input,
                                        DeviceSpan<const LzssBlock> blocks, std::uint8_t* output) {
  if (thread_number() >= blocks.size()) return;
  const LzssBlock block = blocks.data()[thread_number()];
  const std::uint8_t* from = input + block.input_offset;
  std::uint8_t* to = output + block.output_offset;
  unsigned flags = 1;
  for (unsigned at = 0; at < block.output_bytes; flags >>= 1) {
    if (flags == 1) flags = 0x100 | (block.verbatim ? 0xff : *from++);
    if ((flags & 1) != 0) {
      to[at++] = *from++;
      continue;
    }
    const lzss::Match match{from[0], from[1]};
    from += 2;
    const unsigned distance = match.distance(at);
    for (const unsigned end = at + match.length(); at < end; ++at) {
      to[at] = at >= distance ? to[at - distance] : ' ';
    }
  }
}

Launch enough_for(std::size_t items, unsigned threads) {
  return {static_cast<unsigned>(ceil_div(items, threads)), threads};
}

}  // namespace

void naive_histogram(DeviceBytes bytes, DeviceSpan<std::uint64_t> counts, unsigned threads,
                     Gpu gpu) {
  fill_zero(counts, gpu.stream);
  launch(histogram_for_each_thread,
         enough_for(std::size_t{1024} * device_info().multiprocessors, threads), gpu.stream, bytes,
         reinterpret_cast<unsigned long long*>(counts.data()));
}

void naive_median(PitchedView<const std::uint8_t> image, PitchedView<std::uint8_t> out,
                  unsigned block_side, Gpu gpu) {
  const unsigned blocks =
      ceil_div(image.width(), block_side) * ceil_div(image.height(), block_side);
  launch(median_after_one_thread_loads,
         {blocks, block_side * block_side, std::size_t{block_side + 2} * (block_side + 2)},
         gpu.stream, rows_of(image), rows_of(out), static_cast<int>(block_side));
}

void naive_and(DeviceBytes a, DeviceBytes b, DeviceSpan<std::uint8_t> out, Gpu gpu) {
  launch(and_a_byte_a_thread, enough_for(out.size(), 256), gpu.stream, a.data(), b.data(), out);
}

void naive_lzss(DeviceBytes input, DeviceSpan<const LzssBlock> blocks, DeviceSpan<std::uint8_t> out,
                Gpu gpu) {
  launch(decode_a_block_a_thread, enough_for(blocks.size(), warp_size), gpu.stream, input.data(),
         blocks, out.data());
}

}  // namespace tamis::bench
