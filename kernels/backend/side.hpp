// A source that is written once for both sides is compiled twice: by the host compiler with `Side`
// as Cpu, and by nvcc with it as Gpu. It ends by instantiating its templates for `Side`.
#pragma once

#include "src/runtime/host_device.hpp"
#include "tamis/where.hpp"

#ifdef __CUDACC__
#define TAMIS_GPU_SIDE
#define TAMIS_LAMBDA __device__
#else
#define TAMIS_LAMBDA
#endif

namespace tamis::detail {

#ifdef TAMIS_GPU_SIDE
using Side = Gpu;
#else
using Side = Cpu;
#endif

}  // namespace tamis::detail
