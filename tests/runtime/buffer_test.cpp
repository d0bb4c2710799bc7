#include "tamis/buffer.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "tests/support/counting_allocator.hpp"
#include "tests/support/gpu.hpp"

namespace tamis {
namespace {

static_assert(!std::is_copy_constructible_v<DeviceBuffer<int>>);
static_assert(!std::is_convertible_v<DeviceSpan<int>, std::span<int>>);
static_assert(!std::is_convertible_v<std::span<int>, DeviceSpan<int>>);
static_assert(!std::is_convertible_v<DeviceSpan<const int>, DeviceSpan<int>>);
static_assert(std::is_convertible_v<DeviceSpan<int>, DeviceSpan<const int>>);

TEST(DeviceSpan, SubspanIsChecked) {
  int memory[8];
  const DeviceSpan<int> span(memory, 8);
  EXPECT_EQ(span.subspan(3, 5).data(), memory + 3);
  EXPECT_THROW(span.subspan(3, 6), ArgumentError);
  EXPECT_THROW(span.subspan(1, ~std::size_t{0}), ArgumentError);
}

TEST(PitchedView, RowsFollowThePitch) {
  int memory[12];
  const PitchedView<const int> view = PitchedView<int>(memory, 3, 3, 4 * sizeof(int));
  EXPECT_EQ(view.row(2).data(), memory + 8);
  EXPECT_EQ(view.row(2).size(), 3U);
  EXPECT_THROW(PitchedView<int>(memory, 3, 3, 8), ArgumentError);
  EXPECT_THROW(PitchedView<int>(memory, 3, 3, 13), ArgumentError);
}

TEST(DeviceBuffer, ExistsExactlyWhereAGpuDoes) {
  if (gpu_available()) {
    EXPECT_EQ(DeviceBuffer<int>(4, Gpu{}).size(), 4U);
  } else {
    EXPECT_THROW(DeviceBuffer<int>(4, Gpu{}), NoDeviceError);
    EXPECT_THROW(OwnedStream{}, NoDeviceError);
    EXPECT_THROW(device_info(), NoDeviceError);
  }
}

TEST(DeviceBuffer, CopiesEveryWay) {
  TAMIS_NEEDS_GPU();
  const OwnedStream stream;
  std::vector<int> host(1000);
  std::iota(host.begin(), host.end(), 7);
  const auto first = to_device(host, Gpu{stream});
  DeviceBuffer<int> second(host.size(), Gpu{stream});
  PinnedBuffer<int> pinned(host.size());
  copy(first, second, stream);
  copy(second, pinned, stream);
  fill_zero(second.span().subspan(0, 10), stream);
  stream.synchronize();
  EXPECT_TRUE(std::ranges::equal(pinned, host));
  std::fill_n(host.begin(), 10, 0);
  EXPECT_EQ(to_host(second, stream), host);
  EXPECT_THROW(copy(first, second.span().subspan(0, 999), stream), ArgumentError);
}

TEST(DeviceBuffer, LargeArraysGoThereAndBackFromSeveralThreadsAtOnce) {
  TAMIS_NEEDS_GPU();
  const auto round_trip = [](int first) {
    const OwnedStream stream;
    std::vector<int> host((7 << 20) + first);
    std::iota(host.begin(), host.end(), first);
    PinnedBuffer<int> pinned(host.size());
    const auto there = to_device(host, Gpu{stream});
    copy(there, pinned, stream);
    EXPECT_TRUE(to_host(there, stream) == host);
    EXPECT_TRUE(std::ranges::equal(pinned, host));
    EXPECT_TRUE(to_host(to_device(pinned, Gpu{stream}), stream) == host);
  };
  round_trip(0);
  const std::jthread other(round_trip, 1);
  round_trip(3);
}

TEST(DeviceBuffer, FreesOnceOnItsOwnStream) {
  TAMIS_NEEDS_GPU();
  const OwnedStream stream;
  test::CountingAllocator allocator;
  {
    DeviceBuffer<double> first(100, Gpu{stream, &allocator});
    const DeviceBuffer<double> second = std::move(first);
    EXPECT_EQ(second.size(), 100U);
    EXPECT_EQ(allocator.live_bytes, 800U);
  }
  EXPECT_EQ(allocator.live_bytes, 0U);
  EXPECT_EQ(allocator.last_free_stream.load(), stream.get());
}

TEST(DeviceBuffer, TooMuchIsATypedErrorAndNothingWorse) {
  TAMIS_NEEDS_GPU();
  EXPECT_THROW(DeviceBuffer<double>(device_info().memory_bytes, Gpu{}), OutOfMemoryError);
  EXPECT_THROW(DeviceBuffer<double>(std::size_t{1} << 61, Gpu{}), OutOfMemoryError);
  EXPECT_EQ(to_host(to_device(std::vector{1, 2}), Stream{}), (std::vector{1, 2}));
}

}  // namespace
}  // namespace tamis
