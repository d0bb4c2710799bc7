// A block's part of the image in shared memory. Borders, pitch and alignment all end here.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/backend/gpu/byte_packets.cuh"
#include "kernels/backend/gpu/launch.cuh"
#include "kernels/modules/median/filter.cuh"
#include "kernels/modules/median/median.hpp"
#include "kernels/modules/median/strip.cuh"

namespace tamis::detail {

/// A strip for each lane across, and `radius` more pixels on every side.
template <Pixel T>
class Tile : public TilePlace {
 public:
  using Bits = PixelBits<T>;
  static constexpr int width = warp_size * Strip<T>::pixels;
  static constexpr int most_warp_rows = 8;

  static std::size_t shared_bytes(int height, int size) {
    return sizeof(Bits) * pitch * (height + size - 1);
  }

  /// The whole block awaits the previous kernel, loads its tile, and waits for that.
  __device__ Tile(const Filter<T>& filter, int radius)
      : TilePlace(filter.tile_of_block(width)),
        origin_(dynamic_shared<Bits>() + radius * pitch + margin) {
    const int image_width = static_cast<int>(filter.image.width);
    const unsigned rows = height + height % 2 + 2 * radius;
    const auto copy_pixel = [&](const Bits* row, int x, int y) {
      *at(x, y) = row[filter.source_column(left + x)];
    };

    constexpr int row_packets = width / packet_pixels;
    const int x = threadIdx.x % row_packets * packet_pixels;
    const int pixels_on = image_width - (left + x);
    await_previous_kernel();
    for (unsigned r = threadIdx.x / row_packets; r < rows; r += blockDim.x / row_packets) {
      const int y = static_cast<int>(r) - radius;
      const Bits* row = filter.source_row(top + y);
      const auto* from = reinterpret_cast<const std::uint8_t*>(row + left + x);
      if (pixels_on >= packet_pixels && misalignment(from) == 0) {
        __pipeline_memcpy_async(at(x, y), from, packet_bytes);
      } else if (pixels_on >= 2 * packet_pixels && left + x > 0) {
        *reinterpret_cast<uint4*>(at(x, y)) = StraddledPacket(from).join();
      } else {
        const int needed = min(+packet_pixels, pixels_on + radius);
#pragma unroll 1
        for (int i = 0; i < needed; ++i) copy_pixel(row, x + i, y);
      }
    }
    __pipeline_commit();

    // The sides go to the last threads, which have the fewest packets.
    for (unsigned i = blockDim.x - 1 - threadIdx.x; i < rows * 2 * radius; i += blockDim.x) {
      const int y = static_cast<int>(i / (2 * radius)) - radius;
      const int side = static_cast<int>(i % (2 * radius)) - radius;
      const int column = side < 0 ? side : width + side;
      if (left + column < image_width + radius) copy_pixel(filter.source_row(top + y), column, y);
    }
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  /// Counted from the tile's first pixel of output.
  __device__ Bits* at(int x, int y) const { return origin_ + y * pitch + x; }

 private:
  static constexpr int packet_pixels = packet_bytes / sizeof(T);
  static constexpr int margin = 16;  ///< Holds the radius, and keeps packets aligned
  static constexpr int pitch = margin + width + margin;
  static_assert(margin >= largest_network / 2);

  Bits* origin_;
};

}  // namespace tamis::detail
