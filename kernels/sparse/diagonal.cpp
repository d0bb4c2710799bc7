// Taking a matrix's diagonal, and multiplying it by diagonal matrices.
#include "kernels/sparse/diagonal.hpp"

#include <algorithm>
#include <utility>

#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/reduce_rows.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/sparse.hpp"

namespace tamis {
namespace detail {

template <class U, class Where>
GatherSum<U, Where> find_diagonal(CsrPattern<U> pattern, U first_row, Where where) {
  const U rows = std::min(pattern.rows, pattern.cols - std::min(first_row, pattern.cols));
  // The rows of a stretch of entries rule out most columns, whose offsets would be random reads.
  constexpr U stretch = 256;
  const auto stretch_rows =
      tabulate<U>(ceil_div(pattern.entries, stretch) + 1, where,
                  [=] TAMIS_LAMBDA(U k) { return k > 0 ? pattern.row_of(k * stretch) : 0; });
  const U* first_of = stretch_rows.data();
  auto sources = select_indices(pattern.entries, where, [=] TAMIS_LAMBDA(U entry) {
    const U row = pattern.columns[entry] - first_row;
    const U* range = first_of + entry / stretch;
    return row - range[0] <= range[1] - range[0] && row < rows && pattern.offsets[row] <= entry &&
           entry < pattern.offsets[row + 1];
  });
  const U* source = sources.data();
  const auto count = static_cast<U>(sources.size());
  auto offsets = tabulate<U>(rows + 1, where, [=] TAMIS_LAMBDA(U row) {
    if (count == 0) return count;
    const auto is_past = [&](U i) { return source[i] >= pattern.offsets[row]; };
    // Where every row so far has one, no search is needed.
    if (row < count && is_past(row) && (row == 0 || !is_past(row - 1))) return row;
    return first_where(U{0}, count, is_past);
  });
  return {std::move(offsets), std::move(sources), where};
}

template GatherSum<u32, Side> find_diagonal(CsrPattern<u32>, u32, Side);
template GatherSum<u64, Side> find_diagonal(CsrPattern<u64>, u64, Side);

/// Enqueues the diagonal in one sweep, unless a row is too long for that to be quick.
template <class V, class Where>
bool sweep_diagonal(CsrPattern<u32> pattern, const V* values, V* diagonal, Where where) {
  constexpr u32 longest = 1 << 14;
  pattern.rows = std::min(pattern.rows, pattern.cols);
  if (pattern.entries == 0 ||
      transform_reduce(pattern.rows, where, 0U, Largest{},
                       [=] TAMIS_LAMBDA(u32 row) { return pattern.length(row); }) > longest)
    return false;
  reduce_rows(
      pattern, Single{}, where,
      [=] TAMIS_LAMBDA(u32 row, u32, u32 entry) -> V {
        return pattern.columns[entry] == row ? values[entry] : V{};
      },
      [=] TAMIS_LAMBDA(u32 row, V sum) { diagonal[row] = sum; });
  return true;
}

template <class V, class Where>
bool sweep_diagonal(CsrPattern<u64> /*pattern*/, const V* /*values*/, V* /*diagonal*/, Where) {
  return false;
}

template <class U, class V, class Where>
void scale_entries(CsrPattern<U> pattern, const V* left, const V* values, const V* right, V* scaled,
                   Where where) {
  for_each_entry(pattern, where, [=] TAMIS_LAMBDA(U entry, U row) {
    const V value = left != nullptr ? left[row] * values[entry] : values[entry];
    scaled[entry] = right != nullptr ? value * right[pattern.columns[entry]] : value;
  });
}

}  // namespace detail

template <Scalar T, Index I, class Where>
BufferOn<T, Where> diagonal(CsrView<T, I, Where> matrix, Where where) {
  using namespace detail;
  validate(matrix, where);
  const auto pattern = pattern_of(matrix);
  const auto* values = device_pointer(matrix.values.data());
  auto sums = new_buffer<T>(std::min(matrix.rows, matrix.cols), where);
  if (!sweep_diagonal(pattern, values, device_pointer(sums.data()), where)) {
    find_diagonal(pattern, Unsigned<I>{0}, where)
        .template apply<DeviceScalar<T>>({values}, device_pointer(sums.data()), where);
  }
  synchronize(where);
  return sums;
}

template <Scalar T, Index I, class Where>
Csr<T, I, Where> scale(CsrView<T, I, Where> matrix, SpanOn<const T, Where> left,
                       SpanOn<const T, Where> right, Where where) {
  using namespace detail;
  validate(matrix, where);
  if (!left.empty()) require_length("left", left.size(), matrix.rows);
  if (!right.empty()) require_length("right", right.size(), matrix.cols);
  Csr<T, I, Where> scaled{matrix.rows, matrix.cols, copy_of(matrix.row_offsets, where)};
  scaled.columns = copy_of(matrix.columns, where);
  scaled.values = new_buffer<T>(matrix.nnz(), where);
  const auto factors = [](auto span) {
    return span.empty() ? nullptr : device_pointer(span.data());
  };
  scale_entries(pattern_of(matrix), factors(left), device_pointer(matrix.values.data()),
                factors(right), device_pointer(scaled.values.data()), where);
  synchronize(where);
  return scaled;
}

using detail::Side;
#define TAMIS_INSTANTIATE(T, I)                                              \
  template BufferOn<T, Side> diagonal(CsrView<T, I, Side>, Side);            \
  template Csr<T, I, Side> scale(CsrView<T, I, Side>, SpanOn<const T, Side>, \
                                 SpanOn<const T, Side>, Side);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis
