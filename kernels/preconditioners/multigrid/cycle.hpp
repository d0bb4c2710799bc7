// One V-cycle.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/backend/pass_runner.hpp"
#include "kernels/preconditioners/multigrid/hierarchy.hpp"

namespace tamis::detail::amg {

template <class W, class Where>
struct Hierarchy {
  explicit Hierarchy(Where where) : runner(where), range(1, where) {}

  std::vector<Level<W, Where>> levels;
  Array<W, Where> scale;              ///< the finest level's
  Array<W, Where> inverse;            ///< the coarsest level's
  Array<u32, Where> inverse_offsets;  ///< where its rows start
  passes::Runner<Where> runner;
  /// The power of two that brought this cycle's input within float's range.
  Array<double, Where> range;

  std::size_t bytes() const {
    std::size_t total = scale.size_bytes() + inverse.size_bytes() + inverse_offsets.size_bytes();
    for (const Level<W, Where>& level : levels) total += level.bytes();
    return total;
  }
};

/// Enqueues z = M r, unless `stop` points to anything but 0 by then.
template <class V, class Where>
void run_cycle(Hierarchy<Wide<V>, Where>& hierarchy, const V* r, V* z, const std::int64_t* stop,
               Where on);

}  // namespace tamis::detail::amg
