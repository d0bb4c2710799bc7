// Compressed sparse rows (CSR, also called CRS): the format that everything starts from.
#pragma once

#include <cstdint>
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
};

template <Scalar T, Index Idx = std::int32_t>
using DeviceCsrView = CsrView<T, Idx, Gpu>;

/// A CSR matrix on the host.
template <Scalar T, Index Idx = std::int32_t>
struct Csr {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<Idx> row_offsets{0};
  std::vector<Idx> columns{};
  std::vector<T> values{};

  std::int64_t nnz() const { return static_cast<std::int64_t>(values.size()); }
  CsrView<T, Idx> view() const { return {rows, cols, row_offsets, columns, values}; }
  bool operator==(const Csr&) const = default;
};

/// A CSR matrix on the device.
template <Scalar T, Index Idx = std::int32_t>
struct DeviceCsr {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  DeviceBuffer<Idx> row_offsets{};
  DeviceBuffer<Idx> columns{};
  DeviceBuffer<T> values{};

  std::int64_t nnz() const { return static_cast<std::int64_t>(values.size()); }
  DeviceCsrView<T, Idx> view() const { return {rows, cols, row_offsets, columns, values}; }
};

/// Throws ArgumentError, naming the place, unless the lengths agree, the offsets rise from 0 to the
/// number of entries, and every column is in range.
template <Scalar T, Index Idx>
void validate(CsrView<T, Idx> matrix);

/// A device copy of a host matrix. Allocates and synchronises.
template <Scalar T, Index Idx>
DeviceCsr<T, Idx> to_device(CsrView<T, Idx> matrix, Gpu gpu = {}) {
  return {matrix.rows, matrix.cols, to_device(matrix.row_offsets, gpu),
          to_device(matrix.columns, gpu), to_device(matrix.values, gpu)};
}

/// The same for an owning matrix.
template <Scalar T, Index Idx>
DeviceCsr<T, Idx> to_device(const Csr<T, Idx>& matrix, Gpu gpu = {}) {
  return to_device(matrix.view(), gpu);
}

}  // namespace tamis
