// What the emulator can't show: graphs, and sizes past 32 bits.
#include <array>

#include "tamis/bytes.hpp"
#include "tamis/histogram.hpp"
#include "tamis/lzss.hpp"
#include "tamis/median.hpp"
#include "tests/modules/sides.hpp"

#if TAMIS_HAS_CUDA
#include "tests/support/captured_graph.hpp"
#endif

namespace tamis::test {

std::vector<Side> sides() { return {Side::portable, Side::avx2, Side::avx512, Side::gpu}; }

#if TAMIS_HAS_CUDA
namespace {

TEST(ModulesOnTheGpu, ReplayInOneGraphWithoutAllocating) {
  TAMIS_NEEDS_GPU();
  const OwnedStream stream;
  const Gpu gpu{stream};
  constexpr std::size_t side = 300;
  Bytes speckled(side * side, 0xf0);
  for (std::size_t i = 0; i < speckled.size(); i += 7) speckled[i] = i;
  const Bytes container = lzss_compress(speckled);
  const auto input = to_device(container, gpu);
  const auto blocks = to_device(lzss_index(container).blocks, gpu);
  DeviceBuffer<LzssStatus> statuses(blocks.size(), gpu);
  DeviceBuffer<std::uint8_t> decoded(speckled.size(), gpu);
  DeviceBuffer<std::uint8_t> filtered(speckled.size(), gpu);
  DeviceBuffer<std::uint64_t> counts(256, gpu);
  DeviceBuffer<std::uint64_t> bits(1, gpu);
  DeviceBuffer<std::int64_t> median(1, gpu);
  const CapturedGraph graph(stream, [&] {
    lzss_decode_blocks(input, blocks, decoded, statuses, gpu);
    median_filter(PitchedView(decoded.data(), side, side, side),
                  PitchedView(filtered.data(), side, side, side), {5}, gpu);
    transform_bytes(UnaryByteOp::bit_not, filtered, filtered, gpu);
    histogram(filtered, counts, gpu);
    quantiles(counts, std::array{0.5}, median, gpu);
    count_bits(filtered, bits, gpu);
  });
  EXPECT_FALSE(graph.allocates());
  for (int replay = 0; replay < 2; ++replay) {
    graph.launch();
    lzss_require_ok(to_host(statuses, stream));
    EXPECT_EQ(to_host(counts, stream)[0x0f], side * side);
    EXPECT_EQ(to_host(median, stream)[0], 0x0f);
    EXPECT_EQ(to_host(bits, stream)[0], 4 * side * side);
  }
}

TEST(ModulesOnTheGpu, PassFourGibibytes) {
  TAMIS_NEEDS_GPU();
  if (device_info().memory_bytes < std::size_t{16} << 30) GTEST_SKIP() << "needs a 16 GiB GPU";
  constexpr std::size_t side = 66'000;
  const Gpu gpu;
  DeviceBuffer<std::uint8_t> image(side * side, gpu);
  DeviceBuffer<std::uint8_t> filtered(image.size(), gpu);
  fill_zero(image.span(), gpu.stream);
  fill_zero(filtered.span(), gpu.stream);
  transform_bytes(UnaryByteOp::bit_not, image, image, gpu);
  median_filter(PitchedView(image.data(), side, side, side),
                PitchedView(filtered.data(), side, side, side), {3}, gpu);

  const Bytes stream = lzss_encode(Bytes(1000, 7));
  const LzssBlock last{0, filtered.size() - 1000, static_cast<std::uint32_t>(stream.size()), 1000};
  DeviceBuffer<LzssStatus> status(1, gpu);
  lzss_decode_blocks(to_device(stream), to_device(std::array{last}), filtered, status, gpu);

  DeviceBuffer<std::uint64_t> counts(256, gpu);
  histogram(filtered, counts, gpu);
  EXPECT_EQ(to_host(counts, gpu.stream)[255], side * side - 1000);
  EXPECT_EQ(to_host(counts, gpu.stream)[7], 1000U);
  count_bits(image, counts.span().subspan(0, 1), gpu);
  EXPECT_EQ(to_host(counts, gpu.stream)[0], 8 * side * side);
}

}  // namespace
#endif
}  // namespace tamis::test
