// The decoding of blocks, on each side.
#include "tamis/lzss.hpp"

#include <zlib.h>

#include <bit>

#include "kernels/modules/lzss/tokens.hpp"
#include "tests/modules/lzss_data.hpp"

namespace tamis::test {
namespace {

using Statuses = std::vector<LzssStatus>;
constexpr std::uint8_t untouched = 0xa5;

/// Blocks at every alignment, with gaps between their outputs that must stay as they are.
struct Batch {
  Bytes input;
  Bytes expected;
  std::vector<LzssBlock> blocks;

  LzssBlock& add(const Bytes& stream, const Bytes& decoded) {
    expected.resize(expected.size() + blocks.size() % 5, untouched);
    blocks.push_back({input.size(), expected.size(), static_cast<std::uint32_t>(stream.size()),
                      static_cast<std::uint32_t>(decoded.size()),
                      static_cast<std::uint32_t>(crc32(0, decoded.data(), decoded.size())), true});
    input.insert(input.end(), stream.begin(), stream.end());
    expected.insert(expected.end(), decoded.begin(), decoded.end());
    return blocks.back();
  }
};

class LzssBlocks : public OnEachSide {
 protected:
  void expect_statuses(const Batch& batch, const Statuses& expected) {
    auto input = array(batch.input);
    auto blocks = array(batch.blocks);
    auto output = array(Bytes(batch.expected.size(), untouched));
    auto statuses = array(Statuses(batch.blocks.size(), LzssStatus::out_of_range));
    run([&](auto at) {
      lzss_decode_blocks(input.on(at), blocks.on(at), output.on(at), statuses.on(at), at);
    });
    EXPECT_EQ(statuses.read(), expected);

    Bytes got = output.read();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (expected[i] == LzssStatus::ok || expected[i] == LzssStatus::out_of_range) continue;
      const LzssBlock& failed = batch.blocks[i];
      std::copy_n(batch.expected.begin() + failed.output_offset, failed.output_bytes,
                  got.begin() + failed.output_offset);
    }
    EXPECT_EQ(std::ranges::mismatch(got, batch.expected).in1 - got.begin(), std::ssize(got));
  }

  void expect_all_ok(const Batch& batch) {
    expect_statuses(batch, Statuses(batch.blocks.size(), LzssStatus::ok));
  }

