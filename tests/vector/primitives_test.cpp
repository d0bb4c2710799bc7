#include "tamis/primitives.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <thread>

#include "tamis/buffer.hpp"
#include "tests/support/counting_allocator.hpp"
#include "tests/support/gpu.hpp"
#include "tests/vector/segments.hpp"

#if TAMIS_HAS_CUDA && !defined(TAMIS_EMULATED)
#include "tests/support/captured_graph.hpp"
#endif

namespace tamis::test {
namespace {

using Indices = std::vector<std::int64_t>;
using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

/// Small non-zero integers, whose sums are exact in any order.
template <Scalar T>
std::vector<T> integers(std::int64_t count) {
  Seeded random(count);
  const auto part = [&] { return static_cast<RealOf<T>>(2 * random.below(8) - 7); };
  std::vector<T> values(count);
  for (T& value : values) {
    value = part();
    if constexpr (ComplexScalar<T>) value.imag(part());
  }
  return values;
}

std::vector<float> fractions(std::int64_t count) {
  Seeded random(count);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.real());
  return values;
}

/// With repeats, and some out of range on each side.
Indices wild_indices(std::int64_t count, std::int64_t limit) {
  Seeded random(count);
  Indices indices(count);
  for (auto& index : indices) index = random.below(limit + limit / 4 + 2) - limit / 8 - 1;
  return indices;
}

template <class T>
void expect_same(const std::vector<T>& got, const std::vector<T>& want, const std::string& what) {
  const auto at = std::ranges::mismatch(got, want).in1 - got.begin();
  if (got != want) {
    ADD_FAILURE() << what << ", " << sizeof(T) << "-byte values: element " << at << " of "
                  << want.size() << " is " << got.at(at) << ", not " << want.at(at);
  }
}

class Primitives : public testing::Test {
 protected:
  void SetUp() override {
    TAMIS_NEEDS_GPU();
    stream_ = std::make_unique<OwnedStream>();
    gpu = {*stream_, &allocator};
    workspace = std::make_unique<ReduceWorkspace>(gpu);
  }

  /// Calls `use` with the indices on the device at each width.
  void at_both_widths(const Indices& indices, const std::function<void(DeviceIndices)>& use) const {
    use(to_device(std::vector<std::int32_t>(indices.begin(), indices.end()), gpu));
    use(to_device(indices, gpu));
  }

  template <Scalar T>
  void check_gather_and_scatter(std::int64_t count, std::int64_t limit) const {
    const auto packed = integers<T>(count);
    const auto spread = integers<T>(limit);
    const Indices indices = wild_indices(count, limit);
    std::vector<T> gathered(count);
    std::vector<T> scattered = spread;
    Indices unique = indices;
    std::vector<bool> taken(limit);
    for (std::int64_t k = count - 1; k >= 0; --k) {
      const std::int64_t index = indices[k];
      if (index < 0 || index >= limit) continue;
      gathered[k] = spread[index];
      if (taken[index]) {
        unique[k] = -1;
      } else {
        scattered[index] = packed[k];
      }
      taken[index] = true;
    }

    at_both_widths(indices, [&](DeviceIndices on_device) {
      auto out = to_device(packed, gpu);
      gather(to_device(spread, gpu), on_device, out.span(), gpu.stream);
      expect_same(to_host(out, gpu.stream), gathered, "gather");
      out = to_device(spread, gpu);
      scatter(to_device(packed, gpu), on_device, out.span(), gpu);
      expect_same(to_host(out, gpu.stream), scattered, "scatter");
    });
    at_both_widths(unique, [&](DeviceIndices on_device) {
      auto out = to_device(spread, gpu);
      scatter_unique(to_device(packed, gpu), on_device, out.span(), gpu.stream);
      expect_same(to_host(out, gpu.stream), scattered, "scatter_unique");
    });
  }

  template <Scalar T>
  void check_reduce(std::int64_t size) const {
    const auto values = integers<T>(size);
    auto sum = to_device(std::vector<T>{99}, gpu);
    reduce(to_device(values, gpu), sum.span(), *workspace);
    expect_same(to_host(sum, gpu.stream), {std::accumulate(values.begin(), values.end(), T{})},
                "the sum of " + std::to_string(size));
  }

  template <Scalar T>
  void check_segmented_reduce(const Segments& segments) const {
    const auto values = integers<T>(segments.values);
    const auto at = [&](std::size_t s) {
      return values.begin() + std::clamp<std::int64_t>(segments.offsets[s], 0, segments.values);
    };
    std::vector<T> want(segments.offsets.size() - 1);
    for (std::size_t s = 0; s < want.size(); ++s) want[s] = std::accumulate(at(s), at(s + 1), T{});
    const auto on_device = to_device(values, gpu);
    at_both_widths(segments.offsets, [&](DeviceIndices offsets) {
      auto sums = to_device(std::vector<T>(want.size(), 0.5), gpu);
      segmented_reduce(on_device, offsets, sums.span(), *workspace);
      expect_same(to_host(sums, gpu.stream), want, "segments " + segments.name);
    });
  }

