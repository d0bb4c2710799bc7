// A region: a run of rows with one layout and one value coding. A plan is a list of regions.
#pragma once

#include <cstddef>
#include <variant>

#include "kernels/backend/scalar.hpp"
#include "kernels/spmv/plan/abreast.hpp"
#include "kernels/spmv/plan/bands/layout.hpp"
#include "kernels/spmv/plan/panels/layout.hpp"
#include "kernels/spmv/plan/slices/layout.hpp"
#include "kernels/spmv/plan/staged_slices/layout.hpp"
#include "kernels/spmv/plan/strided.hpp"
#include "kernels/spmv/plan/strips.hpp"
#include "kernels/spmv/plan/tiles/layout.hpp"
#include "kernels/spmv/plan/values.hpp"

namespace tamis::detail {

using AnyLayout = std::variant<BandLayout, TileLayout, SliceLayout, StagedSliceLayout, PanelLayout>;

/// The part of a region that doesn't depend on the value type.
struct Arrangement {
  u32 first_row = 0;
  u32 rows = 0;
  u32 cols = 0;
  u32 entries = 0;
  Strips strips;
  AnyLayout layout;
  std::size_t shared_bytes_limit = 0;  ///< for a block of any kernel that reads it

  std::size_t strip_sums() const { return strips.count > 1 ? std::size_t{strips.count} * rows : 0; }
  std::size_t pieces() const {
    return std::visit([](const auto& any) { return any.pieces.size(); }, layout);
  }
  /// How many warps store rows of y.
  u32 writing_warps() const {
    if (strips.count > 1) return ceil_div(rows, warp_size / strips.lanes_a_row());
    return std::visit([](const auto& any) { return any.warps(); }, layout);
  }
  std::size_t dot_parts() const { return pieces() + writing_warps(); }
};

template <class V>
struct Region : Arrangement {
  PackedValues<V> values;
  DeviceBuffer<u32> sources{};  ///< the entry at each value position, kept if values may change
  const V* diagonal = nullptr;  ///< from its first row, if the layout leaves the diagonal out
  bool starts_early = false;

  /// Other layouts meet in scratch, which has room for one vector.
  bool takes_vectors_abreast() const {
    return diagonal == nullptr && (std::holds_alternative<BandLayout>(layout) ||
                                   std::holds_alternative<TileLayout>(layout));
  }

  std::size_t bytes() const {
    return values.bytes() + sources.size_bytes() +
           std::visit([](const auto& any) { return any.bytes(); }, layout);
  }
};

template <class V>
struct Product {
  Strided<V> x{};
  Output<V> output{};
  const V* dot_weights = nullptr;
  u32 y_stride = 1;
  Abreast abreast{};  ///< of which x and y are the first
};

/// Regions run one after another, so they share all of this but `dot_parts`. A part that no warp
/// writes stays zero.
template <class V>
struct Scratch {
  V* strip_sums;
  V* piece_sums;
  u32* arrivals;
  V* dot_parts;
};

/// Loads the region's kernels, so that `multiply` never has to.
template <class V>
void prepare(Region<V>& region);

/// Enqueues the region's rows of the product.
template <class V>
void multiply(const Region<V>& region, Product<V> product, Scratch<V> scratch, Stream stream);

/// A fused dot's parts are summed as the pieces of one split row, this many to a piece.
inline constexpr std::size_t dot_parts_a_piece = 8192;

/// Loads the kernel that sums them, and returns whether it can start early.
template <class V>
bool prepare_dot();

/// Enqueues `*dot` = the sum of the first `parts` of `scratch.dot_parts`.
template <class V>
void finish_dot(Scratch<V> scratch, std::size_t parts, V* dot, bool early, Stream stream);

}  // namespace tamis::detail
