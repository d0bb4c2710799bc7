#include <memory>

#include "bench/suites/modules/inputs.hpp"
#include "bench/suites/modules/rivals.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench {
namespace {

constexpr std::size_t pattern_bytes = 16 * mebibyte;

struct Batch {
  DeviceBuffer<LzssBlock> blocks;
  DeviceBuffer<LzssStatus> statuses;
};

/// The blocks of every repeat of the container.
std::shared_ptr<Batch> batch_of(const Operands& on) {
  const LzssIndex index = lzss_index(on.workload.input);
  std::vector<LzssBlock> blocks;
  for (std::size_t repeat = 0; repeat < on.workload.input_repeats; ++repeat) {
    for (LzssBlock block : index.blocks) {
      block.input_offset += repeat * on.workload.input.size();
      block.output_offset += repeat * index.output_bytes;
      blocks.push_back(block);
    }
  }
  return std::make_shared<Batch>(Batch{to_device(blocks, on.gpu), {blocks.size(), on.gpu}});
}

Work decode_on_gpu(const Operands& on) {
  const auto batch = batch_of(on);
  const auto decode = [=](DeviceSpan<std::uint8_t> output) {
    lzss_decode_blocks(on.input, batch->blocks, output, batch->statuses, on.gpu);
  };
  DeviceBuffer<std::uint8_t> trial(on.output.size(), on.gpu);
  decode(trial);
  lzss_require_ok(to_host(batch->statuses, on.gpu.stream));
  return [=] { decode(on.output); };
}

void decode_on_cpu(std::span<const std::uint8_t> container, std::span<std::uint8_t> output) {
  const LzssIndex index = lzss_index(container);
  std::vector<LzssStatus> statuses(index.blocks.size());
  lzss_decode_blocks(container, index.blocks, output, statuses, Cpu{});
  lzss_require_ok(statuses);
}

Comparison decoding(const std::string& content, Bytes (*data)(std::size_t), std::size_t repeats) {
  const auto make = [=] {
    Bytes container = lzss_compress(data(pattern_bytes));
    const std::string share = text::percent(1.0 * container.size() / pattern_bytes);
    return Workload{.input = std::move(container),
                    .input_repeats = repeats,
                    .output_bytes = pattern_bytes,
                    .output_repeats = repeats,
                    .gpu_items = static_cast<double>(pattern_bytes * repeats),
                    .cpu_items = pattern_bytes,
                    .label = "LZSS packs it to " + share,
                    .on_cpu = decode_on_cpu};
  };
  Comparison lzss{"lzss/" + std::to_string(16 * repeats) + "MiB_" + content, "B", make};
  lzss.add("tamis", decode_on_gpu);
#ifdef TAMIS_HAS_NVCOMP
  lzss.add("nvcomp_lz4",
           [](const Operands& on) { return nvcomp_lz4(on, LzssOptions{}.block_bytes); });
#endif
#if TAMIS_HAS_CUDA
  lzss.add("naive", [](const Operands& on) -> Work {
    return [=, batch = batch_of(on)] { naive_lzss(on.input, batch->blocks, on.output, on.gpu); };
  });
#endif
  return lzss;
}

Bytes repeated_pixel(std::size_t size) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = 50 * (i % 3);
  return bytes;
}

/// Words of four bytes, of which about one in `OneIn` is not zero.
template <unsigned OneIn>
Bytes sparse_words(std::size_t size) {
  Bytes bytes = random_bytes(size);
  for (std::uint32_t& word : view_as<std::uint32_t>(std::span(bytes))) {
    if (word % OneIn != 1) word = 0;
  }
  return bytes;
}

/// Pages of 4 KiB, each an eighth text and then zeros.
Bytes padded_text(std::size_t size) {
  Bytes bytes = english_text(size);
  for (std::size_t i = 0; i < size; ++i) {
    if (i % 4096 >= 512) bytes[i] = 0;
  }
  return bytes;
}

Comparison encoding_text() {
  return {"lzss/16MiB_text_compress", "B", [] {
            return Workload{.input = english_text(pattern_bytes),
                            .cpu_items = pattern_bytes,
                            .on_cpu = [](auto text, auto /*output*/) { lzss_compress(text); }};
          }};
}

}  // namespace

/// The bytes of a rate are the decoded ones.
std::vector<Comparison> lzss_comparisons() {
  std::vector all{decoding(
                      "zeros", [](std::size_t size) { return Bytes(size); }, 32),
                  decoding("period_3", repeated_pixel, 32),
                  decoding("sparse_1_in_1001", sparse_words<1001>, 32),
                  decoding("sparse_1_in_101", sparse_words<101>, 32),
                  decoding("random", random_bytes, 32),
                  decoding("csr", csr_arrays, 32)};
  if (!have_samples()) return all;
  all.push_back(decoding("text", english_text, 32));
  all.push_back(decoding("text", english_text, 1));
  all.push_back(decoding("padded_text", padded_text, 32));
  all.push_back(encoding_text());
  return all;
}

}  // namespace tamis::bench
