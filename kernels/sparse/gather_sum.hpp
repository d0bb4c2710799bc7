// A map from values to sums of them, which is found once and applied to new values again and again.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// Sum s is of `values[sources[i]]`, for i from `offsets[s]` up to `offsets[s + 1]`. A long sum is
/// taken as a tree of short ones, whose shape is the same on both sides.
template <class U, class Where>
class GatherSum {
 public:
  GatherSum() = default;
  /// Allocates and synchronises.
  GatherSum(Array<U, Where> offsets, Array<U, Where> sources, Where where);

  /// Enqueues the sums. Calls must not run at once.
  template <class V>
  void apply(SourceValues<V> values, V* sums, Where where);

  std::size_t size() const { return levels_.empty() ? 0 : levels_.front().offsets.size() - 1; }
  std::size_t bytes() const {
    std::size_t total = sources.size_bytes();
    for (const Level& level : levels_) {
      total += level.offsets.size_bytes() + level.parents.size_bytes() +
               level.targets.size_bytes() + level.terms.size_bytes();
    }
    return total;
  }

  Array<U, Where> sources{};

  /// After the first, a level has a segment for each long one of the level before, and a term for
  /// each run of that one's terms.
  struct Level {
    Array<U, Where> offsets{};
    Array<U, Where> parents{};  ///< those long segments
    Array<U, Where> targets{};  ///< the sums that they are
    Array<Complex<double>, Where> terms{};
  };

 private:
  std::vector<Level> levels_;
};

/// The different keys, in rising order, and the sum for each.
template <class U, class Where>
struct KeyedSums {
  Array<u64, Where> keys;
  GatherSum<U, Where> sums;
};

/// Key i, which has `bits` bits, is that of value `sources[i]`; or of value i, if that is null.
template <class U, class Where>
KeyedSums<U, Where> sum_by_key(Array<u64, Where> keys, int bits, const U* sources, Where where);

}  // namespace tamis::detail
