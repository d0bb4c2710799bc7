// Figures that describe a matrix.
#pragma once

#include <cstdint>

#include "tamis/csr.hpp"

namespace tamis {

/// Entries a row. All zero for a matrix with no rows.
struct RowLengths {
  std::int64_t shortest = 0;
  std::int64_t longest = 0;
  std::int64_t empty_rows = 0;
  std::int64_t median = 0;  ///< The lower of the middle two, if the rows are even in number
  double mean = 0;
  double standard_deviation = 0;
};

/// Throws ArgumentError for malformed arrays.
template <Scalar T, Index Idx>
RowLengths row_lengths(CsrView<T, Idx> matrix);

/// The same figures from a histogram on the GPU. Reads and checks only the offsets. Allocates 2
/// bytes a row, and synchronises.
template <Scalar T, Index Idx>
RowLengths row_lengths(DeviceCsrView<T, Idx> matrix, Gpu gpu);

/// How many bit patterns the stored values have, exactly; so 0 and -0 count as two. Runs on OpenMP
/// threads and allocates a copy of the values.
template <Scalar T, Index Idx>
std::int64_t count_distinct_values(CsrView<T, Idx> matrix);

// The same for an owning matrix.

template <Scalar T, Index Idx>
RowLengths row_lengths(const Csr<T, Idx>& matrix) {
  return row_lengths(matrix.view());
}
template <Scalar T, Index Idx>
RowLengths row_lengths(const DeviceCsr<T, Idx>& matrix, Gpu gpu) {
  return row_lengths(matrix.view(), gpu);
}
template <Scalar T, Index Idx>
std::int64_t count_distinct_values(const Csr<T, Idx>& matrix) {
  return count_distinct_values(matrix.view());
}

}  // namespace tamis
