// Owners of cuSPARSE's descriptors, for the benchmarks that call it themselves.
#pragma once

#include <memory>
#include <type_traits>

#include "src/cusparse/library.hpp"
#include "tamis/csr.hpp"

namespace tamis::bench {

template <class Handle>
using CusparseObject = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle, class Destroy, class... Arguments>
CusparseObject<Handle> create_object(cusparseStatus_t (*make)(Handle*, Arguments...),
                                     Destroy destroy,
                                     std::type_identity_t<Arguments>... arguments) {
  Handle handle = nullptr;
  detail::check(make(&handle, arguments...), "make one of its objects");
  return {handle, destroy};
}

/// The pattern of `a`, with these values.
inline CusparseObject<cusparseSpMatDescr_t> describe_csr(DeviceCsrView<double> a, double* values) {
  return create_object(cusparseCreateCsr, cusparseDestroySpMat, a.rows, a.cols, a.nnz(),
                       const_cast<int*>(a.row_offsets.data()), const_cast<int*>(a.columns.data()),
                       values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                       CUDA_R_64F);
}

}  // namespace tamis::bench
