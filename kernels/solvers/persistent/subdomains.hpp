// A small matrix's slices, shared out among the blocks of a persistent kernel.
//
// A block's subdomain is a run of slices, and so of rows. Its halo is the other rows that their
// columns name. The block numbers its own rows first, and then its halo.
#pragma once

#include <cstddef>
#include <optional>

#include "kernels/spmv/plan/slices/layout.hpp"

namespace tamis::detail::persistent {

/// One warp adds up all blocks' sums, and each of its lanes takes this many.
inline constexpr u32 blocks_a_lane = 4;
inline constexpr u32 most_blocks = blocks_a_lane * warp_size;

struct alignas(16) Subdomain {
  u32 first_slice;
  u32 slices;
  u32 first_row;
  u32 rows;
  u32 halo_rows;

  /// Threads take elements in pairs, so each part is padded to an even length.
  TAMIS_HOST_DEVICE u32 halo_begin() const { return rows + rows % 2; }
  TAMIS_HOST_DEVICE u32 elements() const { return halo_begin() + halo_rows + halo_rows % 2; }
};

/// The columns of one lane of a slice, in its block's numbering.
struct alignas(16) LocalColumns {
  u16 of_step[short_lane_entries];
};

struct Subdomains {
  DeviceBuffer<Subdomain> of_block;
  DeviceBuffer<LocalColumns> columns;
  DeviceBuffer<u32> halos;  ///< `halo_room` for each block
  u32 halo_room = 0;
  u32 most_slices = 0;
  u32 most_elements = 0;
};

/// The shared memory that a block has, and what it needs.
struct Budget {
  std::size_t bytes;
  std::size_t slice_bytes;
  std::size_t element_bytes;  ///< in all the vectors, and in the list of the halo

  std::size_t need(std::size_t slices, std::size_t elements) const {
    return slices * slice_bytes + elements * element_bytes;
  }
};

/// Nothing if a block would exceed its budget. The slices are those of a whole square matrix.
/// Allocates and synchronises.
std::optional<Subdomains> find_subdomains(const SliceLayout& layout, u32 rows, Budget budget,
                                          Gpu gpu);

}  // namespace tamis::detail::persistent
