// The LZSS encoder and container.
#include <gmock/gmock.h>
#include <zlib.h>

#include <cstring>

#include "formats/input/input_file.hpp"
#include "tamis/lzss.hpp"
#include "tests/modules/lzss_data.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;

constexpr std::size_t header_bytes = 32;
constexpr std::size_t entry_bytes = 16;

/// Two blocks that shrink, one that doesn't, and a short last one.
constexpr LzssOptions golden_options{64};
Bytes golden_data() {
  Bytes data;
  for (int i = 0; i < 210; ++i) data.push_back(i / 64 == 1 ? i * 37 : "tamis "[i % 6]);
  return data;
}

std::string refusal(const Bytes& container) {
  try {
    lzss_decompress(container);
  } catch (const ParseError& error) {
    return error.cause();
  }
  return "";
}

template <class T>
void overwrite(Bytes& container, std::size_t offset, T value) {
  std::memcpy(&container[offset], &value, sizeof value);
  const std::uint32_t checksum = crc32(0, container.data(), header_bytes - 4);
  std::memcpy(&container[header_bytes - 4], &checksum, 4);
}

TEST(LzssEncoder, MakesStreamsThatEveryClassicDecoderReadsAlike) {
  Seeded random(1);
  for (const std::size_t size : {0, 1, 2, 3, 18, 19, 100, 4078, 4097, 1'200'000}) {
    for (const Bytes& data : {repetitive_bytes(size, random), Bytes(size, ' '), Bytes(size, 0)}) {
      const Bytes stream = lzss_encode(data, Cpu{3});
      EXPECT_TRUE(classic_decode(stream, 0xee) == data) << size;
      EXPECT_TRUE(lzss_decode(stream) == data) << size;
      EXPECT_TRUE(lzss_encode(data, Cpu{1}) == stream) << size;
      EXPECT_TRUE(classic_decode(lzss_encode(data, Cpu{}, 0), 0xee, 0) == data) << size;
      EXPECT_LE(stream.size(), size / 2 + 100);
    }
  }
  EXPECT_EQ(lzss_encode(Bytes(18, ' ')).size(), 3U);
  EXPECT_THROW(lzss_decode(Bytes{0x01, 'a', 0xee}), ParseError);
}

TEST(LzssContainer, IsTheGoldenFile) {
  const Bytes golden = detail::read_file("data/lzss/version-1.lzss");
  EXPECT_EQ(lzss_decompress(golden), golden_data());
  EXPECT_EQ(lzss_compress(golden_data(), golden_options), golden);
  const LzssIndex index = lzss_index(golden);
  ASSERT_EQ(index.blocks.size(), 4U);
  EXPECT_FALSE(index.blocks[0].verbatim);
  EXPECT_TRUE(index.blocks[1].verbatim);
  EXPECT_EQ(index.blocks[3].output_bytes, 18U);
}

using LzssRoundTrip = OnEachSide;
TAMIS_ON_EACH_SIDE(LzssRoundTrip);

TEST_P(LzssRoundTrip, GivesTheDataOrNamesTheDamagedBlock) {
  const auto decompress = [&](const Bytes& container) {
    if (GetParam() != Side::gpu) return lzss_decompress(container, Cpu{3});
    return to_host(lzss_decompress(container, Gpu{}), Stream{});
  };
  for (const std::size_t size : {0, 1, 32'767, 32'768, 32'769, 700'000}) {
    const Bytes data = repetitive_bytes(size, random);
    for (const LzssOptions options : {LzssOptions{}, {1001}, {largest_lzss_block}}) {
      EXPECT_TRUE(decompress(lzss_compress(data, options)) == data) << size;
    }
  }
  const Bytes noise = random_bytes(100'000, random);
  Bytes container = lzss_compress(noise);
  EXPECT_EQ(container.size(), header_bytes + 4 * entry_bytes + noise.size());
  container[70'000] ^= 4;
  EXPECT_THAT([&] { decompress(container); },
              testing::ThrowsMessage<ParseError>(HasSubstr("block 2 ")));
}

TEST(LzssContainer, ReadsABlockAloneWhateverTheOthersHold) {
  const Bytes data = golden_data();
  Bytes container = lzss_compress(data, golden_options);
  const LzssIndex index = lzss_index(container);
  std::fill_n(&container[header_bytes], 2 * entry_bytes, 0xff);
  container.resize(index.blocks[3].input_offset);
  EXPECT_EQ(lzss_decompress_block(container, 2), Bytes(&data[128], &data[192]));
  EXPECT_THROW(lzss_decompress_block(container, 1), ParseError);
  EXPECT_THROW(lzss_decompress_block(container, 3), ParseError);
  EXPECT_THROW(lzss_decompress_block(container, 4), ArgumentError);
}

TEST(LzssContainer, NoFlippedBitOrCutGivesOtherData) {
  const Bytes whole = lzss_compress(golden_data(), golden_options);
  const LzssIndex index = lzss_index(whole);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string fault;
    for (std::size_t k = 0; k < index.blocks.size(); ++k) {
      const bool in_entries = at < index.blocks[0].input_offset;
      const std::size_t start =
          in_entries ? header_bytes + k * entry_bytes : index.blocks[k].input_offset;
      if (at >= start) fault = "block " + std::to_string(k);
    }
    const std::string cut = refusal({whole.begin(), whole.begin() + at});
    EXPECT_NE(cut, "") << at;
    EXPECT_THAT(cut, HasSubstr(fault)) << at;
    for (int bit = 0; bit < 8; ++bit) {
      Bytes damaged = whole;
      damaged[at] ^= 1 << bit;
      if (const std::string cause = refusal(damaged); !cause.empty()) {
        EXPECT_THAT(cause, HasSubstr(fault)) << at;
      } else {  // An unused flag, or a match that moved to the same bytes
        EXPECT_GE(at, index.blocks[0].input_offset);
        EXPECT_EQ(lzss_decompress(damaged), golden_data());
      }
    }
  }
  Bytes longer = whole;
  longer.push_back(0);
  EXPECT_THAT(refusal(longer), HasSubstr("follow block 3"));
}

TEST(LzssContainer, RefusesAHeaderThatClaimsMoreThanItsInputCouldMake) {
  const Bytes whole = lzss_compress(Bytes(256), {128});
  Bytes many = whole;
  overwrite(many, 16, ~std::uint64_t{0});
  EXPECT_THAT(refusal(many), HasSubstr("cut short in the entry"));
  Bytes large = whole;
  overwrite(large, 16, std::uint64_t{2} << 30);
  overwrite(large, 24, std::uint32_t{1} << 30);
  EXPECT_THAT(refusal(large), HasSubstr("can't hold"));
  Bytes shared = whole;
  overwrite(shared, header_bytes + entry_bytes, std::uint64_t{header_bytes + 2 * entry_bytes});
  EXPECT_THAT(refusal(shared), HasSubstr("don't meet"));
  Bytes no_size = whole;
  overwrite(no_size, 24, std::uint32_t{0});
  EXPECT_THAT(refusal(no_size), HasSubstr("header is damaged"));
  Bytes newer = whole;
  overwrite(newer, 12, std::uint32_t{2});
  EXPECT_THAT(refusal(newer), HasSubstr("version 2"));
  EXPECT_THROW(lzss_compress(whole, {0}), ArgumentError);
  EXPECT_THROW(lzss_compress(whole, {largest_lzss_block + 1}), ArgumentError);
}

}  // namespace
}  // namespace tamis::test
