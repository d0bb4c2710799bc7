// The same operations by other libraries, each at its best: nothing is allocated while timed.
#pragma once

#include <functional>
#include <span>

#include "bench/suites/primitives/workloads.hpp"
#include "tamis/where.hpp"

namespace tamis::micro {

struct DeviceOperands {
  DeviceSpan<const double> values;
  DeviceSpan<const int> indices;
  DeviceSpan<double> out;
  Gpu gpu;
};

using Call = std::function<void()>;

/// On one thread, as Eigen does all four.
void run_eigen(Operation operation, const Data& data, std::span<double> out);

/// `gather`, `scatter`, or `reduce_by_key` with a key for each value made beforehand.
Call thrust_call(Operation operation, DeviceOperands operands);

/// Either sum. `thrust::reduce` is CUB's, followed by a copy to the host and a wait.
Call cub_call(Operation operation, DeviceOperands operands);

}  // namespace tamis::micro
