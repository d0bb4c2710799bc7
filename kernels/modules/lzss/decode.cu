// A thread block decodes a block of data, in steps of up to 2 KiB of input. All that a step needs
// is in shared memory, whatever the block's size. A step finds its tokens, and then makes its
// output in whichever of two ways is cheaper for them: run by run, or byte by byte.
//
// Reads the input about once and writes the output once; the checksum reads it back from L2. It is
// weak on a few large blocks, which leave the GPU idle.
#include <limits>

#include "kernels/backend/gpu/launch.cuh"
#include "kernels/modules/lzss/by_bytes.cuh"
#include "kernels/modules/lzss/by_runs.cuh"

namespace tamis {
namespace detail::lzss {
namespace {

// Blocks on a multiprocessor. Not every GPU has the threads and the shared memory for eight.
#if __CUDA_ARCH__ == 900
constexpr unsigned resident = 8;
#else
constexpr unsigned resident = 4;
#endif

static_assert(threads * packet_bytes == ring_bytes, "a thread moves one packet of the history");

/// Whether the tokens were whole, and made exactly `output_bytes`.
__device__ bool decode_tokens(Shared& shared, const std::uint8_t* input, unsigned input_bytes,
                              std::uint8_t* output, unsigned output_bytes, std::uint8_t fill) {
  const unsigned filler = fill * 0x01010101U;
  uint4 history{filler, filler, filler, filler};
  unsigned written = 0;
  while (input_bytes > 0) {
    const unsigned staged = min(input_bytes, step_input);
    block_copy<threads>(shared.window, input, staged);
    reinterpret_cast<uint4*>(shared.window + history_at)[threadIdx.x] = history;
    clear_marks(shared);
    if (threadIdx.x == 0) shared.progress = shared.best_prefix = 0;
    __syncthreads();

    const Group group = place_group(shared, staged);
    const RunPlan plan = plan_runs(shared, group, staged);
    const Progress step = plan.groups > 0 ? decode_by_runs(shared, group, plan, staged, written)
                                          : decode_by_bytes(shared, group, staged, written);
    if (step.input > input_bytes || step.output > output_bytes - written) return false;
    __syncthreads();

    block_copy<threads>(output + written, shared.window + output_at, step.output);
    const unsigned kept = history_at + step.output + threadIdx.x * packet_bytes;
    history = StraddledPacket(shared.window + kept).join();
    input += step.input;
    input_bytes -= step.input;
    written += step.output;
    __syncthreads();
  }
  return written == output_bytes;
}

/// The result is in thread 0.
__device__ LzssStatus decode_block(const LzssBlock& block, const std::uint8_t* input,
                                   std::uint8_t* output) {
  __shared__ Shared shared;
  if (block.verbatim) {
    if (block.input_bytes != block.output_bytes) return LzssStatus::wrong_size;
    block_copy<threads>(output, input, block.output_bytes);
  } else if (!decode_tokens(shared, input, block.input_bytes, output, block.output_bytes,
                            block.fill)) {
    return LzssStatus::wrong_size;
  }
  if (!block.has_checksum) return LzssStatus::ok;
  auto* scratch = reinterpret_cast<std::uint32_t*>(shared.window);
  const bool agrees = crc32::of_range(output, block.output_bytes, scratch) == block.checksum;
  return agrees ? LzssStatus::ok : LzssStatus::wrong_checksum;
}

__global__ void __launch_bounds__(threads, resident)
    decode_blocks(DeviceSpan<const std::uint8_t> input, const LzssBlock* blocks,
                  DeviceSpan<std::uint8_t> output, LzssStatus* statuses) {
  const LzssBlock block = blocks[blockIdx.x];
  const LzssStatus status = in_range(block, input.size(), output.size())
                                ? decode_block(block, input.data() + block.input_offset,
                                               output.data() + block.output_offset)
                                : LzssStatus::out_of_range;
  if (threadIdx.x == 0) statuses[blockIdx.x] = status;
}

}  // namespace
}  // namespace detail::lzss

void lzss_decode_blocks(DeviceSpan<const std::uint8_t> input, DeviceSpan<const LzssBlock> blocks,
                        DeviceSpan<std::uint8_t> output, DeviceSpan<LzssStatus> statuses, Gpu gpu) {
  using namespace detail::lzss;
  require_batch(input, blocks, output, statuses);
  if (blocks.size() > std::numeric_limits<int>::max()) {
    throw ArgumentError("too many blocks for one launch");
  }
  detail::launch(decode_blocks, {static_cast<unsigned>(blocks.size()), threads}, gpu.stream, input,
                 blocks.data(), output, statuses.data());
}

}  // namespace tamis
