// What both sides' products do with a row of the result.
#pragma once

#include <cstdint>
#include <limits>

#include "kernels/backend/loops.hpp"
#include "kernels/sparse/canonical.hpp"
#include "src/runtime/hash.hpp"

namespace tamis::detail {

/// Which blocks of the result get their values. The rest are undefined.
enum class Wanted : u8 { all, from_diagonal };

TAMIS_HOST_DEVICE inline u32 first_wanted(CsrPattern<u32> c, u32 node, Wanted wanted) {
  if (wanted == Wanted::all) return c.offsets[node];
  return first_where(c.offsets[node], c.offsets[node + 1],
                     [&](u32 entry) { return c.columns[entry] >= node; });
}

/// Where `column` is among the `length` rising ones, if they include it.
template <class U>
TAMIS_HOST_DEVICE u32 place_among(const U* columns, u32 length, u32 column) {
  u32 place = 0;
  for (u32 half = length / 2; half > 0; length -= half, half = length / 2) {
    place += half * (columns[place + half] <= column);
  }
  return place;
}

/// Turns the rows' lengths, which are in `c.offsets`, into offsets, and makes room for the columns.
template <class U, class Where>
void allocate_columns(OwnedPattern<U, Where>& c, Where where) {
  constexpr std::int64_t most = std::numeric_limits<std::make_signed_t<U>>::max();
  const U* length = c.offsets.data();
  const U rows = c.view().rows;
  if (1.0 * rows * c.cols > static_cast<double>(most)) {
    const auto entries = transform_reduce(rows, where, std::int64_t{0}, Sum{},
                                          [=] TAMIS_LAMBDA(U row) { return length[row]; });
    require_indexable("the product", entries, "entries", most);
  }
  c.columns = {counts_to_offsets(c.offsets, where), where};
}

}  // namespace tamis::detail
