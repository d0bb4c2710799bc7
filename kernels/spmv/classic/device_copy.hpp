// A kernel's own copy of arrays that are on the device already.
#pragma once

#include <cstddef>

#include "kernels/backend/array.hpp"
#include "tamis/csr.hpp"

namespace tamis::detail {

template <Scalar T, Index I>
DeviceCsr<T, I> device_copy(DeviceCsrView<T, I> matrix, Gpu gpu) {
  return {matrix.rows, matrix.cols, copy_of(matrix.row_offsets, gpu), copy_of(matrix.columns, gpu),
          copy_of(matrix.values, gpu)};
}

template <class... Buffers>
std::size_t total_bytes(const Buffers&... buffers) {
  return (buffers.size_bytes() + ...);
}

template <Scalar T, Index I>
std::size_t total_bytes(const DeviceCsr<T, I>& matrix) {
  return total_bytes(matrix.row_offsets, matrix.columns, matrix.values);
}

}  // namespace tamis::detail
