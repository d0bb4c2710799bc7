#include "src/cusparse/product.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "src/cusparse/library.hpp"

namespace tamis::detail {
namespace {

constexpr cusparseOperation_t as_stored = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr cusparseIndexBase_t zero_based = CUSPARSE_INDEX_BASE_ZERO;

std::size_t value_bytes(const CusparseMatrix& a) {
  if (a.value_type == CUDA_R_32F) return 4;
  return a.value_type == CUDA_C_64F ? 16 : 8;
}

/// The length of `columns`: slots with their padding in sliced ELL, blocks in BSR.
std::int64_t column_count(const CusparseMatrix& a) {
  return static_cast<std::int64_t>(a.columns.size()) / (a.index_type == CUSPARSE_INDEX_32I ? 4 : 8);
}

cusparseSpMVAlg_t algorithm(CusparsePath path) {
  switch (path) {
    case CusparsePath::csr_alg2:
      return CUSPARSE_SPMV_CSR_ALG2;
    case CusparsePath::coo_alg1:
      return CUSPARSE_SPMV_COO_ALG1;
    case CusparsePath::coo_alg2:
      return CUSPARSE_SPMV_COO_ALG2;
#if TAMIS_CUSPARSE_HAS_SLICED_ELL
    case CusparsePath::sliced_ell:
      return CUSPARSE_SPMV_SELL_ALG1;
#endif
#if TAMIS_CUSPARSE_HAS_BSR
    case CusparsePath::bsr:
      return CUSPARSE_SPMV_BSR_ALG1;
#endif
    default:
      return CUSPARSE_SPMV_CSR_ALG1;
  }
}

cusparseStatus_t describe(const CusparseMatrix& a, cusparseConstSpMatDescr_t* description) {
  const void* row_map = a.row_map.data();
  const void* columns = a.columns.data();
  const void* values = a.values.data();
  switch (a.path) {
    case CusparsePath::csr_alg1:
    case CusparsePath::csr_alg2:
      return cusparseCreateConstCsr(description, a.rows, a.cols, a.nnz, row_map, columns, values,
                                    a.index_type, a.index_type, zero_based, a.value_type);
    case CusparsePath::coo_alg1:
    case CusparsePath::coo_alg2:
      return cusparseCreateConstCoo(description, a.rows, a.cols, a.nnz, row_map, columns, values,
                                    a.index_type, zero_based, a.value_type);
#if TAMIS_CUSPARSE_HAS_SLICED_ELL
    case CusparsePath::sliced_ell:
      return cusparseCreateConstSlicedEll(description, a.rows, a.cols, a.nnz, column_count(a),
                                          a.group_rows, row_map, columns, values, a.index_type,
                                          a.index_type, zero_based, a.value_type);
#endif
#if TAMIS_CUSPARSE_HAS_BSR
    case CusparsePath::bsr:
      return cusparseCreateConstBsr(description, a.rows / a.group_rows, a.cols / a.group_rows,
                                    column_count(a), a.group_rows, a.group_rows, row_map, columns,
                                    values, a.index_type, a.index_type, zero_based, a.value_type,
                                    CUSPARSE_ORDER_ROW);
#endif
    default:
      return CUSPARSE_STATUS_NOT_SUPPORTED;
  }
}

cusparseDnVecDescr_t describe_vector(std::int64_t size, void* values, cudaDataType type) {
  cusparseDnVecDescr_t vector = nullptr;
  check(cusparseCreateDnVec(&vector, size, values, type), "describe a vector");
  return vector;
}

/// cuSPARSE requires this, and a misaligned load would end the whole process's use of the GPU.
void require_aligned(const char* name, const void* vector, std::size_t bytes) {
  if (reinterpret_cast<std::uintptr_t>(vector) % bytes != 0) {
    throw ArgumentError(fmt::format("cuSPARSE needs {} aligned to {} bytes", name, bytes));
  }
}

}  // namespace

CusparseProduct::CusparseProduct(CusparseMatrix matrix, Gpu gpu)
    : matrix_(std::move(matrix)), stream_(gpu.stream) {
  if (matrix_.nnz == 0) return;
  if (matrix_.path != CusparsePath::legacy_bsr) {
    prepare_generic(gpu);
    return;
  }
  if (matrix_.index_type != CUSPARSE_INDEX_32I) {
    throw UnsuitableFormatError("bsrmv has only 32-bit indices; use CSR");
  }
  const CusparseHandle started_before_any_capture(stream_);
  cusparseMatDescr_t description = nullptr;
  check(cusparseCreateMatDescr(&description), "describe the matrix");
  legacy_description_.reset(description);
}

void CusparseProduct::prepare_generic(Gpu gpu) {
  if ((matrix_.nnz - 1) / matrix_.rows >= matrix_.cols) {
    throw UnsuitableFormatError("cuSPARSE takes no more entries than rows x columns; use auto");
  }
  cusparseConstSpMatDescr_t description = nullptr;
  check(describe(matrix_, &description), "describe the matrix");
  description_.reset(description);

  // Preprocessing wants vectors and scalars, though later products may use any others.
  const cudaDataType type = matrix_.value_type;
  DeviceBuffer<std::byte> x(matrix_.cols * value_bytes(matrix_), gpu);
  DeviceBuffer<std::byte> y(matrix_.rows * value_bytes(matrix_), gpu);
  x_.reset(describe_vector(matrix_.cols, x.data(), type));
  y_.reset(describe_vector(matrix_.rows, y.data(), type));
  alignas(16) static constexpr std::array<float, 2> float_one{1, 0};
  alignas(16) static constexpr std::array<double, 2> double_one{1, 0};
  const bool single = type == CUDA_R_32F || type == CUDA_C_32F;
  const void* one = single ? static_cast<const void*>(float_one.data()) : double_one.data();

  const CusparseHandle handle(stream_);
  std::size_t scratch_bytes = 0;
  check(cusparseSpMV_bufferSize(handle, as_stored, one, description, x_.get(), one, y_.get(), type,
                                algorithm(matrix_.path), &scratch_bytes),
        "size its scratch memory");
  scratch_ = DeviceBuffer<std::byte>(scratch_bytes, gpu);
#if TAMIS_CUSPARSE_HAS_PREPROCESS
  const cusparseStatus_t status =
      cusparseSpMV_preprocess(handle, as_stored, one, description, x_.get(), one, y_.get(), type,
                              algorithm(matrix_.path), scratch_.data());
  // The step is optional, so a format that lacks it can still multiply.
  if (status != CUSPARSE_STATUS_NOT_SUPPORTED) check(status, "preprocess the matrix");
#endif
}

void CusparseProduct::multiply(const void* alpha, const void* x, const void* beta, void* y) const {
  require_aligned("x", x, value_bytes(matrix_));
  require_aligned("y", y, value_bytes(matrix_));
  if (legacy_description_) return multiply_legacy(alpha, x, beta, y);

  const CusparseHandle handle(stream_);  // Its lock also guards the two descriptions.
  check(cusparseDnVecSetValues(x_.get(), const_cast<void*>(x)), "take x");
  check(cusparseDnVecSetValues(y_.get(), y), "take y");
  check(cusparseSpMV(handle, as_stored, alpha, description_.get(), x_.get(), beta, y_.get(),
                     matrix_.value_type, algorithm(matrix_.path),
                     const_cast<std::byte*>(scratch_.data())),
        "multiply");
}

void CusparseProduct::multiply_legacy(const void* alpha, const void* x, const void* beta,
                                      void* y) const {
  const CusparseMatrix& a = matrix_;
  const auto call = [&]<class V>(auto bsrmv, V* typed_y) {
    check(bsrmv(CusparseHandle(stream_), CUSPARSE_DIRECTION_ROW, as_stored,
                static_cast<int>(a.rows / a.group_rows), static_cast<int>(a.cols / a.group_rows),
                static_cast<int>(column_count(a)), static_cast<const V*>(alpha),
                legacy_description_.get(), reinterpret_cast<const V*>(a.values.data()),
                reinterpret_cast<const int*>(a.row_map.data()),
                reinterpret_cast<const int*>(a.columns.data()), a.group_rows,
                static_cast<const V*>(x), static_cast<const V*>(beta), typed_y),
          "multiply");
  };
  switch (a.value_type) {
    case CUDA_R_32F:
      return call(cusparseSbsrmv, static_cast<float*>(y));
    case CUDA_R_64F:
      return call(cusparseDbsrmv, static_cast<double*>(y));
    case CUDA_C_32F:
      return call(cusparseCbsrmv, static_cast<cuComplex*>(y));
    default:
      return call(cusparseZbsrmv, static_cast<cuDoubleComplex*>(y));
  }
}

std::size_t CusparseProduct::bytes() const {
  return matrix_.row_map.size() + matrix_.columns.size() + matrix_.values.size() + scratch_.size();
}

}  // namespace tamis::detail
