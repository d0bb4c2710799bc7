// The container: a header, an entry for each block, and the blocks. docs/reference/modules.md has
// the format.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

#include "kernels/modules/lzss/tokens.hpp"
#include "src/modules/lzss/host.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace {

using namespace detail;
using namespace detail::lzss;

constexpr std::array<std::uint8_t, 12> signature{0x89, 'T', 'a', 'm', 'i',  's',
                                                 'L',  'Z', 'S', 'S', '\r', '\n'};
constexpr std::uint32_t format_version = 1;

struct Header {
  std::array<std::uint8_t, 12> signature;
  std::uint32_t version;
  std::uint64_t data_bytes;
  std::uint32_t block_bytes;
  std::uint32_t checksum;  ///< Of the fields above

  std::uint32_t right_checksum() const {
    return checksum_of({reinterpret_cast<const std::uint8_t*>(this), offsetof(Header, checksum)});
  }
  std::uint64_t blocks() const { return ceil_div(data_bytes, block_bytes); }
};

struct Entry {
  std::uint64_t offset;
  std::uint32_t stored_bytes;  ///< The block's own size if it is stored as it is
  std::uint32_t checksum;
};

static_assert(std::endian::native == std::endian::little && sizeof(Header) == 32 &&
                  sizeof(Entry) == 16,
              "the structures are copied to and from the file as they are");

std::uint64_t entry_offset(std::uint64_t block) { return sizeof(Header) + block * sizeof(Entry); }

template <class T>
T read(Bytes container, std::uint64_t offset) {
  T value;
  std::memcpy(&value, &container[offset], sizeof value);
  return value;
}

/// Also checks that the entries are all there.
Header read_header(Bytes container) {
  if (!is_lzss_container(container)) refuse("this is not a Tamis LZSS container");
  if (container.size() < sizeof(Header)) refuse("the container is cut short in its header");
  const auto header = read<Header>(container, 0);
  if (header.version != format_version) {
    refuse(fmt::format("the container has format version {}, but this build reads version {}",
                       header.version, format_version));
  }
  if (header.checksum != header.right_checksum() || header.block_bytes == 0 ||
      header.block_bytes > largest_lzss_block) {
    refuse("the container's header is damaged");
  }
  const std::uint64_t room = (container.size() - sizeof(Header)) / sizeof(Entry);
  if (room < header.blocks()) {
    refuse(fmt::format("the container is cut short in the entry of block {}", room));
  }
  return header;
}

LzssBlock read_entry(Bytes container, const Header& header, std::uint64_t block) {
  const auto entry = read<Entry>(container, entry_offset(block));
  const std::uint64_t position = block * header.block_bytes;
  const auto size = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(header.block_bytes, header.data_bytes - position));
  if (entry.stored_bytes > size || most_output(entry.stored_bytes) < size) {
    refuse(fmt::format("block {} is damaged: {} bytes can't hold its {}", block, entry.stored_bytes,
                       size));
  }
  if (entry.offset > container.size() || entry.stored_bytes > container.size() - entry.offset) {
    refuse(
        fmt::format("block {} reaches past the end: the container is cut short or damaged", block));
  }
  return {.input_offset = entry.offset,
          .output_offset = position,
          .input_bytes = entry.stored_bytes,
          .output_bytes = size,
          .checksum = entry.checksum,
          .has_checksum = true,
          .verbatim = entry.stored_bytes == size};
}

}  // namespace

std::uint64_t detail::lzss::declared_size(Bytes container) {
  return read_header(container).data_bytes;
}

bool is_lzss_container(Bytes bytes) {
  return bytes.size() >= signature.size() &&
         std::ranges::equal(bytes.first(signature.size()), signature);
}

