#include "tamis/lzss.hpp"

#include <fmt/format.h>

#include <array>

#include "formats/input/input_file.hpp"
#include "formats/output_file.hpp"
#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/modules/lzss/host.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/text.hpp"

namespace tamis::cli {
namespace {

using Bytes = std::vector<std::uint8_t>;

struct Result {
  Bytes bytes;
  std::optional<std::string> why_cpu;
};

Bytes download(const DeviceBuffer<std::uint8_t>& data, Gpu gpu) {
  detail::require_host_memory(data.size(), "the decoded data");
  return to_host(data, gpu.stream);
}

Result compress(const Bytes& data, const LzssArguments& arguments) {
  const Cpu cpu{arguments.hardware.threads};
  LzssOptions options;
  if (arguments.block_bytes != 0) options.block_bytes = arguments.block_bytes;
  return {
      arguments.raw ? lzss_encode(data, cpu, arguments.fill) : lzss_compress(data, options, cpu),
      "the encoder runs only there"};
}

Result decompress(const Bytes& container, const Hardware& hardware) {
  constexpr double core_bytes_a_second = 1.5e9;
  const auto size = static_cast<double>(detail::lzss::declared_size(container));
  if (auto why = why_cpu(hardware, size / core_bytes_a_second)) {
    return {lzss_decompress(container, Cpu{hardware.threads}), why};
  }
  const Gpu gpu;
  return {download(lzss_decompress(container, gpu), gpu), {}};
}

/// To the GPU a bare stream is one block, which a core decodes no slower.
Result decode(const Bytes& stream, std::uint8_t fill, const Hardware& hardware) {
  if (auto why = why_cpu(hardware, 0)) return {lzss_decode(stream, fill), why};
  const std::uint64_t size = lzss_decoded_size(stream);
  if (size > largest_lzss_block) {
    throw ArgumentError(fmt::format("the GPU takes bare streams that decode to at most {} GiB",
                                    largest_lzss_block >> 30));
  }
  const Gpu gpu;
  const LzssBlock block{.input_bytes = static_cast<std::uint32_t>(stream.size()),
                        .output_bytes = static_cast<std::uint32_t>(size),
                        .fill = fill};
  DeviceBuffer<std::uint8_t> data(size, gpu);
  DeviceBuffer<LzssStatus> status(1, gpu);
  lzss_decode_blocks(to_device(stream, gpu), to_device(std::array{block}, gpu), data, status, gpu);
  lzss_require_ok(to_host(status, gpu.stream));
  return {download(data, gpu), {}};
}

Result convert_bytes(const Bytes& input, const LzssArguments& arguments) try {
  if (arguments.direction == "compress") return compress(input, arguments);
  if (!arguments.raw) return decompress(input, arguments.hardware);
  // Any bytes decode as a bare stream, so this slip would give rubbish without a word.
  if (is_lzss_container(input)) {
    throw ParseError("", 0, "this is a Tamis LZSS container, not a bare stream; leave out --raw");
  }
  return decode(input, arguments.fill, arguments.hardware);
} catch (const ParseError& error) {
  const bool may_be_bare = !arguments.raw && !is_lzss_container(input);
  throw ParseError(arguments.input, 0,
                   error.cause() + (may_be_bare ? "; for a bare stream, add --raw" : ""));
}

}  // namespace

void lzss(const LzssArguments& arguments) {
  if (arguments.block_bytes != 0 && arguments.direction != "compress") {
    throw UsageError("--block-bytes is for compress; a container has its own");
  }
  if (arguments.hardware.device == "gpu") why_cpu(arguments.hardware);  // Throws if there is none.
  // What is decompressed may be of any format.
  std::optional<detail::OutputFormat> format;
  if (arguments.direction == "compress") format = {".lzss"};
  prepare_output(arguments.output, {}, format);
  const Bytes input = detail::read_file(arguments.input);
  detail::OutputFile file(arguments.output, detail::OutputFile::Gzip::never);
  const Result result = convert_bytes(input, arguments);
  file.write({reinterpret_cast<const char*>(result.bytes.data()), result.bytes.size()});
  file.commit();
  print_wrote(
      arguments.output,
      fmt::format("{} from {}, on {}", text::counted(std::ssize(result.bytes), "byte", "bytes"),
                  text::grouped(std::ssize(input)), place_of_work(result.why_cpu)));
}

}  // namespace tamis::cli
