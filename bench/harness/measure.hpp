// `measure`, for a caller that wants to hear of each step.
#pragma once

#include <functional>

#include "bench/harness/stage.hpp"

namespace tamis::bench {

/// How the reason starts, for a kernel that is skipped for lack of memory.
inline constexpr const char* no_memory = "too large: ";

/// Gets the result so far: once the matrix is ready, and after each kernel.
using Progress = std::function<void(const Result&)>;

/// Adds a measurement for each kernel to `result`, which has the machine and the matrix's facts.
void measure_each(Result& result, const std::vector<KernelName>& kernels,
                  const MakeStage& make_stage, const Progress& progress);

/// Completes `result`, which has the machine and the matrix's name.
template <Scalar T, Index I>
void measure_into(Result& result, CsrView<T, I> matrix, const KernelList<T, I>& kernels,
                  const Progress& progress);

}  // namespace tamis::bench
