// Software prefetching for sweeps over long arrays.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/runtime/host_buffer.hpp"

namespace tamis::detail::cpu {

/// Asks for the `Count` elements that lie some way past `place`, which a sweep will reach soon. The
/// hardware's own prefetcher stops at each page, and alone keeps too few lines in flight for a core
/// to get its share of the bandwidth. `Bytes` only keeps apart the copies for each instruction set.
template <int Bytes = 0, int Count = 1, class Element>
[[gnu::always_inline]] inline void prefetch_ahead(const Element* place) {
  constexpr std::size_t distance = 4096;
  for (std::size_t offset = 0; offset < Count * sizeof(Element); offset += cache_line) {
    // An integer, since the address may lie past the array.
    const auto address = reinterpret_cast<std::uintptr_t>(place) + distance + offset;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address));
  }
}

}  // namespace tamis::detail::cpu
