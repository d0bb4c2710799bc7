// Compressed sparse rows (CSR, also called CRS): the format that everything starts from.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tamis/buffer.hpp"
#include "tamis/types.hpp"
#include "tamis/where.hpp"

namespace tamis {

/// Someone else's CSR arrays, zero-based. Row r holds entries `row_offsets[r]` up to
/// `row_offsets[r + 1]`; its columns may be unsorted or repeated. A matrix with no entries may
/// leave all three arrays empty.
template <Scalar T, Index Idx = std::int32_t, class Where = Cpu>
struct CsrView {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  SpanOn<const Idx, Where> row_offsets{};
  SpanOn<const Idx, Where> columns{};
  SpanOn<const T, Where> values{};

  std::int64_t nnz() const { return static_cast<std::int64_t>(values.size()); }
  CsrView view() const { return *this; }
};

template <Scalar T, Index Idx = std::int32_t>
using DeviceCsrView = CsrView<T, Idx, Gpu>;

/// A CSR matrix that owns its arrays: vectors on the host, and buffers on the device.
template <Scalar T, Index Idx = std::int32_t, class Where = Cpu>
struct Csr {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  BufferOn<Idx, Where> row_offsets = offsets_of_no_rows();
  BufferOn<Idx, Where> columns{};
  BufferOn<T, Where> values{};

  std::int64_t nnz() const { return static_cast<std::int64_t>(values.size()); }
  CsrView<T, Idx, Where> view() const { return {rows, cols, row_offsets, columns, values}; }
  bool operator==(const Csr&) const = default;

 private:
  static BufferOn<Idx, Where> offsets_of_no_rows() {
    if constexpr (std::is_same_v<Where, Cpu>) {
      return {0};
    } else {
      return {};
    }
  }
};

template <Scalar T, Index Idx = std::int32_t>
using DeviceCsr = Csr<T, Idx, Gpu>;

/// Throws ArgumentError, naming the place, unless the lengths agree, the offsets rise from 0 to the
/// number of entries, and every column is in range. Synchronises.
template <Scalar T, Index Idx, class Where>
void validate(CsrView<T, Idx, Where> matrix, Where where = {});

template <Scalar T, Index Idx, class Where>
void validate(const Csr<T, Idx, Where>& matrix, Where where = {}) {
  validate(matrix.view(), where);
}

/// A device copy of a host matrix. Allocates and synchronises.
template <Scalar T, Index Idx>
DeviceCsr<T, Idx> to_device(CsrView<T, Idx> matrix, Gpu gpu = {}) {
  // Not in the braces, where g++ 11 would leak the earlier arrays if a later one threw.
  auto row_offsets = to_device(matrix.row_offsets, gpu);
  auto columns = to_device(matrix.columns, gpu);
  auto values = to_device(matrix.values, gpu);
  return {matrix.rows, matrix.cols, std::move(row_offsets), std::move(columns), std::move(values)};
}

/// The same for an owning matrix.
template <Scalar T, Index Idx>
DeviceCsr<T, Idx> to_device(const Csr<T, Idx>& matrix, Gpu gpu = {}) {
  return to_device(matrix.view(), gpu);
}

/// A host copy of a device matrix, once `stream` has finished its work. Allocates and synchronises.
template <Scalar T, Index Idx>
Csr<T, Idx> to_host(DeviceCsrView<T, Idx> matrix, Stream stream) {
  return {matrix.rows, matrix.cols, to_host(matrix.row_offsets, stream),
          to_host(matrix.columns, stream), to_host(matrix.values, stream)};
}

template <Scalar T, Index Idx>
Csr<T, Idx> to_host(const DeviceCsr<T, Idx>& matrix, Stream stream) {
  return to_host(matrix.view(), stream);
}

namespace detail {

/// The view itself, or a device copy of a host matrix.
template <Scalar T, Index Idx, class From, class Where>
auto on_side(CsrView<T, Idx, From> matrix, Where where) {
  if constexpr (std::is_same_v<From, Where>) {
    return matrix;
  } else {
    return to_device(matrix, where);
  }
}

}  // namespace detail
}  // namespace tamis