 private:
  std::unique_ptr<OwnedStream> stream_;

 protected:
  CountingAllocator allocator;
  Gpu gpu;
  std::unique_ptr<ReduceWorkspace> workspace;
};

/// Enough values for one wave of blocks to loop; too slow under a race checker.
using LargePrimitives = Primitives;

std::int64_t several_waves(std::size_t value_bytes) {
  return std::int64_t{200'001} * device_info().multiprocessors /
         static_cast<std::int64_t>(value_bytes);
}

TEST_F(Primitives, GatherGivesZeroOutOfRangeAndScatterLetsTheLastWin) {
  for (const std::int64_t count : {0, 1, 255, 1023, 1024, 1025, 5000}) {
    for (const std::int64_t limit : {0, 1, 3000}) {
      check_gather_and_scatter<float>(count, limit);
      check_gather_and_scatter<double>(count, limit);
      check_gather_and_scatter<ComplexFloat>(count, limit);
      check_gather_and_scatter<ComplexDouble>(count, limit);
    }
  }
}

TEST_F(Primitives, AWideIndexNeverWrapsIntoRange) {
  const auto indices = to_device(Indices{1LL << 32, 1, -(1LL << 32)}, gpu);
  const auto values = to_device(std::vector<float>{1, 2, 3}, gpu);
  auto out = to_device(std::vector<float>{7, 7, 7}, gpu);
  scatter(values, indices, out.span(), gpu);
  expect_same(to_host(out, gpu.stream), {7, 2, 7}, "scatter");
  gather(values, indices, out.span(), gpu.stream);
  expect_same(to_host(out, gpu.stream), {0, 2, 0}, "gather");
}

TEST_F(Primitives, ReduceSumsEveryValue) {
  for (const std::int64_t size : {0, 1, 33, 1023, 1024, 1025, 2048, 4095, 4096, 4097, 30'000}) {
    check_reduce<float>(size);
    check_reduce<double>(size);
    check_reduce<ComplexFloat>(size);
    check_reduce<ComplexDouble>(size);
  }
}

TEST_F(LargePrimitives, ReduceSumsEveryValue) {
  check_reduce<float>(several_waves(4));
  check_reduce<ComplexDouble>(several_waves(16));
}

TEST_F(Primitives, SegmentedReduceSumsEachSegment) {
  for (const std::int64_t size : {0, 9, 5000}) {
    for (const Segments& segments : awkward_segments(size)) {
      check_segmented_reduce<float>(segments);
      check_segmented_reduce<double>(segments);
      check_segmented_reduce<ComplexFloat>(segments);
      check_segmented_reduce<ComplexDouble>(segments);
    }
  }
}

TEST_F(LargePrimitives, SegmentedReduceSumsEachSegment) {
  for (const Segments& segments : awkward_segments(several_waves(8))) {
    check_segmented_reduce<double>(segments);
  }
}

TEST_F(Primitives, ANanStaysInItsSegment) {
  const Segments segments = segments_of("of 100", 50, [](auto) { return 100; });
  std::vector<float> values(segments.values, 1);
  values[499] = values[2500] = values.back() = std::numeric_limits<float>::quiet_NaN();
  DeviceBuffer<float> sums(50, gpu);
  segmented_reduce(to_device(values, gpu), to_device(segments.offsets, gpu), sums.span(),
                   *workspace);
  const auto got = to_host(sums, gpu.stream);
  for (int s = 0; s < 50; ++s) {
    EXPECT_TRUE(s == 4 || s == 25 || s == 49 ? std::isnan(got[s]) : got[s] == 100) << s;
  }
}

TEST_F(Primitives, FallingOffsetsHarmNothingButTheirOwnSums) {
  const auto offsets = to_device(wild_indices(3001, 4000), gpu);
  auto all = to_device(std::vector<float>(9000, 5), gpu);
  segmented_reduce(to_device(integers<float>(4000), gpu), offsets, all.span().subspan(3000, 3000),
                   *workspace);
  auto got = to_host(all, gpu.stream);
  std::fill_n(got.begin() + 3000, 3000, 5);
  expect_same(got, std::vector<float>(9000, 5), "the margins");
  for (const Segments& segments : awkward_segments(20'000)) check_segmented_reduce<float>(segments);
}

TEST_F(Primitives, SumsHaveTheSameBitsAtAnyAlignment) {
  const Segments segments = awkward_segments(20'000).at(3);
  const auto values = fractions(segments.values);
  const auto offsets = to_device(segments.offsets, gpu);
  DeviceBuffer<float> room(values.size() + 4, gpu);
  DeviceBuffer<float> sums(offsets.size(), gpu);
  std::vector<float> first;
  for (const std::size_t shift : {0, 1, 2, 3, 0}) {
    const auto shifted = room.span().subspan(shift, values.size());
    copy(values, shifted, gpu.stream);
    reduce(shifted, sums.span().subspan(0, 1), *workspace);
    segmented_reduce(shifted, offsets, sums.span().subspan(1, sums.size() - 1), *workspace);
    if (first.empty()) first = to_host(sums, gpu.stream);
    expect_same(to_host(sums, gpu.stream), first, "shifted by " + std::to_string(shift));
  }
}

TEST_F(Primitives, ThreadsShareAWorkspace) {
  constexpr int calls = 20;
  const auto offsets = to_device(Indices{0, 3000}, gpu);
  const auto work = [&](float each) {
    const auto values = to_device(std::vector<float>(3000, each), gpu);
    DeviceBuffer<float> sums(calls, gpu);
    for (int i = 0; i < calls; i += 2) {
      segmented_reduce(values, offsets, sums.span().subspan(i, 1), *workspace);
      reduce(values, sums.span().subspan(i + 1, 1), *workspace);
    }
    expect_same(to_host(sums, gpu.stream), std::vector<float>(calls, 3000 * each), "a thread's");
  };
  const std::jthread other(work, 2.0F);
  work(3);
}

#if TAMIS_HAS_CUDA && !defined(TAMIS_EMULATED)
TEST_F(Primitives, AllReplayInAGraphAndOnlyScatterAllocates) {
  auto values = to_device(std::vector<float>{1, 2, 3, 4}, gpu);
  const auto reversed = to_device(Indices{3, 2, 1, 0}, gpu);
  const auto offsets = to_device(Indices{0, 1, 4}, gpu);
  auto out = to_device(std::vector<float>(15), gpu);
  const auto part = [&](std::size_t at, std::size_t n) { return out.span().subspan(at, n); };
  const std::size_t allocations = allocator.calls;
  const CapturedGraph most(gpu.stream, [&] {
    gather(values, reversed, part(0, 4), gpu.stream);
    scatter_unique(values, reversed, part(4, 4), gpu.stream);
    reduce(values, part(8, 1), *workspace);
    segmented_reduce(values, offsets, part(9, 2), *workspace);
  });
  EXPECT_EQ(allocator.calls, allocations);
  const CapturedGraph last(gpu.stream, [&] { scatter(values, reversed, part(11, 4), gpu); });
  expect_same(to_host(out, gpu.stream), std::vector<float>(15), "before the launch");
  for (int replay = 0; replay < 2; ++replay) {
    fill_zero(out.span(), gpu.stream);
    most.launch();
    last.launch();
    expect_same(to_host(out, gpu.stream), {4, 3, 2, 1, 4, 3, 2, 1, 10, 1, 9, 4, 3, 2, 1}, "replay");
  }
}
#endif

TEST_F(Primitives, RefuseWrongLengthsOverlapAndAMovedWorkspace) {
  DeviceBuffer<float> a(4, gpu);
  DeviceBuffer<float> b(4, gpu);
  const auto four = to_device(Indices(4), gpu);
  const auto three = to_device(Indices(3), gpu);
  EXPECT_THROW(gather(a, three, b.span(), gpu.stream), ArgumentError);
  EXPECT_THROW(gather(a, four, a.span(), gpu.stream), ArgumentError);
  EXPECT_THROW(scatter(a, three, b.span(), gpu), ArgumentError);
  EXPECT_THROW(scatter_unique(a, four, a.span(), gpu.stream), ArgumentError);
  EXPECT_THROW(reduce(a, b.span(), *workspace), ArgumentError);
  EXPECT_THROW(reduce(a, a.span().subspan(3, 1), *workspace), ArgumentError);
  EXPECT_THROW(segmented_reduce(a, four, b.span(), *workspace), ArgumentError);
  EXPECT_THROW(segmented_reduce(a, four, a.span().subspan(0, 3), *workspace), ArgumentError);
  const ReduceWorkspace taker = std::move(*workspace);
  EXPECT_THROW(reduce(a, b.span().subspan(0, 1), *workspace), ArgumentError);
}

TEST(ReduceWorkspace, NeedsAGpu) {
  if (gpu_available()) {
    EXPECT_GT(ReduceWorkspace(Gpu{}).bytes(), 0U);
  } else {
    EXPECT_THROW(ReduceWorkspace{Gpu{}}, NoDeviceError);
  }
}

}  // namespace
}  // namespace tamis::test
