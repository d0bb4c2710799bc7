// Groups the rows of a symmetric matrix so that most twins lie within a group, whatever the
// caller's numbering. The groups depend on the matrix alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/sparse/pattern.hpp"
#include "src/runtime/host_buffer.hpp"
#include "src/spmv/cpu/symmetry.hpp"

namespace tamis::detail::cpu {

/// A product keeps a tile's x on its stack in this many bytes, and its y likewise.
inline constexpr std::size_t max_tile_bytes = 64 << 10;

struct Tiles {
  HostBuffer<std::uint32_t> rows{};    ///< tile after tile, rising within each
  HostBuffer<std::uint32_t> places{};  ///< of each row in `rows`
  std::vector<std::uint32_t> ends{};   ///< of each tile in `rows`
};

/// None, unless they would hold many more of `pairs` than ordinary blocks do. The matrix is square.
template <class U>
Tiles find_tiles(CsrPattern<U> pattern, std::span<const SampledPair> pairs, std::size_t value_bytes,
                 Cpu cpu);

}  // namespace tamis::detail::cpu