std::vector<std::uint8_t> lzss_compress(Bytes data, LzssOptions options, Cpu cpu) {
  if (options.block_bytes == 0 || options.block_bytes > largest_lzss_block) {
    throw ArgumentError(fmt::format("an LZSS block holds 1 to {} bytes, not {}", largest_lzss_block,
                                    options.block_bytes));
  }
  Header header{signature, format_version, data.size(),
                static_cast<std::uint32_t>(options.block_bytes), 0};
  header.checksum = header.right_checksum();

  // Each block first gets the room that it would take as it is, and then they are closed up.
  std::uint64_t end = entry_offset(header.blocks());
  auto container = host_array<std::uint8_t>(end + data.size());
  std::memcpy(container.data(), &header, sizeof header);
  const auto write_entry = [&](std::uint64_t block, Entry entry) {
    std::memcpy(&container[entry_offset(block)], &entry, sizeof entry);
  };
  parallel_for(cpu, data.size(), header.block_bytes, [&](std::size_t begin, std::size_t stop) {
    const Bytes plain = data.subspan(begin, stop - begin);
    const auto tokens = lzss_encode(plain, header.blocks() == 1 ? cpu : Cpu{1});
    const Bytes stored = tokens.size() < plain.size() ? tokens : plain;
    std::ranges::copy(stored, &container[end + begin]);
    write_entry(begin / header.block_bytes,
                {end + begin, static_cast<std::uint32_t>(stored.size()), checksum_of(plain)});
  });
  for (std::uint64_t block = 0; block < header.blocks(); ++block) {
    const auto entry = read<Entry>(container, entry_offset(block));
    std::memmove(&container[end], &container[entry.offset], entry.stored_bytes);
    write_entry(block, {end, entry.stored_bytes, entry.checksum});
    end += entry.stored_bytes;
  }
  container.resize(end);
  container.shrink_to_fit();
  return container;
}

LzssIndex lzss_index(Bytes container) {
  const Header header = read_header(container);
  LzssIndex index{header.data_bytes, host_array<LzssBlock>(header.blocks())};
  // Blocks that shared their bytes could expand without limit, so each must follow the one before.
  std::uint64_t end = entry_offset(header.blocks());
  for (std::uint64_t number = 0; number < header.blocks(); ++number) {
    const LzssBlock& block = index.blocks[number] = read_entry(container, header, number);
    if (block.input_offset != end) {
      refuse(number == 0 ? "block 0 is damaged: it doesn't start where the entries end"
                         : fmt::format("block {} or block {} is damaged: they don't meet",
                                       number - 1, number));
    }
    end += block.input_bytes;
  }
  if (end != container.size()) {
    refuse(fmt::format("{} bytes follow {}", container.size() - end,
                       index.blocks.empty()
                           ? "the header of an empty container"
                           : fmt::format("block {}, which is the last", header.blocks() - 1)));
  }
  return index;
}

std::vector<std::uint8_t> lzss_decompress(Bytes container, Cpu cpu) {
  const LzssIndex index = lzss_index(container);
  auto data = host_array<std::uint8_t>(index.output_bytes);
  std::vector<LzssStatus> statuses(index.blocks.size());
  lzss_decode_blocks(container, index.blocks, data, statuses, cpu);
  lzss_require_ok(statuses);
  return data;
}

DeviceBuffer<std::uint8_t> lzss_decompress(Bytes container, Gpu gpu) {
  const LzssIndex index = lzss_index(container);
  const auto input = to_device(container, gpu);
  const auto blocks = to_device(index.blocks, gpu);
  DeviceBuffer<std::uint8_t> data(index.output_bytes, gpu);
  DeviceBuffer<LzssStatus> statuses(blocks.size(), gpu);
  lzss_decode_blocks(input, blocks, data, statuses, gpu);
  lzss_require_ok(to_host(statuses, gpu.stream));
  return data;
}

std::vector<std::uint8_t> lzss_decompress_block(Bytes container, std::uint64_t block) {
  const Header header = read_header(container);
  if (block >= header.blocks()) {
    throw ArgumentError(
        fmt::format("there is no block {}: the container has {}", block, header.blocks()));
  }
  LzssBlock alone = read_entry(container, header, block);
  alone.output_offset = 0;
  auto data = host_array<std::uint8_t>(alone.output_bytes);
  LzssStatus status{};
  lzss_decode_blocks(container, {&alone, 1}, data, {&status, 1}, Cpu{1});
  require_block_ok(block, status);
  return data;
}

}  // namespace tamis
