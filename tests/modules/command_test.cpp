// `tamis histogram`, `tamis median` and `tamis lzss`, end to end.
#include <gmock/gmock.h>
#include <zlib.h>

#include "formats/png/png.hpp"
#include "tests/cli/sandbox.hpp"
#include "tests/modules/lzss_data.hpp"

namespace tamis::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16),
          static_cast<char>(number >> 8), static_cast<char>(number)};
}

std::string chunk(const std::string& name, const std::string& data) {
  const std::string both = name + data;
  return big_endian(data.size()) + both +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(both.data()), both.size()));
}

enum Colour : char { grey = 0, rgb = 2, palette = 3, grey_alpha = 4 };

/// A PNG of one row, made without libpng.
std::string one_row_png(std::uint32_t width, char depth, Colour colour, const std::string& row,
                        const std::string& chunks = "") {
  const std::string filtered = '\0' + row;
  std::string packed(compressBound(filtered.size()), 0);
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(filtered.data()), filtered.size());
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR", big_endian(width) + big_endian(1) + std::string{depth, colour, 0, 0, 0}) +
         chunks + chunk("IDAT", packed.substr(0, size)) + chunk("IEND", "");
}

class ModuleCommand : public Sandbox {
 protected:
  png::Image filtered(const std::string& file) const {
    write("in.png", file);
    succeed("tamis median in.png --size 3 -o out.png" + on_any_gpu);
    return png::read(path("out.png"));
  }

