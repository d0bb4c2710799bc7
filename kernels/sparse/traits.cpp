#include "kernels/sparse/traits.hpp"

#include <cstring>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/sparse/diagonal.hpp"
#include "kernels/sparse/entries.hpp"
#include "src/runtime/hash.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {
namespace {

/// Takes 24 bits of the value, so that a matrix which is Hermitian up to rounding counts as such.
TAMIS_HOST_DEVICE u64 hash_in(u64 seed, double value) {
  u64 bits = 0;
  if (value != 0) std::memcpy(&bits, &value, sizeof bits);
  return hash(seed + ((bits + (1U << 28)) >> 29));
}
template <class Real>
TAMIS_HOST_DEVICE u64 hash_in(u64 seed, Complex<Real> value) {
  return hash_in(hash_in(seed, value.re), value.im);
}

template <class V>
TAMIS_HOST_DEVICE u64 asymmetry_of(u64 row, u64 column, V value) {
  if (value == V{}) return 0;
  if (row == column) return hash_in(row, value) - hash_in(row, conjugate(value));
  if (row < column) return hash_in(hash(hash(row) + column), value);
  return 0 - hash_in(hash(hash(column) + row), conjugate(value));
}

/// How many balanced rows this one stands for. Only a sample of the short rows is looked at.
template <class U, class V>
TAMIS_HOST_DEVICE u64 balance_of(CsrPattern<U> pattern, const V* values, U row, U first_row,
                                 V diagonal) {
  constexpr u64 spacing = 16;
  if (hash(first_row + row) % spacing != 0 || diagonal == V{} ||
      pattern.length(row) > MatrixTraits::longest_in_a_mesh)
    return 0;
  Wide<V> sum{};
  for (U entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry)
    sum += widen(values[entry]);
  return magnitude(sum) <= 0.01 * magnitude(widen(diagonal)) ? spacing : 0;
}

/// How many tree-like rows this one stands for, among a sample. In a mesh, a row's first neighbour
/// and some other are joined, or have a second neighbour in common.
template <class U>
TAMIS_HOST_DEVICE u64 tree_likeness_of(CsrPattern<U> pattern, U row, U first_row) {
  constexpr u64 spacing = 256;
  constexpr U fewest = 6;
  const U own = first_row + row;
  if (hash(own) % spacing != 0 || pattern.length(row) < fewest) return 0;
  // Looks at a few of a node's columns, if its row is here.
  const auto any_column = [&](U node, auto holds) {
    constexpr U most = 16;
    if (node - first_row >= pattern.rows) return false;
    const U* columns = pattern.columns + pattern.offsets[node - first_row];
    for (U k = 0; k < Least{}(pattern.length(node - first_row), most); ++k) {
      if (columns[k] != own && holds(columns[k])) return true;
    }
    return false;
  };
  const U* neighbours = pattern.columns + pattern.offsets[row];
  const U first = neighbours[neighbours[0] == own ? 1 : 0];
  const bool closes_cycle = any_column(own, [&](U other) {
    return other != first && any_column(other, [&](U common) {
             return any_column(first, [&](U column) { return column == common; });
           });
  });
  return closes_cycle ? 0 : spacing;
}

}  // namespace

template <class U, class V, class Where>
MatrixTraits traits_of(CsrPattern<U> pattern, const V* values, U first_row, Where where) {
  const EntryWalk<U, is_gpu<Where> ? warp_size : 1> walk{pattern, is_gpu<Where> ? 8U : 256U};
  const u64 asymmetry =
      transform_reduce(walk.threads(), where, u64{0}, Sum{}, [=] TAMIS_LAMBDA(U thread) {
        u64 sum = 0;
        walk(thread, [&](U entry, U row) {
          sum += asymmetry_of(first_row + row, pattern.columns[entry], values[entry]);
        });
        return sum;
      });

  auto entries = find_diagonal(pattern, first_row, where);
  Array<V, Where> sums(entries.size(), where);
  V* diagonal = sums.data();
  entries.template apply<V>({values}, diagonal, where);
  MatrixTraits traits = transform_reduce(
      sums.size(), where, MatrixTraits{0, 0, MatrixTraits::no_row}, Sum{},
      [=] TAMIS_LAMBDA(std::size_t row) {
        return MatrixTraits{0,
                            real_part(diagonal[row]) > 0 ? 0U : 1U,
                            diagonal[row] == V{} ? first_row + row : u64{MatrixTraits::no_row},
                            balance_of<U>(pattern, values, row, first_row, diagonal[row]),
                            pattern.length(row) > MatrixTraits::longest_in_a_mesh ? 1U : 0U,
                            tree_likeness_of<U>(pattern, row, first_row)};
      });
  traits.asymmetry = asymmetry;
  return traits;
}

template <Scalar T, Index I, class Where>
MatrixTraits traits_of(CsrView<T, I, Where> rows, std::int64_t first_row, Where where) {
  return traits_of(pattern_of(rows), device_pointer(rows.values.data()),
                   static_cast<Unsigned<I>>(first_row), where);
}

#define TAMIS_INSTANTIATE(T, I) \
  template MatrixTraits traits_of(CsrView<T, I, Side>, std::int64_t, Side);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
