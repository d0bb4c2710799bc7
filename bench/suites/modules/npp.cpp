// Built only where NPP is found.
#if __has_include(<npp.h>)
#include <npp.h>

#include <memory>

#include "bench/suites/modules/rivals.hpp"
#include "src/runtime/cuda.hpp"

namespace tamis::bench {
namespace {

void check(NppStatus status) {
  if (status != NPP_SUCCESS) throw CudaError("NPP answered " + std::to_string(status));
}

NppStreamContext context_of(Stream stream) {
  NppStreamContext context{};
  context.hStream = stream;
  context.nCudaDeviceId = detail::current_device();
  cudaDeviceProp device{};
  detail::check(cudaGetDeviceProperties(&device, context.nCudaDeviceId), "describe the GPU");
  detail::check(cudaStreamGetFlags(stream, &context.nStreamFlags), "describe a stream");
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

}  // namespace

Work npp_median(PitchedView<const std::uint8_t> image, PitchedView<std::uint8_t> out, int size,
                Gpu gpu) {
  const NppStreamContext context = context_of(gpu.stream);
  const NppiSize shape{static_cast<int>(image.width()), static_cast<int>(image.height())};
  Npp32u scratch_bytes = 0;
  check(nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx(shape, {size, size}, &scratch_bytes,
                                                       NPP_BORDER_REPLICATE, context));
  const auto scratch = std::make_shared<DeviceBuffer<Npp8u>>(scratch_bytes + 1, gpu);
  return [=] {
    check(nppiFilterMedianBorder_8u_C1R_Ctx(
        image.data(), image.pitch_bytes(), shape, {0, 0}, out.data(), out.pitch_bytes(), shape,
        {size, size}, {size / 2, size / 2}, scratch->data(), NPP_BORDER_REPLICATE, context));
  };
}

}  // namespace tamis::bench
#endif
