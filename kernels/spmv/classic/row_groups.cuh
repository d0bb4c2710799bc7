// Rows that are each shared by a few neighbouring lanes.
#pragma once

#include <cstdint>

#include "kernels/backend/gpu/grid.cuh"
#include "kernels/backend/gpu/warp.cuh"

namespace tamis::detail::classic {

class RowGroups {
 public:
  /// The most lanes, in a power of two, that a row of the mean length gives a load each.
  RowGroups(std::int64_t rows, std::int64_t loads) : rows_(rows) {
    while (lanes() < warp_size && std::int64_t{2} * lanes() * rows <= loads) ++log2_lanes_;
  }

  TAMIS_HOST_DEVICE int lanes() const { return 1 << log2_lanes_; }
  std::int64_t threads() const { return rows_ * lanes(); }

  __device__ std::int64_t row() const { return global_thread() >> log2_lanes_; }
  __device__ bool has_row() const { return row() < rows_; }
  __device__ int lane() const { return static_cast<int>(threadIdx.x) & (lanes() - 1); }

  /// Adds up each group's parts and stores its row. Every lane of the warp must call it.
  template <class V>
  __device__ void store(V part, Output<V> output) const {
    for (int distance = lanes() / 2; distance > 0; distance /= 2) {
      part += from_lane_above(part, distance);
    }
    if (has_row() && lane() == 0) output.store(row(), part);
  }

 private:
  std::int64_t rows_;
  int log2_lanes_ = 0;
};

}  // namespace tamis::detail::classic
