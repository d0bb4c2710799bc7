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
  const U in_all = transform_reduce(
      std::size_t{pattern.entries} - 1, where, U{0}, Sum{},
      [=] TAMIS_LAMBDA(std::size_t i) -> U { return columns[i] >= columns[i + 1] ? 1 : 0; });
  return in_all == transform_reduce(pattern.rows, where, U{0}, Sum{}, [=] TAMIS_LAMBDA(U row) -> U {
           const U at = pattern.offsets[row];
           return at > 0 && pattern.length(row) > 0 && columns[at - 1] >= columns[at] ? 1 : 0;
         });
}

template <class U, class Where>
GatherSum<U, Where> make_canonical(OwnedPattern<U, Where>& own, Where where) {
  const CsrPattern<U> given = own.view();
  if (columns_rise(given, where)) return {};
  const int column_bits = bits_below(given.cols);
  const int bits = bits_below(given.rows) + column_bits;
  if (bits > 64) throw ArgumentError("a row and a column must fit in 64 bits together");
  Array<u64, Where> keys(given.entries, where);
  u64* place = keys.data();
  for_each_entry(given, where, [=] TAMIS_LAMBDA(U entry, U row) {
    place[entry] = u64{row} << column_bits | given.columns[entry];
  });
  auto merged = sum_by_key<U>(std::move(keys), bits, nullptr, where);
  const u64* key = merged.keys.data();
  const auto entries = static_cast<U>(merged.keys.size());
  find_offsets(own.offsets.data(), given.rows, key, entries, column_bits, where);
  own.columns = tabulate<U>(entries, where, [=] TAMIS_LAMBDA(U i) {
    return static_cast<U>(key[i] % (u64{1} << column_bits));
  });
  return std::move(merged.sums);
}

template <class U, class Where>
Canonical<U, Where>::Canonical(OwnedPattern<U, Where> given, Where where)
    : pattern(std::move(given)), sums_(make_canonical(pattern, where)) {}

template OwnedPattern<u32, Side> own_pattern(CsrPattern<u32>, Side);
template OwnedPattern<u64, Side> own_pattern(CsrPattern<u64>, Side);
template class Canonical<u32, Side>;
template class Canonical<u64, Side>;

}  // namespace tamis::detail
