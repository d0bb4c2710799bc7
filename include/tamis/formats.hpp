// Host formats other than CSR, and converters to and from it.
//
// A trip there and back changes nothing: stored zeros, repeated columns and the order within each
// row survive. Converters allocate their result, run on OpenMP threads, and throw ArgumentError for
// malformed arrays and OutOfMemoryError for a result that the machine can't hold.
#pragma once

#include <cstdint>
#include <vector>

#include "tamis/sparse.hpp"

namespace tamis {

/// The column of a padding slot, whose value is 0. A row's padding follows its entries.
inline constexpr int padding_column = -1;

/// Every row padded to the longest, column-major: slot k of row r is at `k * rows + r`.
template <Scalar T, Index Idx = std::int32_t>
struct Ell {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t width = 0;
  std::vector<Idx> columns{};
  std::vector<T> values{};
};

/// CSR with each row padded to a multiple of `width` slots. An empty row has none.
template <Scalar T, Index Idx = std::int32_t>
struct PaddedCsr {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t width = 1;
  std::vector<Idx> row_offsets{0};
  std::vector<Idx> columns{};
  std::vector<T> values{};
};

struct SliceOptions {
  std::int64_t height = 32;      ///< Rows a slice
  std::int64_t sort_window = 1;  ///< Each run of this many rows is sorted by falling length
};

/// An ELL for each slice of `slice_height` rows, laid out as cuSPARSE's: slot k of the row at
/// position p is at `slice_offsets[p / slice_height] + k * slice_height + p % slice_height`. The
/// last slice is padded to full height.
template <Scalar T, Index Idx = std::int32_t>
struct SlicedEll {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t slice_height = 32;
  std::vector<Idx> slice_offsets{0};
  std::vector<Idx> row_order{};  ///< The row at each position; empty if rows are not sorted
  std::vector<Idx> columns{};
  std::vector<T> values{};
};

/// The padded formats count their bytes first. They throw UnsuitableFormatError if those exceed
/// both 64 MiB and `max_growth` times CSR's, or if an offset would not fit `Idx`.
inline constexpr double default_max_growth = 4;

/// With rising rows.
template <Scalar T, Index Idx>
Coo<T, Idx> to_coo(CsrView<T, Idx> matrix);

template <Scalar T, Index Idx>
Ell<T, Idx> to_ell(CsrView<T, Idx> matrix, double max_growth = default_max_growth);

template <Scalar T, Index Idx>
PaddedCsr<T, Idx> to_padded_csr(CsrView<T, Idx> matrix, std::int64_t width,
                                double max_growth = default_max_growth);

template <Scalar T, Index Idx>
SlicedEll<T, Idx> to_sliced_ell(CsrView<T, Idx> matrix, SliceOptions options = {},
                                double max_growth = default_max_growth);

/// Takes any order, and keeps repeats; `assemble` sums them.
template <Scalar T, Index Idx>
Csr<T, Idx> to_csr(const Coo<T, Idx>& matrix);

template <Scalar T, Index Idx>
Csr<T, Idx> to_csr(const Ell<T, Idx>& matrix);

template <Scalar T, Index Idx>
Csr<T, Idx> to_csr(const PaddedCsr<T, Idx>& matrix);

template <Scalar T, Index Idx>
Csr<T, Idx> to_csr(const SlicedEll<T, Idx>& matrix);

/// The size of a matrix in some format. A count too large for its type is that type's maximum.
struct Footprint {
  std::int64_t bytes = 0;    ///< Of all its arrays
  std::int64_t padding = 0;  ///< Slots that hold no entry
};

// These count without building the format. They throw ArgumentError for malformed arrays.

template <Scalar T, Index Idx>
Footprint csr_footprint(CsrView<T, Idx> matrix);

template <Scalar T, Index Idx>
Footprint coo_footprint(CsrView<T, Idx> matrix);

template <Scalar T, Index Idx>
Footprint ell_footprint(CsrView<T, Idx> matrix);

template <Scalar T, Index Idx>
Footprint padded_csr_footprint(CsrView<T, Idx> matrix, std::int64_t width);

template <Scalar T, Index Idx>
Footprint sliced_ell_footprint(CsrView<T, Idx> matrix, SliceOptions options = {});

// The same for an owning matrix.

template <Scalar T, Index Idx>
Coo<T, Idx> to_coo(const Csr<T, Idx>& matrix) {
  return to_coo(matrix.view());
}
template <Scalar T, Index Idx>
Ell<T, Idx> to_ell(const Csr<T, Idx>& matrix, double max_growth = default_max_growth) {
  return to_ell(matrix.view(), max_growth);
}
template <Scalar T, Index Idx>
PaddedCsr<T, Idx> to_padded_csr(const Csr<T, Idx>& matrix, std::int64_t width,
                                double max_growth = default_max_growth) {
  return to_padded_csr(matrix.view(), width, max_growth);
}
template <Scalar T, Index Idx>
SlicedEll<T, Idx> to_sliced_ell(const Csr<T, Idx>& matrix, SliceOptions options = {},
                                double max_growth = default_max_growth) {
  return to_sliced_ell(matrix.view(), options, max_growth);
}
template <Scalar T, Index Idx>
Footprint csr_footprint(const Csr<T, Idx>& matrix) {
  return csr_footprint(matrix.view());
}
template <Scalar T, Index Idx>
Footprint coo_footprint(const Csr<T, Idx>& matrix) {
  return coo_footprint(matrix.view());
}
template <Scalar T, Index Idx>
Footprint ell_footprint(const Csr<T, Idx>& matrix) {
  return ell_footprint(matrix.view());
}
template <Scalar T, Index Idx>
Footprint padded_csr_footprint(const Csr<T, Idx>& matrix, std::int64_t width) {
  return padded_csr_footprint(matrix.view(), width);
}
template <Scalar T, Index Idx>
Footprint sliced_ell_footprint(const Csr<T, Idx>& matrix, SliceOptions options = {}) {
  return sliced_ell_footprint(matrix.view(), options);
}

}  // namespace tamis
