// The definitions of the runner of this source's side.
#pragma once

#include "kernels/backend/side.hpp"

#ifndef TAMIS_GPU_SIDE
#include "kernels/backend/cpu/run_pass.hpp"
#elif TAMIS_HAS_CUDA
#include "kernels/backend/gpu/run_pass.cuh"
#else
#include "kernels/backend/no_cuda.hpp"
#endif
