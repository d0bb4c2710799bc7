// An order of elimination that makes little fill.
#pragma once

#include <vector>

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

/// `neighbours` is an undirected graph: each link is listed at both ends, and may be repeated.
std::vector<u32> minimum_degree_order(std::vector<std::vector<u32>> neighbours);

}  // namespace tamis::detail
