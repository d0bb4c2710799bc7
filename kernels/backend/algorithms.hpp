// The scans and sorts that set-up needs. Each allocates its scratch. Counts, keys and origins are
// unsigned, with 32 or 64 bits; 64-bit origins need 64-bit keys.
#pragma once

#include "kernels/backend/array.hpp"
#include "src/runtime/host_device.hpp"

namespace tamis::detail {

/// Turns n counts and a spare last element into n + 1 offsets, and returns the total. Synchronises.
template <class Count>
Count counts_to_offsets(DeviceBuffer<Count>& counts, Gpu gpu);
template <class Count>
Count counts_to_offsets(HostBuffer<Count>& counts, Cpu cpu);

/// Sorts `keys`, stably, by their bits from `begin_bit` up to `end_bit`, and returns where each one
/// came from.
template <class Origin = u32, class Key>
DeviceBuffer<Origin> sort_keys(DeviceBuffer<Key>& keys, int begin_bit, int end_bit, Gpu gpu);
template <class Origin = u32, class Key>
HostBuffer<Origin> sort_keys(HostBuffer<Key>& keys, int begin_bit, int end_bit, Cpu cpu);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE_ALGORITHMS(Buffer, Where)                   \
  template u32 counts_to_offsets(Buffer<u32>&, Where);                \
  template u64 counts_to_offsets(Buffer<u64>&, Where);                \
  template Buffer<u32> sort_keys<u32>(Buffer<u32>&, int, int, Where); \
  template Buffer<u32> sort_keys<u32>(Buffer<u64>&, int, int, Where); \
  template Buffer<u64> sort_keys<u64>(Buffer<u64>&, int, int, Where);
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tamis::detail
