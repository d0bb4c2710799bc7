// The histograms of a build without CUDA.
#include "src/runtime/no_cuda.hpp"

#include "src/runtime/instantiate.hpp"
#include "tamis/histogram.hpp"
#include "tamis/statistics.hpp"

namespace tamis {

using detail::throw_no_cuda;

void histogram(ByteSamples<Gpu>, DeviceSpan<std::uint64_t>, Gpu) { throw_no_cuda(); }
void histogram(WideSamples<Gpu>, BinRange, DeviceSpan<std::uint64_t>, Gpu) { throw_no_cuda(); }

void quantiles(DeviceSpan<const std::uint64_t>, std::span<const double>, DeviceSpan<std::int64_t>,
               Gpu) {
  throw_no_cuda();
}

template <Scalar T, Index I>
RowLengths row_lengths(DeviceCsrView<T, I>, Gpu) {
  throw_no_cuda();
}

#define TAMIS_INSTANTIATE(T, I) template RowLengths row_lengths(DeviceCsrView<T, I>, Gpu);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
