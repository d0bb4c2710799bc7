// Sharing out segmented work evenly, after Merrill and Garland's merge-based SpMV.
//
// Lay the values and the segments' ends along one path, each end just after its segment's last
// value. Equal shares of that path are equal work, whether segments are empty, tiny or huge.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/backend/gpu/block_size.hpp"

namespace tamis::detail {

/// Offsets are clamped to the values, so that no offset can lead outside them.
template <class I>
struct MergePath {
  const I* offsets;
  std::int64_t segments;
  std::int64_t values;

  TAMIS_HOST_DEVICE std::int64_t length() const { return segments + values; }

  TAMIS_HOST_DEVICE std::int64_t clamp(std::int64_t offset) const {
    return offset < 0 ? 0 : offset > values ? values : offset;
  }
  TAMIS_HOST_DEVICE std::int64_t begin(std::int64_t segment) const {
    return clamp(offsets[segment]);
  }
  TAMIS_HOST_DEVICE std::int64_t end(std::int64_t segment) const { return begin(segment + 1); }

  /// The steps along the path to a segment's end.
  TAMIS_HOST_DEVICE std::int64_t last_step(std::int64_t segment) const {
    return segment + end(segment);
  }

  /// About how many segments would end before a step, if they were all equal.
  TAMIS_HOST_DEVICE std::int64_t guess_segment(std::int64_t step) const {
    const double density = static_cast<double>(segments) / static_cast<double>(length());
    return static_cast<std::int64_t>(static_cast<double>(step) * density);
  }
};

/// Finds how many segments end before a step, trying `probes` of them at once in each round. The
/// first round spreads out from a guess, and settles the matter if that is within one.
template <class I>
class PathSearch {
 public:
  static constexpr int probes = warp_size / 2;

  TAMIS_HOST_DEVICE PathSearch(MergePath<I> path, std::int64_t step)
      : path_(path),
        step_(step),
        least_(step > path.values ? step - path.values : 0),
        most_(step < path.segments ? step : path.segments),
        guess_(path.guess_segment(step)) {}

  TAMIS_HOST_DEVICE bool done() const { return least_ == most_; }
  TAMIS_HOST_DEVICE std::int64_t segments_ended() const { return least_; }

  TAMIS_HOST_DEVICE bool has_ended(int probe) const {
    const std::int64_t segment = probed(probe);
    return segment < least_ || (segment < most_ && path_.last_step(segment) < step_);
  }

  /// Ends a round, given how many of its probes had ended. Harmless once done.
  TAMIS_HOST_DEVICE void narrow(int ended) {
    const std::int64_t least = ended > 0 ? probed(ended - 1) + 1 : least_;
    const std::int64_t most = ended < probes ? probed(ended) : most_;
    if (least > least_) least_ = least;
    if (most < most_) most_ = most;
    gap_ = (most_ - least_) / probes + 1;
  }

 private:
  TAMIS_HOST_DEVICE std::int64_t probed(int probe) const {
    if (gap_ > 0) return least_ + (probe + 1) * gap_ - 1;
    const int above = probe - probes / 2;
    const auto reach = [](int place) { return (1 << 4 * place) >> 4; };  // 0, 1, 16, 256...
    return above >= 0 ? guess_ + reach(above) : guess_ - 1 - reach(-1 - above);
  }

  MergePath<I> path_;
  std::int64_t step_;
  std::int64_t least_;
  std::int64_t most_;
  std::int64_t guess_;
  std::int64_t gap_ = 0;  ///< Between probes, after the first round
};

/// `block_steps` for each block, split evenly among its warps. The last may get fewer, or none.
struct Shares {
  unsigned blocks = 0;
  std::int64_t block_steps = 0;

  TAMIS_HOST_DEVICE std::int64_t first_step(unsigned block, unsigned warp) const {
    return block * block_steps + warp * block_steps / block_warps;
  }
};

/// One block joins the ends of all the blocks, in two levels of 32.
inline constexpr int most_share_blocks = warp_size * warp_size;

/// A warp takes 64 bytes a lane at a time, which is enough in flight to keep the memory busy.
template <class V>
inline constexpr int lane_values = 64 / sizeof(V);
template <class V>
inline constexpr int chunk_values = lane_values<V> * warp_size;

/// At most `most_blocks`. If the segments may all be equal, a block gets a whole number of them
/// where that adds little to its share.
template <class V, class I>
Shares plan_shares(MergePath<I> path, int most_blocks) {
  // Under a chunk a warp, so that one chunk holds most shares even once their ends have moved.
  constexpr std::int64_t fewest_steps = block_warps * chunk_values<V> * 3 / 4;
  std::int64_t steps =
      std::max(ceil_div(path.length(), std::min(most_blocks, most_share_blocks)), fewest_steps);
  if (path.segments > 0 && path.values % path.segments == 0) {
    const std::int64_t segment_steps = path.length() / path.segments;
    const std::int64_t whole = ceil_div(steps, segment_steps) * segment_steps;
    if (whole <= steps + steps / 8) steps = whole;
  }
  return {static_cast<unsigned>(ceil_div(path.length(), steps)), steps};
}

/// The sums that a share, or several in a row, can't finish alone. All zeros is an empty share.
template <class V>
struct ShareEnds {
  std::int64_t after_head;  ///< One more than the first segment to end in the share, or 0
  V head;                   ///< The share's part of that segment
  V tail;                   ///< Its part of the segment that is open at its end
};

/// All zeros between launches.
template <class V>
struct JoinScratch {
  unsigned count;
  ShareEnds<V> ends[most_share_blocks];
};

}  // namespace tamis::detail
