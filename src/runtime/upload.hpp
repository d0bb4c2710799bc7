// Copying ordinary host memory to a GPU at the speed of the bus.
#pragma once

#include <cstddef>

#include "tamis/stream.hpp"

namespace tamis::detail {

/// Copies in the order of `stream`, and synchronises. The first large one pins 32 MiB for good.
void upload(const void* from, std::size_t bytes, void* to, Stream stream);

}  // namespace tamis::detail
