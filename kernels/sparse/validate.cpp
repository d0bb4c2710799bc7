// Checking CSR arrays, and telling whether two matrices have the same pattern.
#include <algorithm>
#include <functional>

#include "kernels/backend/loops.hpp"
#include "kernels/sparse/pattern.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/hash.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis {
namespace detail {

template <Index I, class Where>
void validate_pattern(std::int64_t rows, std::int64_t cols, std::int64_t entries, const I* offsets,
                      const I* columns, Where where) {
  const auto is_misplaced = [=] TAMIS_LAMBDA(std::int64_t i) {
    return i == 0 ? offsets[0] != 0 || offsets[rows] != entries : offsets[i - 1] > offsets[i];
  };
  // As an unsigned number, a negative column is past any that I can hold.
  const auto limit = static_cast<Unsigned<I>>(std::min<u64>(cols, u64{max_index<I>} + 1));
  const auto is_outside = [=] TAMIS_LAMBDA(std::int64_t i) {
    return static_cast<Unsigned<I>>(columns[i]) >= limit;
  };
  // One column at a time would leave too few loads in flight to fill a GPU's bandwidth.
  const std::int64_t half = ceil_div(entries, 2);
  const auto has_outside = [=] TAMIS_LAMBDA(std::int64_t i) {
    return u32{is_outside(i)} | u32{is_outside(entries - half + i)};
  };
  if (reduce_two(rows + 1, is_misplaced, half, has_outside, where, 0U, std::bit_or{}) == 0) return;

  const std::int64_t wrong = find_first(rows + 1, where, is_misplaced);
  if (wrong == 0)
    require_offset_ends(read_back(offsets, where), read_back(offsets + rows, where), entries);
  if (wrong <= rows) refuse_falling_offsets(wrong - 1);
  const std::int64_t outside = find_first(entries, where, is_outside);
  refuse_index("column", outside, read_back(columns + outside, where), cols);
}

template <Index I, class Where>
u64 hash_indices(const I* indices, u64 count, Where where) {
  return transform_reduce(count, where, u64{0}, Sum{},
                          [=] TAMIS_LAMBDA(u64 i) { return hash(hash(i) + indices[i]); });
}

template <Scalar T, Index I, class Where>
u64 hash_pattern(CsrView<T, I, Where> matrix, Where where) {
  return (hash(hash_indices(matrix.row_offsets.data(), matrix.row_offsets.size(), where)) +
          hash_indices(matrix.columns.data(), matrix.columns.size(), where)) |
         1;
}

}  // namespace detail

template <Scalar T, Index I, class Where>
void validate(CsrView<T, I, Where> matrix, Where where) {
  detail::require_csr_lengths(matrix.rows, matrix.cols, matrix.row_offsets.size(),
                              matrix.columns.size(), matrix.values.size());
  if (matrix.row_offsets.empty()) return;
  detail::validate_pattern(matrix.rows, matrix.cols, matrix.nnz(), matrix.row_offsets.data(),
                           matrix.columns.data(), where);
}

#define TAMIS_INSTANTIATE(T, I)                                      \
  template void validate(CsrView<T, I, detail::Side>, detail::Side); \
  template std::uint64_t detail::hash_pattern(CsrView<T, I, detail::Side>, detail::Side);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis
