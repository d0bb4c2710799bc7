// The byte operations of a build without CUDA.
#include "src/runtime/no_cuda.hpp"

#include "tamis/bytes.hpp"

namespace tamis {

using In = DeviceSpan<const std::uint8_t>;
using Out = DeviceSpan<std::uint8_t>;

void transform_bytes(UnaryByteOp, In, Out, Gpu) { detail::throw_no_cuda(); }
void transform_bytes(BinaryByteOp, In, In, Out, Gpu) { detail::throw_no_cuda(); }
void select_bytes(In, In, In, Out, Gpu) { detail::throw_no_cuda(); }
void count_bits(In, DeviceSpan<std::uint64_t>, Gpu) { detail::throw_no_cuda(); }

}  // namespace tamis
