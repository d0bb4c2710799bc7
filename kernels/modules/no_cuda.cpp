// The modules of a build without CUDA.
#include "src/runtime/no_cuda.hpp"

#include "kernels/modules/median/median.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/bytes.hpp"
#include "tamis/histogram.hpp"
#include "tamis/lzss.hpp"
#include "tamis/statistics.hpp"

namespace tamis {

using detail::throw_no_cuda;
using In = DeviceSpan<const std::uint8_t>;
using Out = DeviceSpan<std::uint8_t>;

void transform_bytes(UnaryByteOp, In, Out, Gpu) { throw_no_cuda(); }
void transform_bytes(BinaryByteOp, In, In, Out, Gpu) { throw_no_cuda(); }
void select_bytes(In, In, In, Out, Gpu) { throw_no_cuda(); }
void count_bits(In, DeviceSpan<std::uint64_t>, Gpu) { throw_no_cuda(); }
void histogram(ByteSamples<Gpu>, DeviceSpan<std::uint64_t>, Gpu) { throw_no_cuda(); }
void histogram(WideSamples<Gpu>, BinRange, DeviceSpan<std::uint64_t>, Gpu) { throw_no_cuda(); }
void quantiles(DeviceSpan<const std::uint64_t>, std::span<const double>, DeviceSpan<std::int64_t>,
               Gpu) {
  throw_no_cuda();
}
void lzss_decode_blocks(In, DeviceSpan<const LzssBlock>, Out, DeviceSpan<LzssStatus>, Gpu) {
  throw_no_cuda();
}

template <Scalar T, Index I>
RowLengths row_lengths(DeviceCsrView<T, I>, Gpu) {
  throw_no_cuda();
}
#define TAMIS_INSTANTIATE(T, I) template RowLengths row_lengths(DeviceCsrView<T, I>, Gpu);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

template <Pixel T>
void median_filter(PitchedView<const std::type_identity_t<T>>, PitchedView<T>, MedianOptions, Gpu) {
  throw_no_cuda();
}
TAMIS_INSTANTIATE_MEDIAN(Gpu)

}  // namespace tamis
