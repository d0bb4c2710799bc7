// The LZSS decoder of a build without CUDA.
#include "src/runtime/no_cuda.hpp"

#include "tamis/lzss.hpp"

namespace tamis {

void lzss_decode_blocks(DeviceSpan<const std::uint8_t>, DeviceSpan<const LzssBlock>,
                        DeviceSpan<std::uint8_t>, DeviceSpan<LzssStatus>, Gpu) {
  detail::throw_no_cuda();
}

}  // namespace tamis
