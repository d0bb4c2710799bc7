// Reading coded values. `load` and `decode` are apart so that a kernel can batch its loads.
#pragma once

#include <type_traits>

#include "kernels/backend/gpu/warp.cuh"
#include "kernels/spmv/plan/values.hpp"

namespace tamis::detail {

template <class V, class As = V>
struct StoredValues {
  using Value = V;
  using Code = As;
  const As* codes;

  __device__ Code load(const As* code) const { return load_once(code); }
  __device__ V decode(Code code) const { return code; }
};

/// Whether a reader's codes are the values themselves, which makes them worth storing only once.
template <class Values>
inline constexpr bool is_stored = false;
template <class V, class As>
inline constexpr bool is_stored<StoredValues<V, As>> = true;

/// The dictionary is at most 2 KiB, and stays in L1.
template <class V>
struct DictionaryValues {
  using Value = V;
  using Code = u32;
  const u8* codes;
  const V* dictionary;

  __device__ Code load(const u8* code) const { return load_once(code); }
  __device__ V decode(Code code) const { return __ldg(dictionary + code); }
};

template <class V>
struct ConstantValues {
  using Value = V;
  struct Code {};
  /// Stands in for a pointer to codes, of which there are none.
  struct Position {
    template <class I>
    __device__ Position operator+(I /*distance*/) const {
      return {};
    }
  };
  Position codes;
  V constant;

  __device__ Code load(Position /*code*/) const { return {}; }
  __device__ V decode(Code /*code*/) const { return constant; }
};

/// A lane makes its row's value the constant.
template <class V>
struct RowValues : ConstantValues<V> {
  const V* of_row;
};

template <class Values>
inline constexpr bool is_by_row = false;
template <class V>
inline constexpr bool is_by_row<RowValues<V>> = true;

template <class Values>
inline constexpr bool has_codes = !is_by_row<Values>;
template <class V>
inline constexpr bool has_codes<ConstantValues<V>> = false;

/// Reads any coding but that by row, with a branch: for a kernel that reads each value once.
template <class V>
struct AnyValues {
  ValueCoding coding;
  const std::byte* bytes;
  const V* dictionary;
  V constant;

  static AnyValues of(const PackedValues<V>& packed) {
    return {packed.coding, packed.codes.data(), packed.dictionary.data(), packed.constant};
  }
  __device__ V load(u32 position) const {
    if constexpr (std::is_floating_point_v<V>) {
      if (coding == ValueCoding::constant) return constant;
      if (coding == ValueCoding::dictionary) return dictionary[static_cast<u8>(bytes[position])];
      if (coding == ValueCoding::exact_float)
        return reinterpret_cast<const float*>(bytes)[position];
    }
    return reinterpret_cast<const V*>(bytes)[position];
  }
};

/// Calls `use` with the reader of `packed`'s coding.
template <class V, class Use>
auto with_reader(const PackedValues<V>& packed, Use use) {
  const void* codes = packed.codes.data();
  if constexpr (std::is_floating_point_v<V>) {
    if (packed.coding == ValueCoding::constant) return use(ConstantValues<V>{{}, packed.constant});
    if (packed.coding == ValueCoding::by_row)
      return use(RowValues<V>{{}, packed.dictionary.data()});
    if (packed.coding == ValueCoding::dictionary) {
      return use(DictionaryValues<V>{static_cast<const u8*>(codes), packed.dictionary.data()});
    }
    if (packed.coding == ValueCoding::exact_float) {
      return use(StoredValues<V, float>{static_cast<const float*>(codes)});
    }
  }
  return use(StoredValues<V>{static_cast<const V*>(codes)});
}

}  // namespace tamis::detail
