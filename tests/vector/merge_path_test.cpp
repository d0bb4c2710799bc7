// The index arithmetic of the segmented sum, on the CPU.
#include "kernels/vector/merge_path.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <utility>

#include "tests/vector/segments.hpp"

namespace tamis::detail {
namespace {

using Path = MergePath<std::int64_t>;

Path path_of(const test::Segments& segments) {
  return {segments.offsets.data(), std::ssize(segments.offsets) - 1, segments.values};
}

/// What half a warp does, with one round to spare as when the other half is slower.
std::int64_t search(Path path, std::int64_t step) {
  PathSearch search(path, step);
  for (bool spare = true; !search.done() || std::exchange(spare, false);) {
    int ended = 0;
    for (int probe = 0; probe < search.probes; ++probe) ended += search.has_ended(probe) ? 1 : 0;
    search.narrow(ended);
  }
  return search.segments_ended();
}

TEST(MergePath, SearchAgreesWithAWalkAtEveryStep) {
  for (const test::Segments& segments : test::awkward_segments(5000)) {
    const Path path = path_of(segments);
    std::int64_t segment = 0;
    for (std::int64_t step = 0; step <= path.length(); ++step) {
      ASSERT_EQ(search(path, step), segment) << segments.name << ", step " << step;
      if (segment < path.segments && path.end(segment) == step - segment) ++segment;
    }
  }
}

TEST(MergePath, SearchStaysInsideTheArraysWhateverTheOffsets) {
  test::Seeded random(1);
  test::Segments segments{"random", std::vector<std::int64_t>(700), 300};
  for (auto& offset : segments.offsets) offset = random.below(900) - 300;
  const Path path = path_of(segments);
  for (std::int64_t step = 0; step <= path.length(); ++step) {
    const std::int64_t segment = search(path, step);
    ASSERT_TRUE(segment >= 0 && segment <= path.segments) << step;
    ASSERT_TRUE(step - segment >= 0 && step - segment <= path.values) << step;
  }
}

TEST(MergePath, CountsStepsPast32Bits) {
  const std::int32_t most = std::numeric_limits<std::int32_t>::max();
  const std::int32_t offsets[] = {0, 0, most, most};
  const MergePath<std::int32_t> path{offsets, 3, most};
  EXPECT_EQ(path.last_step(2), std::int64_t{most} + 2);
  EXPECT_EQ(path.length(), std::int64_t{most} + 3);
}

TEST(MergePath, SharesCoverThePathAndFitTheScratch) {
  for (const int most_blocks : {1, 528, 2000}) {
    for (std::int64_t length = 1; length < std::int64_t{1} << 40; length += 1 + length / 7) {
      const std::int64_t segments = 1 + length / 1000;
      const Path path{nullptr, segments, length / segments * segments + length % 2};
      const Shares shares = plan_shares<double>(path, most_blocks);
      ASSERT_LE(shares.blocks, std::min(most_blocks, most_share_blocks)) << length;
      ASSERT_GE(shares.first_step(shares.blocks - 1, block_warps), path.length());
      ASSERT_LT(shares.first_step(shares.blocks - 1, 0), path.length());
    }
  }
}

}  // namespace
}  // namespace tamis::detail
