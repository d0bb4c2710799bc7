// Tiles: the layout for a symmetric or Hermitian matrix, which stores most values once.
//
// A tile is one block's work: a cluster of the matrix's graph, of a few hundred nodes. A node is a
// row, or the two or three rows of a matrix that is made of small dense blocks. The block copies to
// shared memory the x of its nodes, and of their neighbours in other tiles: its halo.
//
// Two entries that mirror each other within a tile, with equal bits, are a pair, stored once. The
// node i that owns a pair adds a x[j] to its own sum, and writes a x[i] to one of node j's slots,
// which j adds up after a barrier. Every other entry is stored by itself.
//
// A tile's entries are one list, node after node, which is cut into equal runs for its threads.
// Each node's entries begin with its diagonal one, or with a blank if it has none.
#pragma once

#include <cstddef>

#include "kernels/spmv/plan/layout.hpp"

namespace tamis::detail {

/// An entry's 16-bit code. Below `first_marked`, it is the column's place in the staged x. From
/// there on it is `mark * nodes + j`, for a node j of the tile.
struct TileCode {
  static constexpr u32 first_marked = 0x8000;
  enum Mark : u32 { blank, diagonal, first_slot };
};

struct TileShape {
  static constexpr u32 threads = 256;

  u32 node_rows;
  u32 nodes;  ///< the most in a tile; a power of two, up to twice the threads
  u32 slots;  ///< of each node

  /// A lane loads this many entries of its run at once.
  TAMIS_HOST_DEVICE static constexpr u32 batch(u32 node_rows) { return node_rows == 1 ? 4 : 2; }

  /// How many tiles a multiprocessor should hold. Floats are bound by the arithmetic, which more
  /// warps hide. Wider values are bound by memory, and spend the registers on loads in flight.
  static constexpr u32 blocks(u32 node_rows, std::size_t value_bytes) {
    return node_rows * value_bytes <= 4 ? 8 : node_rows * value_bytes <= 16 ? 4 : 2;
  }

  TAMIS_HOST_DEVICE u32 code(u32 mark, u32 node) const {
    return TileCode::first_marked + mark * nodes + node;
  }
  /// The staged x is that of the tile's nodes, a zero for padding, and the halo's.
  TAMIS_HOST_DEVICE u32 padding_code() const { return nodes; }
  TAMIS_HOST_DEVICE u32 first_halo_code() const { return nodes + 1; }

  /// Shared memory begins with each node's own sum, then its first slot, and so on. Then each
  /// thread has a carry: its sum for the node that its run starts in the middle of.
  TAMIS_HOST_DEVICE u32 first_carry() const { return (slots + 1) * nodes; }
  TAMIS_HOST_DEVICE u32 first_staged() const { return first_carry() + threads; }
  std::size_t shared_values(u32 halo) const {
    return std::size_t{node_rows} * (first_staged() + first_halo_code() + halo);
  }
};

/// Each warp stores a batch of every lane's run, then the next batch, and so on. A batch's values
/// are in pieces of two, of which the lanes' first come together, then their second.
struct alignas(16) Tile {
  u32 first_batch;
  u16 batches;  ///< of each warp
  u16 runs;
  u32 first_staged;
  u32 staged;
};

/// Where a node's sums are, apart from its own.
struct NodeSums {
  u16 bits;

  static TAMIS_HOST_DEVICE NodeSums make(u32 slots, u32 last_carry) {
    return {static_cast<u16>(slots | last_carry << 6)};
  }
  TAMIS_HOST_DEVICE u32 slots() const { return bits & 63; }
  /// Its first follows the last of the node before.
  TAMIS_HOST_DEVICE u32 last_carry() const { return bits >> 6; }
};

struct TileLayout {
  TileShape shape;
  bool hermitian = false;
  DeviceBuffer<Tile> tiles{};
  DeviceBuffer<u32> staged{};  ///< the node whose x each tile stages at each place, or `none`
  DeviceBuffer<NodeSums> sums{};
  DeviceBuffer<u16> run_nodes{};  ///< for each thread, the node that its run starts in
  DeviceBuffer<u16> codes{};
  std::size_t shared_bytes = 0;
  u32 wave = 0;                                       ///< about how many tiles run at once
  double stored_share = 0;                            ///< of the entries
  bool clustered = false;                             ///< otherwise, a tile's nodes are consecutive
  static constexpr DeviceSpan<const Piece> pieces{};  ///< no row is ever split

  u32 count() const { return static_cast<u32>(tiles.size()); }
  u32 warps() const { return count() * (TileShape::threads / warp_size); }
  std::size_t bytes() const {
    return tiles.size_bytes() + staged.size_bytes() + sums.size_bytes() + run_nodes.size_bytes() +
           codes.size_bytes();
  }
};

/// Whether a sample of a square matrix's entries is symmetric, and not on diagonals that bands
/// take.
bool looks_fit_for_tiles(Pattern pattern, ValueBits values, Gpu gpu);

/// Takes a whole square matrix, leaving any very long rows to slices, or returns false.
bool try_tiles(Arranger& rows);

Description describe(const TileLayout& layout);

}  // namespace tamis::detail
