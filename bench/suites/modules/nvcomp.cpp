// Built only where nvCOMP is found.
#if __has_include(<nvcomp/lz4.h>)
#include <nvcomp/lz4.h>

#include <memory>

#include "bench/suites/modules/rivals.hpp"

namespace tamis::bench {
namespace {

void check(nvcompStatus_t status) {
  if (status != nvcompSuccess) throw CudaError("nvCOMP answered " + std::to_string(status));
}

/// The address of each block, where they lie `stride` apart.
class Addresses {
 public:
  Addresses() = default;
  Addresses(std::size_t stride, const std::uint8_t* first, std::size_t count, Gpu gpu) {
    std::vector<std::uintptr_t> all(count);
    for (std::size_t i = 0; i < count; ++i)
      all[i] = reinterpret_cast<std::uintptr_t>(first + i * stride);
    addresses_ = to_device(all, gpu);
  }

  void* const* data() const { return reinterpret_cast<void* const*>(addresses_.data()); }

 private:
  DeviceBuffer<std::uintptr_t> addresses_;
};

struct Batch {
  DeviceBuffer<std::uint8_t> compressed, scratch;
  Addresses compressed_blocks, output_blocks;
  DeviceBuffer<std::size_t> compressed_sizes, sizes, decoded_sizes;
  DeviceBuffer<nvcompStatus_t> statuses;
};

}  // namespace

Work nvcomp_lz4(const Operands& operands, std::size_t block_bytes) {
  const Gpu gpu = operands.gpu;
  const std::size_t bytes = operands.output.size();
  const std::size_t count = bytes / block_bytes;
  DeviceBuffer<std::uint8_t> plain(bytes, gpu);
  for (std::size_t at = 0; at < bytes; at += operands.expected.size()) {
    copy(operands.expected, plain.span().subspan(at, operands.expected.size()), gpu.stream);
  }

  const auto to_compress = nvcompBatchedLZ4CompressDefaultOpts;
  const auto to_decode = nvcompBatchedLZ4DecompressDefaultOpts;
  std::size_t room = 0;
  std::size_t compress_scratch = 0;
  std::size_t decode_scratch = 0;
  check(nvcompBatchedLZ4CompressGetMaxOutputChunkSize(block_bytes, to_compress, &room));
  check(nvcompBatchedLZ4CompressGetTempSizeAsync(count, block_bytes, to_compress, &compress_scratch,
                                                 bytes));
  check(nvcompBatchedLZ4DecompressGetTempSizeAsync(count, block_bytes, to_decode, &decode_scratch,
                                                   bytes));

  const auto batch = std::make_shared<Batch>();
  batch->compressed = {count * room, gpu};
  batch->scratch = {std::max(compress_scratch, decode_scratch), gpu};
  batch->compressed_blocks = Addresses(room, batch->compressed.data(), count, gpu);
  batch->output_blocks = Addresses(block_bytes, operands.output.data(), count, gpu);
  batch->compressed_sizes = {count, gpu};
  batch->sizes = to_device(std::vector(count, block_bytes), gpu);
  batch->decoded_sizes = {count, gpu};
  batch->statuses = {count, gpu};
  check(nvcompBatchedLZ4CompressAsync(
      Addresses(block_bytes, plain.data(), count, gpu).data(), batch->sizes.data(), block_bytes,
      count, batch->scratch.data(), compress_scratch, batch->compressed_blocks.data(),
      batch->compressed_sizes.data(), to_compress, batch->statuses.data(), gpu.stream));
  return [=] {
    check(nvcompBatchedLZ4DecompressAsync(
        batch->compressed_blocks.data(), batch->compressed_sizes.data(), batch->sizes.data(),
        batch->decoded_sizes.data(), count, batch->scratch.data(), decode_scratch,
        batch->output_blocks.data(), to_decode, batch->statuses.data(), gpu.stream));
  };
}

}  // namespace tamis::bench
#endif
