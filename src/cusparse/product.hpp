// A matrix in one of cuSPARSE's formats, ready to multiply.
#pragma once

#include <fmt/format.h>

#include <array>
#include <bit>
#include <memory>
#include <tuple>
#include <utility>

#include "src/cusparse/library.hpp"
#include "tamis/kernel.hpp"

namespace tamis::detail {

enum class CusparseFormat { csr, coo, sliced_ell, bsr, legacy_bsr };

struct CusparsePath {
  const char* name;
  CusparseFormat format;
  cusparseSpMVAlg_t algorithm;
  int slice_height = 0;
};

/// The index type is a run-time fact here, as it is to cuSPARSE.
struct CusparseArrays {
  cusparseIndexType_t index_type;
  int group_rows = 1;                 ///< the rows of a slice or a block
  DeviceBuffer<std::byte> row_map{};  ///< offsets of rows, slices or block rows; in COO, rows
  DeviceBuffer<std::byte> columns{};
  DeviceBuffer<std::byte> values{};

  /// The length of `columns`: slots with their padding in sliced ELL, blocks in BSR.
  std::int64_t column_count() const {
    return static_cast<std::int64_t>(columns.size()) / (index_type == CUSPARSE_INDEX_32I ? 4 : 8);
  }
};

template <Scalar T>
class CusparseKernel final : public SpmvKernel<T, Gpu> {
 public:
  /// Allocates scratch memory and preprocesses. A matrix with no entries is never shown to
  /// cuSPARSE.
  template <Index I>
  CusparseKernel(CsrView<T, I> matrix, CusparsePath path, CusparseArrays arrays, Gpu gpu)
      : SpmvKernel<T, Gpu>(matrix, gpu), path_(path), a_(std::move(arrays)) {
    if (matrix.nnz() == 0) return;
    path.format == CusparseFormat::legacy_bsr ? prepare_legacy() : prepare_generic(matrix.nnz());
  }

  std::size_t bytes() const override {
    return a_.row_map.size() + a_.columns.size() + a_.values.size() + scratch_.size();
  }

 private:
  // cuSPARSE reads complex numbers as CUDA's types, which are aligned more strictly.
  static constexpr int type_number = (ComplexScalar<T> ? 2 : 0) + (sizeof(RealOf<T>) == 8 ? 1 : 0);
  using V = std::tuple_element_t<type_number, std::tuple<float, double, float2, double2>>;
  static constexpr cudaDataType type =
      std::array{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}[type_number];
  static constexpr cusparseOperation_t as_stored = CUSPARSE_OPERATION_NON_TRANSPOSE;

  cusparseStatus_t describe(std::int64_t nnz, cusparseConstSpMatDescr_t* description) const {
    constexpr cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
    const std::int64_t rows = this->rows(), cols = this->cols();
    const auto& [index_type, side, row_map, columns, values] = a_;
    switch (path_.format) {
      case CusparseFormat::csr:
        return cusparseCreateConstCsr(description, rows, cols, nnz, row_map.data(), columns.data(),
                                      values.data(), index_type, index_type, base, type);
      case CusparseFormat::coo:
        return cusparseCreateConstCoo(description, rows, cols, nnz, row_map.data(), columns.data(),
                                      values.data(), index_type, base, type);
#if TAMIS_CUSPARSE_HAS_SLICED_ELL
      case CusparseFormat::sliced_ell:
        return cusparseCreateConstSlicedEll(description, rows, cols, nnz, a_.column_count(), side,
                                            row_map.data(), columns.data(), values.data(),
                                            index_type, index_type, base, type);
#endif
#if TAMIS_CUSPARSE_HAS_BSR
      case CusparseFormat::bsr:
        return cusparseCreateConstBsr(description, rows / side, cols / side, a_.column_count(),
                                      side, side, row_map.data(), columns.data(), values.data(),
                                      index_type, index_type, base, type, CUSPARSE_ORDER_ROW);
#endif
      default:
        return CUSPARSE_STATUS_NOT_SUPPORTED;
    }
  }

  static cusparseDnVecDescr_t describe(DeviceSpan<T> vector) {
    cusparseDnVecDescr_t description = nullptr;
    check(cusparseCreateDnVec(&description, vector.size(), vector.data(), type),
          "describe a vector");
    return description;
  }

