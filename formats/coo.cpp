// Converters between CSR and coordinate form.
#include <algorithm>

#include "formats/index_lists.hpp"
#include "formats/sort_by_row.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/formats.hpp"

namespace tamis {
namespace {

using detail::cheap_items_per_task;
using detail::host_array;
using detail::host_array_of;
using detail::parallel_for;

template <Index I>
void require_below(const std::vector<I>& indices, std::int64_t bound, const char* name) {
  const std::size_t outside = detail::first_outside<I>(indices, bound);
  if (outside < indices.size()) detail::refuse_index(name, outside, indices[outside], bound);
}

template <Index I>
std::vector<I> row_of_each_entry(std::span<const I> offsets) {
  if (offsets.empty()) return {};
  const std::int64_t rows = std::ssize(offsets) - 1;
  detail::require_indexable("the matrix", rows, "rows", detail::max_index<I>);
  auto indices = host_array<I>(offsets.back());
  parallel_for(rows, cheap_items_per_task, [&](std::int64_t begin, std::int64_t end) {
    for (auto row = begin; row < end; ++row) {
      std::fill(indices.begin() + offsets[row], indices.begin() + offsets[row + 1], row);
    }
  });
  return indices;
}

}  // namespace

template <Scalar T, Index I>
Coo<T, I> to_coo(CsrView<T, I> matrix) {
  validate(matrix);
  Coo<T, I> coo{matrix.rows, matrix.cols, row_of_each_entry(matrix.row_offsets)};
  coo.columns = host_array_of(matrix.columns);
  coo.values = host_array_of(matrix.values);
  return coo;
}

template <Scalar T, Index I>
Csr<T, I> to_csr(const Coo<T, I>& matrix) {
  detail::require_csr_lengths(matrix.rows, matrix.cols, 0, 0, 0);
  detail::require_length("row_indices", matrix.row_indices.size(), std::ssize(matrix.values));
  detail::require_length("columns", matrix.columns.size(), std::ssize(matrix.values));
  require_below(matrix.row_indices, matrix.rows, "row");
  require_below(matrix.columns, matrix.cols, "column");
  const CooView<T, I> coo = matrix.view();
  if (std::ranges::is_sorted(coo.row_indices)) {
    Csr<T, I> csr{coo.rows, coo.cols, detail::offsets_of_sorted(matrix.row_indices, coo.rows)};
    csr.columns = host_array_of(coo.columns);
    csr.values = host_array_of(coo.values);
    return csr;
  }
  return detail::sort_by_row<T, I>(coo.rows, coo.cols, std::ssize(coo.values),
                                   [=](detail::RowRange, auto emit) {
                                     for (std::size_t k = 0; k < coo.values.size(); ++k)
                                       emit(coo.row_indices[k], coo.columns[k], coo.values[k]);
                                   });
}

#define TAMIS_INSTANTIATE(T, I)             \
  template Coo<T, I> to_coo(CsrView<T, I>); \
  template Csr<T, I> to_csr(const Coo<T, I>&);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
