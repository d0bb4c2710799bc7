#include "kernels/sparse/canonical.hpp"

#include <utility>

#include "kernels/sparse/entries.hpp"

namespace tamis::detail {

template <class U, class Where>
OwnedPattern<U, Where> own_pattern(CsrPattern<U> pattern, Where where) {
  OwnedPattern<U, Where> own{pattern.cols};
  own.offsets = {pattern.rows + std::size_t{1}, where};
  own.columns = {pattern.entries, where};
  if (pattern.entries == 0) {
    clear(own.offsets.data(), own.offsets.size(), where);
  } else {
    copy_elements(pattern.offsets, own.offsets.size(), own.offsets.data(), where);
    copy_elements(pattern.columns, own.columns.size(), own.columns.data(), where);
  }
  return own;
}

/// Columns fail to rise as often inside rows as they do in all, less where a row starts.
template <class U, class Where>
bool columns_rise(CsrPattern<U> pattern, Where where) {
  if (pattern.entries == 0) return true;
  const U* columns = pattern.columns;
  const auto inner = std::size_t{pattern.entries} - 1;
  const auto falls = [=] TAMIS_LAMBDA(std::size_t i) -> U {
    return columns[i] >= columns[i + 1] ? 1 : 0;
  };
  const auto starts_lower = [=] TAMIS_LAMBDA(std::size_t row) -> U {
    const U at = pattern.offsets[row];
    return at > 0 && pattern.length(row) > 0 && columns[at - 1] >= columns[at] ? -1 : 0;
  };
  return reduce_two(inner, falls, pattern.rows, starts_lower, where, U{0}, Sum{}) == 0;
}

template <class U, class Where>
GatherSum<U, Where> merge_places(Array<u64, Where> keys, PlaceKeys places,
                                 OwnedPattern<U, Where>& merged, Where where) {
  auto summed = sum_by_key<U>(std::move(keys), places.bits(), nullptr, where);
  const u64* key = summed.keys.data();
  const auto entries = static_cast<U>(summed.keys.size());
  merged = {static_cast<U>(places.cols), {places.rows + 1, where}};
  find_offsets(merged.offsets.data(), static_cast<U>(places.rows), key, entries, places.column_bits,
               where);
  merged.columns = tabulate<U>(entries, where, [=] TAMIS_LAMBDA(U i) {
    return static_cast<U>(key[i] % (u64{1} << places.column_bits));
  });
  return std::move(summed.sums);
}

template <class U, class Where>
Array<u64, Where> keys_of_entries(CsrPattern<U> pattern, PlaceKeys places, Where where) {
  Array<u64, Where> keys(pattern.entries, where);
  u64* key = keys.data();
  for_each_entry(pattern, where, [=] TAMIS_LAMBDA(U entry, U row) {
    key[entry] = places(row, pattern.columns[entry]);
  });
  return keys;
}

template <class U, class Where>
Canonical<U, Where>::Canonical(CsrPattern<U> given, Where where) {
  if (columns_rise(given, where)) return;
  const PlaceKeys places(given.rows, given.cols);
  sums_ = merge_places(keys_of_entries(given, places, where), places, pattern, where);
}

template GatherSum<u32, Side> merge_places(Array<u64, Side>, PlaceKeys, OwnedPattern<u32, Side>&,
                                           Side);
template GatherSum<u64, Side> merge_places(Array<u64, Side>, PlaceKeys, OwnedPattern<u64, Side>&,
                                           Side);
template OwnedPattern<u32, Side> own_pattern(CsrPattern<u32>, Side);
template OwnedPattern<u64, Side> own_pattern(CsrPattern<u64>, Side);
template class Canonical<u32, Side>;
template class Canonical<u64, Side>;

}  // namespace tamis::detail