  void prepare_generic(std::int64_t nnz) {
    if ((nnz - 1) / this->rows() >= this->cols()) {
      throw UnsuitableFormatError("cuSPARSE takes no more entries than rows x columns; use auto");
    }
    cusparseConstSpMatDescr_t description = nullptr;
    check(describe(nnz, &description), "describe the matrix");
    description_.reset(description);

    // Preprocessing wants vectors and scalars, though later products may use any others.
    const Gpu gpu = this->where();
    DeviceBuffer<T> x(this->cols(), gpu);
    DeviceBuffer<T> y(this->rows(), gpu);
    x_.reset(describe(x));
    y_.reset(describe(y));
    alignas(V) static constexpr T one{1};

    const CusparseHandle handle(gpu.stream);
    std::size_t scratch_bytes = 0;
    check(cusparseSpMV_bufferSize(handle, as_stored, &one, description, x_.get(), &one, y_.get(),
                                  type, path_.algorithm, &scratch_bytes),
          "size its scratch memory");
    scratch_ = DeviceBuffer<std::byte>(scratch_bytes, gpu);
#if TAMIS_CUSPARSE_HAS_PREPROCESS
    const cusparseStatus_t status =
        cusparseSpMV_preprocess(handle, as_stored, &one, description, x_.get(), &one, y_.get(),
                                type, path_.algorithm, scratch_.data());
    // The step is optional, so a format that lacks it can still multiply.
    if (status != CUSPARSE_STATUS_NOT_SUPPORTED) check(status, "preprocess the matrix");
#endif
  }

  void prepare_legacy() {
    if (a_.index_type != CUSPARSE_INDEX_32I) {
      throw UnsuitableFormatError("bsrmv has only 32-bit indices; use CSR");
    }
    const CusparseHandle started_before_any_capture(this->where().stream);
    cusparseMatDescr_t description = nullptr;
    check(cusparseCreateMatDescr(&description), "describe the matrix");
    legacy_description_.reset(description);
  }

  /// cuSPARSE requires this, and a misaligned load would end the whole process's use of the GPU.
  static V* aligned(const char* name, const T* vector) {
    if (reinterpret_cast<std::uintptr_t>(vector) % sizeof(T) != 0) {
      throw ArgumentError(fmt::format("cuSPARSE needs {} aligned to {} bytes", name, sizeof(T)));
    }
    return reinterpret_cast<V*>(const_cast<T*>(vector));
  }

  void multiply(T alpha, const T* x, T beta, T* y) const override {
    V* const in = aligned("x", x);
    V* const out = aligned("y", y);
    const auto a = std::bit_cast<V>(alpha), b = std::bit_cast<V>(beta);
    const CusparseHandle handle(this->where().stream);  // Its lock also guards the descriptions.
    if (legacy_description_) {
      const auto bsrmv = std::get<type_number>(
          std::tuple{&cusparseSbsrmv, &cusparseDbsrmv, &cusparseCbsrmv, &cusparseZbsrmv});
      return check(
          bsrmv(handle, CUSPARSE_DIRECTION_ROW, as_stored, this->rows() / a_.group_rows,
                this->cols() / a_.group_rows, a_.column_count(), &a, legacy_description_.get(),
                reinterpret_cast<const V*>(a_.values.data()),
                reinterpret_cast<const int*>(a_.row_map.data()),
                reinterpret_cast<const int*>(a_.columns.data()), a_.group_rows, in, &b, out),
          "multiply");
    }
    check(cusparseDnVecSetValues(x_.get(), in), "take x");
    check(cusparseDnVecSetValues(y_.get(), out), "take y");
    check(cusparseSpMV(handle, as_stored, &a, description_.get(), x_.get(), &b, y_.get(), type,
                       path_.algorithm, scratch_.data()),
          "multiply");
  }

  struct Destroy {
    void operator()(cusparseConstSpMatDescr_t matrix) const { cusparseDestroySpMat(matrix); }
    void operator()(cusparseDnVecDescr_t vector) const { cusparseDestroyDnVec(vector); }
    void operator()(cusparseMatDescr_t kind) const { cusparseDestroyMatDescr(kind); }
  };

  CusparsePath path_;
  CusparseArrays a_;
  mutable DeviceBuffer<std::byte> scratch_;
  std::unique_ptr<const cusparseSpMatDescr, Destroy> description_;
  std::unique_ptr<cusparseDnVecDescr, Destroy> x_;
  std::unique_ptr<cusparseDnVecDescr, Destroy> y_;
  std::unique_ptr<cusparseMatDescr, Destroy> legacy_description_;
};

}  // namespace tamis::detail
