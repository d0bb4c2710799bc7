// Coordinate form, and the transpose, which is the same sort by the other coordinate.
#include <fmt/format.h>

#include <algorithm>

#include "formats/assemble.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/formats.hpp"

namespace tamis {
namespace {

using detail::cheap_items_per_task;
using detail::host_array;
using detail::parallel_for;

template <Index I>
void require_below(const std::vector<I>& indices, std::int64_t bound, const char* name) {
  const auto outside =
      std::ranges::find_if(indices, [&](I index) { return index < 0 || index >= bound; });
  if (outside != indices.end()) {
    throw ArgumentError(fmt::format("entry {0} has {1} {2}, but the matrix has {3} {1}s",
                                    outside - indices.begin(), name, *outside, bound));
  }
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

template <class T>
std::vector<T> copy_of(std::span<const T> source) {
  auto copy = host_array<T>(source.size());
  parallel_for(std::ssize(source), cheap_items_per_task, [&](std::int64_t begin, std::int64_t end) {
    std::copy(source.begin() + begin, source.begin() + end, copy.begin() + begin);
  });
  return copy;
}

template <Scalar T, Index I>
Csr<T, I> sort_by_row(std::int64_t rows, std::int64_t cols, const I* row_indices, const I* columns,
                      std::span<const T> values) {
  return detail::assemble<T, I>(rows, cols, std::ssize(values), [=](auto emit) {
    for (std::size_t k = 0; k < values.size(); ++k) emit(row_indices[k], columns[k], values[k]);
  });
}

}  // namespace

template <Scalar T, Index I>
Coo<T, I> to_coo(CsrView<T, I> matrix) {
  validate(matrix);
  return {matrix.rows, matrix.cols, row_of_each_entry(matrix.row_offsets), copy_of(matrix.columns),
          copy_of(matrix.values)};
}

template <Scalar T, Index I>
Csr<T, I> to_csr(const Coo<T, I>& matrix) {
  detail::require_csr_lengths(matrix.rows, matrix.cols, 0, 0, 0);
  detail::require_length("row_indices", matrix.row_indices.size(), std::ssize(matrix.values));
  detail::require_length("columns", matrix.columns.size(), std::ssize(matrix.values));
  require_below(matrix.row_indices, matrix.rows, "row");
  require_below(matrix.columns, matrix.cols, "column");
  return sort_by_row<T>(matrix.rows, matrix.cols, matrix.row_indices.data(), matrix.columns.data(),
                        matrix.values);
}

template <Scalar T, Index I>
Csr<T, I> transpose(CsrView<T, I> matrix) {
  validate(matrix);
  return sort_by_row(matrix.cols, matrix.rows, matrix.columns.data(),
                     row_of_each_entry(matrix.row_offsets).data(), matrix.values);
}

#define TAMIS_INSTANTIATE(T, I)                \
  template Coo<T, I> to_coo(CsrView<T, I>);    \
  template Csr<T, I> to_csr(const Coo<T, I>&); \
  template Csr<T, I> transpose(CsrView<T, I>);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
