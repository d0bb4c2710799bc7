// Turns a matrix into each of cuSPARSE's formats, and lists the paths.
#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "src/cusparse/bsr.hpp"
#include "src/cusparse/library.hpp"
#include "src/cusparse/product.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/cusparse.hpp"
#include "tamis/formats.hpp"

namespace tamis {
namespace {

using detail::CusparseMatrix;
using detail::CusparsePath;
using Bytes = DeviceBuffer<std::byte>;

template <Scalar T>
constexpr cudaDataType value_type = std::same_as<T, float>                 ? CUDA_R_32F
                                    : std::same_as<T, double>              ? CUDA_R_64F
                                    : std::same_as<T, std::complex<float>> ? CUDA_C_32F
                                                                           : CUDA_C_64F;

/// A device copy of host or device memory. Synchronises, so the original may go.
template <class Array>
Bytes device_bytes(const Array& array, Gpu gpu) {
  Bytes bytes(array.size() * sizeof(*array.data()), gpu);
  detail::copy_bytes(array.data(), bytes.size(), bytes.data(), bytes.size(), gpu.stream);
  gpu.stream.synchronize();
  return bytes;
}

template <Index I>
Bytes row_of_each_entry(std::span<const I> offsets, DeviceSpan<const I> device_offsets, Gpu gpu) {
  if (offsets.empty() || offsets.back() == 0) return {};
  if constexpr (std::same_as<I, int>) {
    Bytes rows(offsets.back() * sizeof(int), gpu);
    detail::check(cusparseXcsr2coo(detail::CusparseHandle(gpu.stream), device_offsets.data(),
                                   offsets.back(), static_cast<int>(offsets.size() - 1),
                                   reinterpret_cast<int*>(rows.data()), CUSPARSE_INDEX_BASE_ZERO),
                  "convert to COO");
    return rows;
  } else {  // cuSPARSE converts only 32-bit indices.
    std::vector<I> rows;
    rows.reserve(offsets.back());
    for (I row = 0; row + 1 < std::ssize(offsets); ++row) rows.resize(offsets[row + 1], row);
    return device_bytes(rows, gpu);
  }
}

template <Scalar T, Index I>
CusparseMatrix convert(const GpuKernelInput<T, I>& input, CusparsePath path, int slice_height) {
  const auto& [host, device, gpu] = input;
  CusparseMatrix a{.path = path,
                   .value_type = value_type<T>,
                   .index_type = sizeof(I) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I,
                   .rows = host.rows,
                   .cols = host.cols,
                   .nnz = host.nnz()};
  if (a.nnz == 0) return a;
  if (path == CusparsePath::sliced_ell) {
    const SlicedEll<T, I> slices = to_sliced_ell(host, {.height = slice_height});
    a.group_rows = slice_height;
    a.row_map = device_bytes(slices.slice_offsets, gpu);
    a.columns = device_bytes(slices.columns, gpu);
    a.values = device_bytes(slices.values, gpu);
  } else if (path == CusparsePath::bsr || path == CusparsePath::legacy_bsr) {
    const auto blocks = detail::best_blocks(host);
    if (!blocks) {
      throw UnsuitableFormatError("no square blocks of 2 to 8 rows fit the matrix; use CSR");
    }
    a.group_rows = blocks->block_size;
    a.row_map = device_bytes(blocks->row_offsets, gpu);
    a.columns = device_bytes(blocks->columns, gpu);
    a.values = device_bytes(detail::block_values(host, *blocks), gpu);
  } else {
    const bool coo = path == CusparsePath::coo_alg1 || path == CusparsePath::coo_alg2;
    a.row_map = coo ? row_of_each_entry(host.row_offsets, device.row_offsets, gpu)
                    : device_bytes(device.row_offsets, gpu);
    a.columns = device_bytes(device.columns, gpu);
    a.values = device_bytes(device.values, gpu);
  }
  return a;
}

/// cuSPARSE is quicker with 32-bit indices, so it gets them wherever they suffice.
template <Scalar T, Index I>
CusparseMatrix convert_narrowly(const GpuKernelInput<T, I>& input, CusparsePath path,
                                int slice_height) {
  if constexpr (sizeof(I) > sizeof(int)) {
    const auto& [host, device, gpu] = input;
    std::int64_t slots = host.nnz();
    if (slice_height > 0) slots += sliced_ell_footprint(host, {.height = slice_height}).padding;
    if (std::max({host.rows, host.cols, slots}) < std::numeric_limits<int>::max()) {
      const std::vector<int> offsets(host.row_offsets.begin(), host.row_offsets.end());
      const std::vector<int> columns(host.columns.begin(), host.columns.end());
      const auto device_offsets = to_device(offsets, gpu);
      const auto device_columns = to_device(columns, gpu);
      return convert<T, int>({{host.rows, host.cols, offsets, columns, host.values},
                              {host.rows, host.cols, device_offsets, device_columns, device.values},
                              gpu},
                             path, slice_height);
    }
  }
  return convert(input, path, slice_height);
}

template <Scalar T>
class CusparseKernel final : public SpmvKernel<T, Gpu> {
 public:
  template <Index I>
  CusparseKernel(const GpuKernelInput<T, I>& input, CusparsePath path, int slice_height)
      : SpmvKernel<T, Gpu>(input.host, input.gpu),
        product_(convert_narrowly(input, path, slice_height), input.gpu) {}

  std::size_t bytes() const override { return product_.bytes(); }

 private:
  void multiply(T alpha, const T* x, T beta, T* y) const override {
    // cuSPARSE reads complex scalars as CUDA's types, which are aligned more strictly.
    alignas(sizeof(T)) const T aligned_alpha = alpha;
    alignas(sizeof(T)) const T aligned_beta = beta;
    product_.multiply(&aligned_alpha, x, &aligned_beta, y);
  }

  detail::CusparseProduct product_;
};

struct NamedPath {
  const char* name;
  CusparsePath path;
  int slice_height = 0;
};

constexpr NamedPath paths[] = {
    {"cusparse-csr-alg1", CusparsePath::csr_alg1},
    {"cusparse-csr-alg2", CusparsePath::csr_alg2},
    {"cusparse-coo-alg1", CusparsePath::coo_alg1},
    {"cusparse-coo-alg2", CusparsePath::coo_alg2},
#if TAMIS_CUSPARSE_HAS_SLICED_ELL
    {"cusparse-sell-32", CusparsePath::sliced_ell, 32},
    {"cusparse-sell-64", CusparsePath::sliced_ell, 64},
    {"cusparse-sell-128", CusparsePath::sliced_ell, 128},
    {"cusparse-sell-256", CusparsePath::sliced_ell, 256},
#endif
#if TAMIS_CUSPARSE_HAS_BSR
    {"cusparse-bsr", CusparsePath::bsr},
#endif
    {"cusparse-bsrmv", CusparsePath::legacy_bsr},
};

}  // namespace

template <Scalar T, Index I>
std::vector<KernelEntry<T, I>> cusparse_kernels() {
  std::vector<KernelEntry<T, I>> entries;
  for (const NamedPath& named : paths) {
    entries.push_back({named.name, [named](const GpuKernelInput<T, I>& input) {
                         return std::unique_ptr<SpmvKernel<T, Gpu>>(
                             new CusparseKernel<T>(input, named.path, named.slice_height));
                       }});
  }
  return entries;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): I is a type.
#define TAMIS_INSTANTIATE(T, I) template std::vector<KernelEntry<T, I>> cusparse_kernels();
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
