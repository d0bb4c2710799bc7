// Substitution with a triangular matrix whose rows are stored level by level.
#pragma once

#include <vector>

#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// Row i sets x[u] = inverse_diagonal[u] (b[u] - the row times x), where u is `unknowns[i]`.
template <class V>
struct Substitution {
  CsrPattern<u32> pattern;  ///< without the diagonal; a column is an index into x
  const u32* unknowns;      ///< null if u is i
  const V* values;
  const V* inverse_diagonal;  ///< null if it is all ones
  const V* b;
  V* x;        ///< may be b
  V* spare{};  ///< if it is, room for `Sweep::spare_size` values

  TAMIS_HOST_DEVICE u32 unknown_of(u32 row) const {
    return unknowns != nullptr ? unknowns[row] : row;
  }
};

enum class Direction { forwards, backwards };

/// A lane of a GPU's warp loads so many entries at once, and the warp a chunk.
inline constexpr u32 sweep_loads = 4;
inline constexpr u32 sweep_chunk = sweep_loads * warp_size;

/// The consecutive rows of one level that a GPU's warp solves.
struct alignas(16) WarpShare {
  static constexpr u32 no_gate = ~0U;

  u32 first_row;
  u32 gate;  ///< a row of a level shortly before, until which the warp needn't look for its x
  u32 rows;
  u32 lanes;  ///< of each row; a power of two
};

/// The schedule for one pattern.
template <class Where>
class Sweep {
 public:
  Sweep() = default;
  /// A CPU's one thread takes every row in turn.
  explicit Sweep(Direction direction) : direction_(direction) {}
  /// Level k has the rows from `starts[k]` up to `starts[k + 1]`, which need only the levels that
  /// come before it in that direction. Allocates and synchronises.
  Sweep(CsrPattern<u32> pattern, const std::vector<u32>& starts, Direction direction, Where where);

  /// Enqueues a substitution with that pattern.
  template <class V>
  void run(const Substitution<V>& substitution, Where on) const;

  std::size_t spare_size() const { return shares_.empty() ? 0 : starts_.back(); }

  /// Of each level, and then the number of entries.
  const std::vector<u32>& first_entries() const { return first_entries_; }

 private:
  std::vector<u32> starts_;
  std::vector<u32> first_entries_;
  /// Where a GPU takes all levels in one launch, in the order of their turns.
  Array<WarpShare, Where> shares_{};
  Direction direction_{};
};

}  // namespace tamis::detail