  std::string write_data() const {
    Seeded random(3);
    const Bytes bytes = repetitive_bytes(100'000, random);
    write("data", {bytes.begin(), bytes.end()});
    return read("data");
  }

  /// Left to themselves, the commands take the CPU for files as small as these.
  const std::string on_any_gpu = gpu_available() ? " --device gpu" : "";
};

template <class T>
using Planes = std::vector<png::Plane<T>>;

TEST_F(ModuleCommand, HistogramCountsEachChannelAtItsDepth) {
  write("grey.png", one_row_png(5, 8, grey, "\0\2\2\2\xff"s));
  EXPECT_THAT(succeed("tamis histogram grey.png --json"),
              testing::ContainsRegex(R"("median":2,"counts":\[1,0,3,(0,){252}1\]\})"));
  EXPECT_THAT(succeed("tamis histogram grey.png"),
              testing::HasSubstr("quicker than starting a GPU"));
  EXPECT_THAT(succeed("tamis histogram grey.png --device cpu"),
              testing::ContainsRegex("on the CPU.*grey +0 +2 +2 +2 +255 +52.20"));
  write("two.png", one_row_png(4, 2, grey, "\x1f"));
  EXPECT_THAT(succeed("tamis histogram two.png --json" + on_any_gpu),
              HasSubstr(R"("counts":[1,1,0,2]})"));
  write("deep.png", one_row_png(1, 16, rgb, "\1\2\0\3\xff\xff"s));
  EXPECT_THAT(succeed("tamis histogram deep.png --json" + on_any_gpu),
              HasSubstr(R"("median":[258,3,65535])"));
}

TEST_F(ModuleCommand, MedianKeepsChannelsDepthAndMeaning) {
  const std::string gamma = chunk("gAMA", big_endian(45455));
  const std::string key = chunk("tRNS", "\0\1\0\2\0\3"s);
  const auto colour = filtered(one_row_png(3, 8, rgb, "\1\5\7\3\4\2\2\6\1", gamma + key));
  EXPECT_EQ(std::get<0>(colour.planes), (Planes<std::uint8_t>{{1, 2, 2}, {5, 5, 6}, {7, 2, 1}}));
  EXPECT_THAT(read("out.png"), testing::AllOf(HasSubstr(gamma), HasSubstr(key)));

  const auto deep = filtered(one_row_png(3, 16, grey_alpha, "\0\xff\0\1\2\0\0\1\1\0\0\1"s));
  EXPECT_EQ(std::get<1>(deep.planes), (Planes<std::uint16_t>{{255, 256, 256}, {1, 1, 1}}));

  const auto bits = filtered(one_row_png(5, 1, grey, "\x58"));
  EXPECT_EQ(bits.bit_depth, 1);
  EXPECT_EQ(std::get<0>(bits.planes), (Planes<std::uint8_t>{{0, 0, 1, 1, 1}}));

  write("in.png", one_row_png(2, 8, palette, "\1\0"s, chunk("PLTE", "abcdef")));
  EXPECT_THAT(succeed("tamis median in.png -o in.png"), HasSubstr("from a palette"));
  EXPECT_EQ(std::get<0>(png::read(path("in.png")).planes),
            (Planes<std::uint8_t>{{'d', 'a'}, {'e', 'b'}, {'f', 'c'}}));
}

TEST_F(ModuleCommand, MedianKeepsMeaningPastLibpngsLimits) {
  std::string notes;
  for (int i = 0; i < 1200; ++i) notes += chunk("tEXt", "Comment\0a"s);
  const std::string large = chunk("eXIf", std::string(std::size_t{9} << 20, 'M'));
  const std::string gamma = chunk("gAMA", big_endian(45455));
  EXPECT_EQ(filtered(one_row_png(1, 8, grey, "a", notes + gamma)).metadata.size(), 1);
  filtered(one_row_png(1, 8, grey, "a", large));
  EXPECT_NE(read("out.png").find(large), std::string::npos);
}

TEST_F(ModuleCommand, BadImagesAreRefusedWithTheCause) {
  const std::string good = one_row_png(2, 8, grey, "ab");
  std::string flipped = good;
  flipped[good.size() - 14] ^= 1;
  const std::pair<std::string, const char*> cases[] = {
      {"", "not a PNG"},
      {"\xff\xd8\xff\xe0 a JPEG", "not a PNG"},
      {good.substr(0, good.size() - 5), "cut short"},
      {flipped, "CRC"},
      {one_row_png(2'000'000'000, 16, rgb, "ab"), "far too short"},
      {one_row_png(2, 8, grey, "ab", chunk("acTL", big_endian(2) + big_endian(0))), "animated"}};
  for (const auto& [file, cause] : cases) {
    write("bad.png", file);
    expect_refusal("tamis median bad.png -o out.png", 1, cause);
  }
  expect_refusal("tamis histogram missing.png", 1, "can't read missing.png");
  expect_refusal("tamis histogram .", 1, "directory");
  expect_refusal("tamis median missing.png --size 4 -o out.png", 2, "odd");
  EXPECT_FALSE(exists("out.png"));
}

TEST_F(ModuleCommand, LzssGivesTheSameBytesBack) {
  const std::string data = write_data();
  for (const char* flags : {"", " --raw"}) {
    const auto lzss = [&](const std::string& arguments) {
      return "tamis lzss " + arguments + flags;
    };
    succeed(lzss("compress data -o packed"));
    EXPECT_LT(read("packed").size(), data.size() / 2);
    // The name must not get it compressed again.
    succeed(lzss("decompress packed -o back.gz" + on_any_gpu));
    EXPECT_TRUE(read("back.gz") == data);
    EXPECT_TRUE(run("cat packed | " + lzss("decompress /dev/stdin -o /dev/stdout")).out == data);
    succeed(lzss("compress /dev/null -o packed"));
    succeed(lzss("decompress packed -o none" + on_any_gpu));
    EXPECT_TRUE(exists("none") && read("none").empty());
  }
}

TEST_F(ModuleCommand, LzssTakesTheRingsFill) {
  std::filesystem::copy("data/cases/files/zero_ring.lzss", path("zeros"));
  succeed("tamis lzss decompress zeros --raw --fill 0 -o out");
  EXPECT_EQ(read("out"), std::string(8, '\0') + "AB");
  succeed("tamis lzss compress out --raw --fill 0 -o again");
  EXPECT_EQ(run("tamis lzss decompress again --raw --fill 0x2e -o -").out, "........AB");
  expect_refusal("tamis lzss decompress zeros --fill 0 -o out", 2, "--raw");
  expect_refusal("tamis lzss decompress zeros --raw --fill 256 -o out", 2, "--fill");
}

TEST_F(ModuleCommand, ClosedStandardStreamsLeaveTheOutputWhole) {
  write_data();
  succeed("tamis lzss compress data -o packed");
  expect_refusal("tamis lzss compress data -o quiet >&-", 1, "standard output");
  EXPECT_TRUE(read("quiet") == read("packed"));
  EXPECT_TRUE(run("tamis lzss compress data -o - 2>&-").out == read("packed"));
  expect_refusal("tamis lzss compress data -o - >&-", 1, "can't write /dev/stdout");
}

TEST_F(ModuleCommand, LzssNamesDamageAndLeavesNoOutput) {
  write_data();
  succeed("tamis lzss compress data --block-bytes 50000 -o packed");
  std::string packed = read("packed");
  packed[packed.size() - 100] ^= 0x55;
  write("damaged", packed);
  expect_refusal("tamis lzss decompress damaged -o out", 1, "damaged: block 1 is damaged");
  expect_refusal("tamis lzss decompress data -o out", 1, "add --raw");
  expect_refusal("tamis lzss decompress packed --raw -o out", 1, "leave out --raw");
  expect_refusal("tamis lzss decompress packed --block-bytes 9 -o out", 2, "for compress");
  expect_refusal("tamis lzss expand packed -o out", 2, "expand");
  EXPECT_FALSE(exists("out"));
}

TEST_F(ModuleCommand, LzssAgreesBothWaysWithAnIndependentCoder) {
  const auto other = [](const std::string& call) {
    return "/usr/bin/python3 -c 'import lzss, sys; sys.stdout.buffer.write(lzss." + call +
           "(sys.stdin.buffer.read()))'";
  };
  if (run("/usr/bin/python3 -c 'import lzss'").status != 0) GTEST_SKIP() << "needs python3-lzss";
  const std::string data = write_data();
  succeed(other("compress") + " <data >theirs && tamis lzss decompress --raw theirs -o back");
  EXPECT_TRUE(read("back") == data);
  succeed("tamis lzss compress --raw data -o ours");
  EXPECT_TRUE(succeed(other("decompress") + " <ours") == data);
}

}  // namespace
}  // namespace tamis::test
