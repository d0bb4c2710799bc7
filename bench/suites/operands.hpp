// Vectors for the benchmarks, and putting operands on the side that is timed.
#pragma once

#include <cstdint>
#include <vector>

#include "tamis/csr.hpp"

namespace tamis::bench {

/// 1, 1.125, ... 1.75, and again: unlike a constant, it is not near a Laplacian's null space.
inline std::vector<double> sawtooth(std::int64_t size) {
  std::vector<double> elements(size);
  for (std::int64_t i = 0; i < size; ++i) elements[i] = 1 + static_cast<double>(i % 7) / 8;
  return elements;
}

/// A copy of a vector or a matrix.
auto placed(const auto& host, Gpu gpu) { return to_device(host, gpu); }
auto placed(const auto& host, Cpu) { return host; }

}  // namespace tamis::bench
