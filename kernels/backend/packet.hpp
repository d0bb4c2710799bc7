// The values that one load or store moves.
#pragma once

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

template <class V>
inline constexpr int packet_values = packet_bytes / sizeof(V);

/// With less `Alignment` than its size, it takes several accesses.
template <class V, int Alignment>
struct alignas(Alignment) Packet {
  V values[packet_values<V>];
};

template <class... V>
TAMIS_HOST_DEVICE bool all_aligned(const V*... vectors) {
  return (misalignment(vectors) | ...) == 0;
}

}  // namespace tamis::detail
