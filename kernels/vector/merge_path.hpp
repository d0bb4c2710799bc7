// Sharing out segmented work evenly, after Merrill and Garland's merge-based SpMV.
//
// Lay the values and the segments' ends along one path, each end just after its segment's last
// value. Equal shares of that path are equal work, whether segments are empty, tiny or huge.
#pragma once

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

  /// The steps along the path to a segment's first value, and to its end.
  TAMIS_HOST_DEVICE std::int64_t first_step(std::int64_t segment) const {
    return segment + begin(segment);
  }
  TAMIS_HOST_DEVICE std::int64_t last_step(std::int64_t segment) const {
    return segment + end(segment);
  }
};

/// Finds how many segments end before a step, trying `probes` of them at once in each round.
template <class I>
class PathSearch {
 public:
  static constexpr int probes = warp_size / 2;

  TAMIS_HOST_DEVICE PathSearch(MergePath<I> path, std::int64_t step)
      : path_(path),
        step_(step),
        least_(step > path.values ? step - path.values : 0),
        most_(step < path.segments ? step : path.segments) {}

  TAMIS_HOST_DEVICE bool done() const { return least_ == most_; }
  TAMIS_HOST_DEVICE std::int64_t segments_ended() const { return least_; }

  TAMIS_HOST_DEVICE bool has_ended(int probe) const {
    const std::int64_t segment = least_ + (probe + 1) * stride() - 1;
    return segment < most_ && path_.last_step(segment) < step_;
  }

  /// Ends a round, given how many of its probes had ended. Harmless once done.
  TAMIS_HOST_DEVICE void narrow(int ended) {
    const std::int64_t gap = stride();
    least_ += ended * gap;
    if (least_ + gap - 1 < most_) most_ = least_ + gap - 1;
  }

 private:
  TAMIS_HOST_DEVICE std::int64_t stride() const { return (most_ - least_) / probes + 1; }

  MergePath<I> path_;
  std::int64_t step_;
  std::int64_t least_;
  std::int64_t most_;
};

/// `count` shares of `steps` each, the last perhaps shorter.
struct Shares {
  int count = 0;
  std::int64_t steps = 0;
};

/// A warp takes 64 bytes a lane at a time, which is enough in flight to keep the memory busy.
template <class V>
inline constexpr int lane_values = 64 / sizeof(V);
template <class V>
inline constexpr int chunk_values = lane_values<V> * warp_size;

/// At most a share for each warp of `most_blocks`, and no more than have a chunk's worth to do.
template <class V>
Shares share_out(std::int64_t path_length, int most_blocks) {
  const std::int64_t even = ceil_div(path_length, most_blocks * block_warps);
  const std::int64_t steps = even > chunk_values<V> ? even : chunk_values<V>;
  return {static_cast<int>(ceil_div(path_length, steps)), steps};
}

/// The sums that a share can't finish alone.
template <class V>
struct ShareEnds {
  std::int64_t head_segment;  ///< the first segment to end in the share, or -1
  V head;                     ///< the share's part of that segment
  V tail;                     ///< its part of the segment that is open at its end
};

}  // namespace tamis::detail
