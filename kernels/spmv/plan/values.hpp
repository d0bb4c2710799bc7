// How values are coded. Every coding gives back each value's exact bits.
#pragma once

#include <cstddef>
#include <optional>

#include "kernels/spmv/plan/pattern.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {

enum class ValueCoding {
  plain,
  exact_float,  ///< doubles that a float holds exactly
  dictionary,   ///< a byte each, for up to 256 different values
  constant,     ///< nothing stored
  by_row,       ///< one for each row, which only slices can read
};

template <class V>
struct PackedValues {
  ValueCoding coding = ValueCoding::plain;
  V constant{};
  DeviceBuffer<V> dictionary;  ///< sorted by bit pattern, or by row
  DeviceBuffer<std::byte> codes;

  u32 code_bytes() const {
    switch (coding) {
      case ValueCoding::exact_float:
        return sizeof(float);
      case ValueCoding::dictionary:
        return 1;
      case ValueCoding::constant:
      case ValueCoding::by_row:
        return 0;
      default:
        return sizeof(V);
    }
  }
  std::size_t bytes() const { return dictionary.size_bytes() + codes.size_bytes(); }
};

/// Finds the smallest coding for `values`; stores no codes yet.
template <class V>
PackedValues<V> choose_coding(DeviceSpan<const V> values, Gpu gpu);

/// The coding by row, if each row's entries have the same bits.
template <class V>
std::optional<PackedValues<V>> find_row_values(Pattern pattern, const V* values, Gpu gpu);

/// Stores the code of `values[sources[i]]` at i, and a spare one at the end. A source of `none` is
/// padding.
template <class V>
PackedValues<V> pack_values(const PackedValues<V>& coding, SourceValues<V> values,
                            DeviceSpan<const u32> sources, Gpu gpu);

/// Enqueues the same into codes that are there already; the coding must suit the values.
template <class V>
void store_values(PackedValues<V>& packed, SourceValues<V> values, DeviceSpan<const u32> sources,
                  Stream stream);

/// Enqueues the reverse, for plain values.
template <class V>
void recover_values(const PackedValues<V>& packed, DeviceSpan<const u32> sources, bool conjugated,
                    V* values, Gpu gpu);

}  // namespace tamis::detail
