// What each of the median filter's kernels is given.
#pragma once

#include <cuda_runtime.h>

#include "kernels/backend/rows.hpp"
#include "kernels/modules/median/pixels.hpp"

namespace tamis::detail {

inline constexpr unsigned median_threads = 128;

/// The part of the output that a block makes.
struct TilePlace {
  int left;
  int top;
  int height;
};

template <Pixel T>
struct Filter {
  Rows<const PixelBits<T>> image;
  Rows<PixelBits<T>> out;
  int size;
  Border border;
  int tile_height = 0;  ///< Even
  unsigned tiles_across = 0;

  __device__ TilePlace tile_of_block(int tile_width) const {
    const int top = blockIdx.x / tiles_across * tile_height;
    return {static_cast<int>(blockIdx.x % tiles_across * tile_width), top,
            min(tile_height, static_cast<int>(out.height) - top)};
  }

  // Both take places past the edge.
  __device__ const PixelBits<T>* source_row(int y) const {
    return image.row(inside(y, image.height, border));
  }
  __device__ int source_column(int x) const { return inside(x, image.width, border); }
};

}  // namespace tamis::detail