  /// Any bytes are tokens, if they don't end inside a match.
  static void add_as_tokens(Batch& batch, Bytes stream) {
    if (!classic_decode(stream)) stream.pop_back();
    batch.add(stream, classic_decode(stream).value_or(Bytes{}));
  }
};
TAMIS_ON_EACH_SIDE(LzssBlocks);

TEST_P(LzssBlocks, DecodeTheClassicStream) {
  const auto bytes = [](std::string_view text) { return Bytes(text.begin(), text.end()); };
  Batch batch;
  batch.add({0x07, 'a', 'b', 'c', 0xee, 0xff, 0xf4, 0xf0}, bytes("abcabcabcabcabcabcabcabc"));
  batch.add({0x01, 'x', 0xec, 0xf2}, bytes("x  x  "));  // From before the start, and on over itself
  batch.add({0x01, 'x', 0xfd, 0xf0}, bytes("x   "));    // From the ring's last places
  batch.add({}, {});
  batch.add({0xff}, {});
  expect_all_ok(batch);
  expect_all_ok({});
}

TEST_P(LzssBlocks, DecodeAnyTokensAsTheRingDoes) {
  Batch batch;
  for (int size = 0; size < 70; ++size) add_as_tokens(batch, random_bytes(size, random));
  for (int size = 2040; size < 2070; ++size) add_as_tokens(batch, random_bytes(size, random));
  // Groups of one length keep the walks of a segment from ever meeting.
  for (const int byte : {0x00, 0xff, 0x0f, 0x01, 0xfe}) {
    Bytes stream = random_bytes(9000, random);
    for (std::size_t at = 0; at < stream.size(); at += 17 - std::popcount(0U + byte))
      stream[at] = byte;
    add_as_tokens(batch, stream);
    add_as_tokens(batch, Bytes(5000, byte));
  }
  expect_all_ok(batch);
}

TEST_P(LzssBlocks, EachStartsFromItsOwnFill) {
  Batch batch;
  for (const std::uint8_t fill : {0x00, 0x20, 0xff}) {
    Bytes stream = random_bytes(3000, random);
    if (!classic_decode(stream)) stream.pop_back();
    batch.add(stream, classic_decode(stream, fill, fill).value_or(Bytes{})).fill = fill;
  }
  batch.add({0x06, 0xdc, 0xf5, 'A', 'B'}, {0, 0, 0, 0, 0, 0, 0, 0, 'A', 'B'}).fill = 0;
  expect_all_ok(batch);
}

TEST_P(LzssBlocks, DecodeWhatTheEncoderMakes) {
  Batch batch;
  for (const std::size_t size : {1, 17, 4095, 4096, 4097, 32768, 300'000}) {
    const Bytes data = repetitive_bytes(size, random);
    batch.add(lzss_encode(data), data);
    batch.add(data, data).verbatim = true;
  }
  for (const std::size_t period : {1, 2, 3, 15, 16, 17, 31, 32, 33, 4078}) {
    Bytes data = random_bytes(period, random);
    while (data.size() < 13'000) data.push_back(data[data.size() - period]);
    batch.add(lzss_encode(data), data);
  }
  expect_all_ok(batch);
}

TEST_P(LzssBlocks, DecodeRunsAmongOtherData) {
  Batch batch;
  for (const int longest_run : {20, 60, 300, 3000, 40'000}) {
    for (const int longest_between : {2, 40, 5000}) {
      Bytes data;
      while (data.size() < 45'000) {
        const Bytes between = repetitive_bytes(1 + random.below(longest_between), random);
        data.insert(data.end(), between.begin(), between.end());
        data.push_back(random.below(256));
        const std::size_t period = 1 + random.skewed(std::min<std::int64_t>(data.size() - 1, 4000));
        for (auto left = random.below(longest_run); left > 0; --left) {
          data.push_back(data[data.size() - period]);
        }
      }
      batch.add(lzss_encode(data), data);
    }
  }
  expect_all_ok(batch);
}

// Another encoder may copy from any distance, and cut a run into matches of any lengths.
TEST_P(LzssBlocks, DecodeRunsThatOurEncoderWouldNotMake) {
  Batch batch;
  for (const int tokens_a_run : {1, 3, 10, 100}) {
    for (const int distances : {40, 4096}) {
      Bytes stream;
      unsigned written = 0;
      unsigned distance = 4096;
      for (std::size_t token = 0, flags_at = 0; token < 2500; ++token) {
        if (token % 8 == 0) {
          flags_at = stream.size();
          stream.push_back(0);
        }
        if (random.below(tokens_a_run) == 0) distance = 1 + random.below(distances);
        if (token < 50 || random.below(30) == 0) {
          stream[flags_at] |= 1 << token % 8;
          stream.push_back(random.below(256));
          ++written;
          continue;
        }
        const unsigned length = 18 - random.skewed(15);
        const auto match = detail::lzss::Match::at(written, distance, length);
        stream.insert(stream.end(), {match.first, match.second});
        written += length;
      }
      add_as_tokens(batch, stream);
    }
  }
  expect_all_ok(batch);
}

TEST_P(LzssBlocks, ReportEachFaultAndKeepToTheirOwnRanges) {
  using enum LzssStatus;
  const Bytes data = repetitive_bytes(9000, random);
  const Bytes stream = lzss_encode(data);
  Batch batch;
  batch.add(stream, data).checksum ^= 1U << 31;
  batch.add(data, data).verbatim = true;
  ++batch.blocks.back().checksum;
  batch.add(stream, data).has_checksum = false;
  ++batch.blocks.back().checksum;
  batch.add(stream, Bytes(8999));
  batch.add(stream, Bytes(9001));
  batch.add(stream, Bytes(40));
  batch.add(stream, data).verbatim = true;
  batch.add({0x00, 0x00}, Bytes(3, ' '));
  batch.add({0x01, 'a', 0x00}, {'a'});
  batch.add({}, {}).input_offset = ~0ULL;
  batch.add({}, {}).input_bytes = 1;
  batch.add({}, {}).output_offset = ~0ULL;
  batch.add({}, {}).output_bytes = ~0U;
  expect_statuses(
      batch, {wrong_checksum, wrong_checksum, ok, wrong_size, wrong_size, wrong_size, wrong_size,
              wrong_size, wrong_size, out_of_range, out_of_range, out_of_range, out_of_range});
}

TEST_P(LzssBlocks, NeverPassDamageAsGood) {
  const Bytes mixed = repetitive_bytes(6000, random);
  Bytes sparse(6000);
  for (int i = 0; i < 20; ++i) sparse[random.below(6000)] = i;
  Batch batch;
  Statuses expected;
  for (int trial = 0; trial < 200; ++trial) {
    const Bytes& data = trial % 2 == 0 ? mixed : sparse;
    const Bytes whole = lzss_encode(data);
    Bytes stream = whole;
    if (trial % 3 == 0) stream.resize(random.below(std::ssize(whole)) + 1);
    stream[random.below(std::ssize(stream))] ^= 1 << random.below(8);
    batch.add(stream, data);
    const Bytes decoded = classic_decode(stream).value_or(Bytes{});
    expected.push_back(decoded == data                 ? LzssStatus::ok
                       : decoded.size() == data.size() ? LzssStatus::wrong_checksum
                                                       : LzssStatus::wrong_size);
  }
  expect_statuses(batch, expected);
}

TEST_P(LzssBlocks, RefuseWrongOperands) {
  auto bytes = array(Bytes(8));
  auto blocks = array(std::vector<LzssBlock>(1));
  auto statuses = array(Statuses(2));
  run([&](auto at) {
    const auto half = [&](int first) { return bytes.on(at).subspan(first, 4); };
    EXPECT_THROW(lzss_decode_blocks(half(0), blocks.on(at), half(4), statuses.on(at), at),
                 ArgumentError);
    EXPECT_THROW(
        lzss_decode_blocks(half(0), blocks.on(at), half(3), statuses.on(at).subspan(0, 1), at),
        ArgumentError);
  });
}

}  // namespace
}  // namespace tamis::test
