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
  V* x;  ///< may be b

  TAMIS_HOST_DEVICE u32 unknown_of(u32 row) const {
    return unknowns != nullptr ? unknowns[row] : row;
  }
};

/// One launch: a level with work for many blocks, or a run of levels that one block goes through.
struct SweepStage {
  u32 first_level;
  u32 end_level;
  u32 first_row;
  u32 end_row;
  u32 warp_rows;  ///< 0 in a run

  bool is_run() const { return warp_rows == 0; }
};

enum class Direction { forwards, backwards };

/// The schedule for one pattern.
template <class Where>
class Sweep {
 public:
  Sweep() = default;
  /// Level k has the rows from `starts[k]` up to `starts[k + 1]`, which need only the levels that
  /// come before it in that direction. Allocates and synchronises.
  Sweep(CsrPattern<u32> pattern, const std::vector<u32>& starts, Direction direction, Where where);

  /// Enqueues a substitution with that pattern.
  template <class V>
  void run(const Substitution<V>& substitution, Where on) const;

  /// Of each level, and then the number of entries.
  const std::vector<u32>& first_entries() const { return first_entries_; }

 private:
  std::vector<SweepStage> stages_;
  Array<u32, Where> starts_{};
  std::vector<u32> first_entries_;
  Direction direction_{};
};

}  // namespace tamis::detail
