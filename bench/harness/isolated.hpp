// Measuring in child processes, because an illegal address leaves a CUDA process beyond repair.
//
// Neither CUDA nor OpenMP survives a fork, so the calling process must not have used them.
#pragma once

#include <functional>
#include <span>

#include "bench/harness/measure.hpp"
#include "bench/suites/cases.hpp"
#include "src/peers/kernels.hpp"

namespace tamis::bench {

/// Throws Error if the child fails.
Machine measure_machine_in_child(MachineOptions options);

/// What a child does: `measure_into`, with these kernels.
using Job = std::function<void(Result&, std::span<const KernelName>, const Progress&)>;

/// Loads the matrix, and takes the kernels from `all_kernels`.
Job job_for(const Case& matrix, bool single_precision);

/// Adds a measurement to `result` for each kernel. One that crashes or breaks the GPU gets an
/// error, and a new child takes the rest. All that are left get an error if the matrix fails to
/// load, or at the time limit, where 0 is none. So do those of a side where no kernel had the
/// memory.
void measure_in_children(Result& result, std::span<const KernelName> kernels, const Job& job,
                         const Progress& progress, double limit_seconds = 0);

}  // namespace tamis::bench
