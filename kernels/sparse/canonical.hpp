// Patterns that own their arrays, and the canonical form of a caller's: every row's columns rise.
#pragma once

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

/// A pattern with its columns sorted and its repeats merged, and the way there for its values.
template <class U, class Where>
class Canonical {
 public:
  /// Allocates and synchronises.
  Canonical(OwnedPattern<U, Where> given, Where where);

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
