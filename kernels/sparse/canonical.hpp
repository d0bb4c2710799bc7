// Patterns that own their arrays, and the canonical form of a caller's: every row's columns rise.
#pragma once

#include <utility>

#include "kernels/backend/loops.hpp"
#include "kernels/sparse/gather_sum.hpp"
#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

template <class U, class Where>
struct OwnedPattern {
  U cols = 0;
  Array<U, Where> offsets{};
  Array<U, Where> columns{};

  CsrPattern<U> view() const {
    return {static_cast<U>(offsets.empty() ? 0 : offsets.size() - 1), cols,
            static_cast<U>(columns.size()), offsets.data(), columns.data()};
  }
  std::size_t bytes() const { return offsets.size_bytes() + columns.size_bytes(); }
};

/// A copy, which has offsets even if there are no entries.
template <class U, class Where>
OwnedPattern<U, Where> own_pattern(CsrPattern<U> pattern, Where where);

/// A row and a column as one key, which sorts by row.
struct PlaceKeys {
  /// Throws ArgumentError if they don't fit.
  PlaceKeys(u64 of_rows, u64 of_cols)
      : rows(of_rows), cols(of_cols), column_bits(bits_below(of_cols)) {
    if (bits() > 64) throw ArgumentError("a row and a column must fit in 64 bits together");
  }

  int bits() const { return bits_below(rows) + column_bits; }
  TAMIS_HOST_DEVICE u64 operator()(u64 row, u64 column) const {
    return row << column_bits | column;
  }

  u64 rows;
  u64 cols;
  int column_bits;
};

/// Gives `merged` an entry for each different key, and returns which keys make each.
template <class U, class Where>
GatherSum<U, Where> merge_places(Array<u64, Where> keys, PlaceKeys places,
                                 OwnedPattern<U, Where>& merged, Where where);

/// A pattern with its columns sorted and its repeats merged, and the way there for its values.
template <class U, class Where>
class Canonical {
 public:
  /// Leaves `pattern` empty if the given one is canonical. Allocates and synchronises.
  Canonical(CsrPattern<U> given, Where where);
  /// The same, but such a one becomes `pattern`.
  Canonical(OwnedPattern<U, Where> given, Where where) : Canonical(given.view(), where) {
    if (pattern.offsets.empty()) pattern = std::move(given);
  }

  /// How many values `values` needs as scratch: none if the given pattern was canonical.
  std::size_t scratch_size() const { return sums_.size(); }

  /// The values of `pattern`: either the given ones, or their sums, which it enqueues.
  template <class V>
  const V* values(const V* given, V* scratch, Where where) {
    if (scratch_size() == 0) return given;
    sums_.template apply<V>({given}, scratch, where);
    return scratch;
  }

  std::size_t bytes() const { return pattern.bytes() + sums_.bytes(); }

  OwnedPattern<U, Where> pattern;

 private:
  GatherSum<U, Where> sums_;
};

}  // namespace tamis::detail
