// Taking a matrix's diagonal, and multiplying it by diagonal matrices.
#include "kernels/sparse/diagonal.hpp"

#include <algorithm>
#include <utility>

#include "kernels/backend/atomic.hpp"
#include "kernels/backend/teams.hpp"
#include "kernels/sparse/entries.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/mailbox.hpp"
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

/// What some of a row's columns hold.
template <class U>
struct DiagonalSearch {
  U outside = 0;  ///< how many are not the matrix's
  U found = 0;    ///< how many are on the diagonal
  U places = 0;   ///< the sum of those entries' indices

  TAMIS_HOST_DEVICE DiagonalSearch operator+(DiagonalSearch other) const {
    return {outside + other.outside, found + other.found, places + other.places};
  }
};

/// Checks the arrays and takes their diagonal in one sweep. Returns false if they are malformed,
/// repeat a diagonal entry, or have a row that is too long for one team.
template <class U, class V, class Where>
bool sweep_diagonal(CsrPattern<U> unchecked, const V* values, V* diagonal, Where where) {
  constexpr U longest = is_gpu<Where> ? 1 << 11 : 1 << 20;
  Mailbox<u32, Where> mailbox;
  u32* succeeds = mailbox.get();
  *succeeds = 1;
  const auto sweep_row = [=] TAMIS_LAMBDA(U row, Team<Where> team) {
    const U begin = unchecked.offsets[row];
    const U end = unchecked.offsets[row + 1];
    if (begin > end || end > unchecked.entries || end - begin > longest ||
        (row == 0 && begin > 0) || (row + 1 == unchecked.rows && end < unchecked.entries))
      return relaxed_store(succeeds, 0);
    // With no branch, so that the loads needn't wait for each other.
    DiagonalSearch<U> search;
    for (U entry = begin + team.rank; entry < end; entry += team.size) {
      const U column = unchecked.columns[entry];
      search = search + DiagonalSearch<U>{column >= unchecked.cols, column == row,
                                          column == row ? entry : 0};
    }
    search = team.sum(search);
    if (search.outside != 0 || search.found > 1) return relaxed_store(succeeds, 0);
    if (team.rank == 0 && row < unchecked.cols)
      diagonal[row] = search.found == 1 ? values[search.places] : V{};
  };
  for_each_in_teams(
      unchecked.rows, unchecked.entries / unchecked.rows, where,
      [=] TAMIS_LAMBDA(U row) { return unchecked.length(row); }, sweep_row);
  synchronize(where);
  return *succeeds != 0;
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
  require_csr_lengths(matrix.rows, matrix.cols, matrix.row_offsets.size(), matrix.columns.size(),
                      matrix.values.size());
  require_indexable("the matrix", matrix.nnz(), "entries", max_index<I>);
  const auto pattern = pattern_of(matrix);
  const auto* values = device_pointer(matrix.values.data());
  auto sums = new_buffer<T>(std::min(matrix.rows, matrix.cols), where);
  if (pattern.rows > 0 && pattern.entries > 0 &&
      sweep_diagonal(pattern, values, device_pointer(sums.data()), where))
    return sums;
  validate(matrix, where);
  find_diagonal(pattern, Unsigned<I>{0}, where)
      .template apply<DeviceScalar<T>>({values}, device_pointer(sums.data()), where);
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
