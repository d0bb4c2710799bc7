// Turns a matrix into each of cuSPARSE's formats, and lists the paths.
#include <algorithm>
#include <limits>
#include <span>

#include "src/cusparse/bsr.hpp"
#include "src/cusparse/product.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/cusparse.hpp"
#include "tamis/formats.hpp"

namespace tamis {
namespace {

using detail::CusparseArrays;
using detail::CusparsePath;
using Format = detail::CusparseFormat;
using Bytes = DeviceBuffer<std::byte>;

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
CusparseArrays convert(const GpuKernelInput<T, I>& input, CusparsePath path) {
  const auto& [host, device, gpu] = input;
  CusparseArrays a{sizeof(I) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I};
  if (host.nnz() == 0) return a;
  if (path.format == Format::sliced_ell) {
    const SlicedEll<T, I> slices = to_sliced_ell(host, {.height = path.slice_height});
    a.group_rows = path.slice_height;
    a.row_map = device_bytes(slices.slice_offsets, gpu);
    a.columns = device_bytes(slices.columns, gpu);
    a.values = device_bytes(slices.values, gpu);
  } else if (path.format == Format::bsr || path.format == Format::legacy_bsr) {
    const auto blocks = detail::best_blocks(host);
    if (!blocks) {
      throw UnsuitableFormatError("no square blocks of 2 to 8 rows fit the matrix; use CSR");
    }
    a.group_rows = blocks->block_size;
    a.row_map = device_bytes(blocks->row_offsets, gpu);
    a.columns = device_bytes(blocks->columns, gpu);
    a.values = device_bytes(detail::block_values(host, *blocks), gpu);
  } else {
    a.row_map = path.format == Format::coo
                    ? row_of_each_entry(host.row_offsets, device.row_offsets, gpu)
                    : device_bytes(device.row_offsets, gpu);
    a.columns = device_bytes(device.columns, gpu);
    a.values = device_bytes(device.values, gpu);
  }
  return a;
}

/// cuSPARSE is quicker with 32-bit indices, so it gets them wherever they suffice.
template <Scalar T, Index I>
CusparseArrays convert_narrowly(const GpuKernelInput<T, I>& input, CusparsePath path) {
  if constexpr (sizeof(I) > sizeof(int)) {
    const auto& [host, device, gpu] = input;
    std::int64_t slots = host.nnz();
    if (path.slice_height > 0)
      slots += sliced_ell_footprint(host, {.height = path.slice_height}).padding;
    if (std::max({host.rows, host.cols, slots}) < std::numeric_limits<int>::max()) {
      const std::vector<int> offsets(host.row_offsets.begin(), host.row_offsets.end());
      const std::vector<int> columns(host.columns.begin(), host.columns.end());
      const auto device_offsets = to_device(offsets, gpu);
      const auto device_columns = to_device(columns, gpu);
      return convert<T, int>({{host.rows, host.cols, offsets, columns, host.values},
                              {host.rows, host.cols, device_offsets, device_columns, device.values},
                              gpu},
                             path);
    }
  }
  return convert(input, path);
}

constexpr CusparsePath paths[] = {
    {"cusparse-csr-alg1", Format::csr, CUSPARSE_SPMV_CSR_ALG1},
    {"cusparse-csr-alg2", Format::csr, CUSPARSE_SPMV_CSR_ALG2},
    {"cusparse-coo-alg1", Format::coo, CUSPARSE_SPMV_COO_ALG1},
    {"cusparse-coo-alg2", Format::coo, CUSPARSE_SPMV_COO_ALG2},
#if TAMIS_CUSPARSE_HAS_SLICED_ELL
    {"cusparse-sell-32", Format::sliced_ell, CUSPARSE_SPMV_SELL_ALG1, 32},
    {"cusparse-sell-64", Format::sliced_ell, CUSPARSE_SPMV_SELL_ALG1, 64},
    {"cusparse-sell-128", Format::sliced_ell, CUSPARSE_SPMV_SELL_ALG1, 128},
    {"cusparse-sell-256", Format::sliced_ell, CUSPARSE_SPMV_SELL_ALG1, 256},
#endif
#if TAMIS_CUSPARSE_HAS_BSR
    {"cusparse-bsr", Format::bsr, CUSPARSE_SPMV_BSR_ALG1},
#endif
    {"cusparse-bsrmv", Format::legacy_bsr, CUSPARSE_SPMV_ALG_DEFAULT},
};

}  // namespace

template <Scalar T, Index I>
std::vector<KernelEntry<T, I>> cusparse_kernels() {
  std::vector<KernelEntry<T, I>> entries;
  for (const CusparsePath& path : paths) {
    const auto make =
        [path](const GpuKernelInput<T, I>& input) -> std::unique_ptr<SpmvKernel<T, Gpu>> {
      return std::make_unique<detail::CusparseKernel<T>>(input.host, path,
                                                         convert_narrowly(input, path), input.gpu);
    };
    entries.push_back({path.name, make});
  }
  return entries;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): I is a type.
#define TAMIS_INSTANTIATE(T, I) template std::vector<KernelEntry<T, I>> cusparse_kernels();
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
