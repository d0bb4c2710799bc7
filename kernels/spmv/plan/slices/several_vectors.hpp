// Products with several vectors in one pass over the matrix.
#pragma once

#include <algorithm>

#include "kernels/spmv/plan/region.hpp"
#include "tamis/plan_options.hpp"

namespace tamis::detail {

/// Element i of vector v is `data[i * element_stride + v * vector_stride]`.
template <class V>
struct Vectors {
  V* data;
  u32 length;
  u32 count;
  u64 element_stride;
  u64 vector_stride;

  TAMIS_HOST_DEVICE V* vector(u32 v) const { return data + v * vector_stride; }
  Vectors part(u32 first, u32 vectors) const {
    return {length > 0 ? vector(first) : data, length, vectors, element_stride, vector_stride};
  }
};

template <class V>
struct SeveralVectors {
  /// In one pass: as many as fill a cache line.
  static constexpr u32 most = 128 / sizeof(V);

  /// In one pass over short slices, where a whole warp takes each entry.
  static constexpr u32 most_for_short_slices =
      std::min<u32>(2, packet_bytes / sizeof(V)) * warp_size;

  static bool has_plain_values(const Region<V>& region) {
    return region.values.coding == ValueCoding::plain && region.diagonal == nullptr;
  }
  static bool has_short_slices(const Region<V>& region) {
    const auto* slices = std::get_if<SliceLayout>(&region.layout);
    return slices != nullptr && has_plain_values(region) &&
           slices->lane_entries <= short_lane_entries;
  }
  /// Coded values have only the kernels for many vectors.
  static bool takes(const Region<V>& region, u32 vectors) {
    return std::holds_alternative<SliceLayout>(region.layout) &&
           vectors >= (has_plain_values(region) ? 2 : PlanOptions::max_vectors);
  }

  /// How many of these row-major vectors the next pass should take.
  static u32 next_pass(Vectors<const V> x, bool has_short_slices = false);

  /// Loads the kernels, so that no product has to.
  static void prepare();

  /// Enqueues a row-major copy of `x` into `memory`, and returns it.
  static Vectors<const V> interleave(Vectors<const V> x, V* memory, Stream stream);

  /// Enqueues y = beta y.
  static void scale(V beta, Vectors<V> y, Stream stream);

  /// Enqueues the region's rows of one pass. x is row-major, and `scratch` has a sum for each piece
  /// and vector.
  static void multiply(const Region<V>& region, const V* column_factors, V alpha,
                       Vectors<const V> x, V beta, Vectors<V> y, Scratch<V> scratch, Stream stream);
};

}  // namespace tamis::detail
