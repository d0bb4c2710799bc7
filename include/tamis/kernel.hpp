// One interface for every SpMV kernel: the plan, the classic ones, the peers' and your own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "tamis/csr.hpp"

namespace tamis {

/// A matrix in some kernel's format. The base checks the arguments and deals with empty matrices
/// and alpha = 0, so a kernel is only its `multiply`.
template <Scalar T, class Where>
class SpmvKernel {
 public:
  SpmvKernel(const SpmvKernel&) = delete;
  SpmvKernel& operator=(const SpmvKernel&) = delete;
  virtual ~SpmvKernel() = default;

  /// y = alpha A x + beta y. Never allocates or synchronises; threads may call it at once. Throws
  /// ArgumentError for wrong lengths, or if x overlaps y.
  void apply(T alpha, SpanOn<const T, Where> x, T beta, SpanOn<T, Where> y) const;

  /// The memory that the kernel holds for the matrix, scratch included.
  virtual std::size_t bytes() const = 0;
  /// The part of that which a share of the roofline leaves out: `apply` moves little or none of it.
  virtual std::size_t idle_bytes() const { return 0; }

  std::int64_t rows() const { return rows_; }
  std::int64_t cols() const { return cols_; }
  Where where() const { return where_; }

 protected:
  template <Index Idx>
  SpmvKernel(CsrView<T, Idx> matrix, Where where)
      : SpmvKernel(matrix.rows, matrix.cols, matrix.nnz(), where) {}

 private:
  SpmvKernel(std::int64_t rows, std::int64_t cols, std::int64_t nnz, Where where);

  /// Called with a matrix that has entries, alpha != 0 and, on a GPU, the kernel's device current.
  /// Must not read y if beta is 0.
  virtual void multiply(T alpha, const T* x, T beta, T* y) const = 0;

  std::int64_t rows_;
  std::int64_t cols_;
  std::int64_t nnz_;
  Where where_;
  int device_ = 0;
};

/// One checked matrix on both sides, so that a kernel's set-up is timed apart from the upload.
/// A kernel copies what it needs: the arrays may go once it is made and the stream has caught up.
template <Scalar T, Index Idx>
struct GpuKernelInput {
  CsrView<T, Idx> host;
  DeviceCsrView<T, Idx> device;
  Gpu gpu;
};

/// A named way to make a kernel. A maker throws UnsuitableFormatError to decline a matrix.
template <Scalar T, Index Idx = std::int32_t>
struct KernelEntry {
  using MakeGpu = std::function<std::unique_ptr<SpmvKernel<T, Gpu>>(const GpuKernelInput<T, Idx>&)>;
  using MakeCpu = std::function<std::unique_ptr<SpmvKernel<T, Cpu>>(CsrView<T, Idx>, Cpu)>;

  std::string name;
  std::variant<MakeGpu, MakeCpu> maker;

  bool runs_on_gpu() const { return maker.index() == 0; }

  /// Checks the matrix, uploads it if need be, and makes the kernel. Allocates and synchronises.
  /// Throws ArgumentError for a malformed matrix, or if the kernel runs on the other side.
  std::unique_ptr<SpmvKernel<T, Gpu>> make(CsrView<T, Idx> matrix, Gpu gpu) const;
  std::unique_ptr<SpmvKernel<T, Cpu>> make(CsrView<T, Idx> matrix, Cpu cpu) const;
};

/// The library's own kernels: `auto`, `cpu` and the classic ones. A build without CUDA has `cpu`.
template <Scalar T, Index Idx = std::int32_t>
std::vector<KernelEntry<T, Idx>> builtin_kernels();

}  // namespace tamis
