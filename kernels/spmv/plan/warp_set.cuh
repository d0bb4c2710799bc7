// A small set that a warp keeps in its registers.
#pragma once

#include "kernels/backend/gpu/lanes.cuh"

namespace tamis::detail {

/// Up to 32 different keys, one to a lane, in the order they were first met.
struct WarpSet {
  u32 key = 0;
  int size = 0;  ///< 33 once it has overflowed
  int hint = 0;  ///< the keeper of the last key that hashed to this lane, which saves a search

  __device__ bool overflowed() const { return size > warp_size; }

  /// Adds the keys that `active` lanes offer, and tells each of them which lane keeps its key.
  __device__ int add(bool active, u32 offered) {
    int my_keeper = from_lane(hint, bucket(offered));
    const bool is_known = from_lane(key, my_keeper) == offered && my_keeper < size;
    for (u32 pending = lanes_where(active && !is_known); pending != 0 && !overflowed();) {
      const u32 next = from_lane(offered, lowest_lane(pending));
      int keeper = lowest_lane(lanes_where(lane_id() < size && key == next));
      if (keeper < 0) keeper = size++;
      if (lane_id() == keeper) key = next;
      if (lane_id() == bucket(next)) hint = keeper % warp_size;
      if (offered == next) my_keeper = keeper;
      pending &= ~lanes_where(offered == next);
    }
    return my_keeper % warp_size;
  }

  __device__ static int bucket(u32 of_key) { return static_cast<int>(slot_for(of_key, 5)); }
};

}  // namespace tamis::detail
