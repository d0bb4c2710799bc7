// cusparseSpMM's algorithms, the baseline for products with several vectors.
#pragma once

#include <algorithm>
#include <iostream>
#include <memory>

#include "bench/harness/timing/timer.hpp"
#include "src/cusparse/library.hpp"
#include "tamis/csr.hpp"
#include "tamis/multi_vector.hpp"

namespace tamis::bench {

using detail::check;
using Sparse = std::unique_ptr<const cusparseSpMatDescr, decltype(&cusparseDestroySpMat)>;
using Dense = std::unique_ptr<cusparseDnMatDescr, decltype(&cusparseDestroyDnMat)>;

struct Algorithm {
  const char* name;
  cusparseSpMMAlg_t id;
  bool coo;
};
inline constexpr Algorithm algorithms[] = {
    {"csr-alg2", CUSPARSE_SPMM_CSR_ALG2, false}, {"csr-alg1", CUSPARSE_SPMM_CSR_ALG1, false},
    {"csr-alg3", CUSPARSE_SPMM_CSR_ALG3, false}, {"coo-alg1", CUSPARSE_SPMM_COO_ALG1, true},
    {"coo-alg2", CUSPARSE_SPMM_COO_ALG2, true},  {"coo-alg3", CUSPARSE_SPMM_COO_ALG3, true},
    {"coo-alg4", CUSPARSE_SPMM_COO_ALG4, true}};

template <class T>
constexpr cudaDataType type_code = sizeof(T) == sizeof(double) ? CUDA_R_64F : CUDA_R_32F;

template <class T>
Dense describe(MultiVectorView<T, Gpu> view) {
  cusparseDnMatDescr_t made = nullptr;
  check(cusparseCreateDnMat(
            &made, view.length, view.vectors, std::max(view.element_stride(), view.vector_stride()),
            const_cast<std::remove_const_t<T>*>(view.elements.data()), type_code<T>,
            view.order == Order::row_major ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL),
        "describe vectors");
  return {made, cusparseDestroyDnMat};
}

// As COO if `coo_rows` is given.
template <class T>
Sparse describe(DeviceCsrView<T> a, const std::int32_t* coo_rows) {
  cusparseConstSpMatDescr_t made = nullptr;
  check(coo_rows != nullptr
            ? cusparseCreateConstCoo(&made, a.rows, a.cols, a.nnz(), coo_rows, a.columns.data(),
                                     a.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                     type_code<T>)
            : cusparseCreateConstCsr(&made, a.rows, a.cols, a.nnz(), a.row_offsets.data(),
                                     a.columns.data(), a.values.data(), CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type_code<T>),
        "describe a matrix");
  return {made, cusparseDestroySpMat};
}

/// Calls `use(name, work)` for each CSR and COO algorithm that takes the operands. The work
/// enqueues Y = A X, preprocessed, and lasts only for that call. One that fails is named on
/// standard error, and passed over.
template <class T>
void for_each_cusparse_spmm(DeviceCsrView<T> matrix, MultiVectorView<const T, Gpu> x,
                            MultiVectorView<T, Gpu> y, Gpu gpu, const auto& use) {
  const detail::CusparseHandle handle(gpu.stream);
  DeviceBuffer<std::int32_t> coo_rows(matrix.nnz(), gpu);
  check(cusparseXcsr2coo(handle, matrix.row_offsets.data(), static_cast<int>(matrix.nnz()),
                         static_cast<int>(matrix.rows), coo_rows.data(), CUSPARSE_INDEX_BASE_ZERO),
        "list the rows");
  const Dense dense_x = describe(x);
  const Dense dense_y = describe(y);
  const T one = 1;
  const T zero = 0;
  for (const Algorithm& algorithm : algorithms) {
    const Sparse sparse = describe(matrix, algorithm.coo ? coo_rows.data() : nullptr);
    const auto call = [&](auto function, auto last) {
      return function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE,
                      &one, sparse.get(), dense_x.get(), &zero, dense_y.get(), type_code<T>,
                      algorithm.id, last);
    };
    try {
      std::size_t bytes = 0;
      check(call(cusparseSpMM_bufferSize, &bytes), "size its scratch");
      DeviceBuffer<std::byte> scratch(bytes + 1, gpu);
      check(call(cusparseSpMM_preprocess, scratch.data()), "preprocess");
      const Work work = [&] { check(call(cusparseSpMM, scratch.data()), "multiply"); };
      work();
      use(algorithm.name, work);
    } catch (const UnsuitableFormatError&) {
      continue;  // Not every algorithm takes both orders.
    } catch (const Error& error) {
      std::cerr << "cuSPARSE's " << algorithm.name << " is left out: " << error.what() << '\n';
    }
  }
}

}  // namespace tamis::bench
