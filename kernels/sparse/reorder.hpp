// Patterns whose entries are another's in a new order.
#pragma once

#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// `names` is null if nothing moves.
template <class U>
TAMIS_HOST_DEVICE U new_name(const U* names, U index) {
  return names != nullptr ? names[index] : index;
}

template <class U, class Where>
struct Reordered {
  static constexpr U no_source = ~U{0};

  CsrPattern<U> pattern;
  Array<U, Where> offsets{};
  Array<U, Where> columns{};
  Array<U, Where> origins{};  ///< each entry's place before; empty if nothing moved

  /// Turns entries of `pattern`, counted from `first_entry`, into entries of the original.
  void trace_back(Array<U, Where>& sources, U first_entry, Where where) const;

  /// The values in the new order.
  template <class V>
  void gather(SourceValues<V> values, V* reordered, Where where) const;

  template <Scalar T, class I = std::make_signed_t<U>>
  CsrView<T, I, Where> view_with(const T* values) const {
    return {static_cast<std::int64_t>(pattern.rows),
            static_cast<std::int64_t>(pattern.cols),
            {reinterpret_cast<const I*>(offsets.data()), offsets.size()},
            {reinterpret_cast<const I*>(columns.data()), columns.size()},
            {values, columns.size()}};
  }
};

template <class U, class Where>
Reordered<U, Where> transposed(CsrPattern<U> pattern, Where where);

}  // namespace tamis::detail
