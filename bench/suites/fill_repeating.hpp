// Gigabytes of input on the GPU, from a short pattern on the host.
#pragma once

#include <algorithm>
#include <span>

#include "tamis/buffer.hpp"

namespace tamis::bench {

/// Synchronises the stream.
template <class T>
void fill_repeating(DeviceSpan<T> all, const auto& pattern, Stream stream) {
  const std::size_t first = std::min(pattern.size(), all.size());
  copy(std::span<const T>(pattern.data(), first), all.subspan(0, first), stream);
  for (std::size_t done = first; done < all.size(); done *= 2) {
    const std::size_t more = std::min(done, all.size() - done);
    copy(all.subspan(0, more), all.subspan(done, more), stream);
  }
  stream.synchronize();
}

}  // namespace tamis::bench
