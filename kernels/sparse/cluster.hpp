// Cutting a matrix's graph into compact clusters, whatever the order of its rows.
#pragma once

#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

template <class Where>
struct Clusters {
  Array<u32, Where> cluster_of;
  Array<u32, Where> members;  ///< rows, cluster after cluster, rising within each
  /// Where each cluster's members begin, and the last one's end. That last cluster is the rows
  /// which no seed reached, and may be empty. Rows that were left out come after it.
  Array<u32, Where> offsets;
};

/// Rows whose group has a flag that isn't 0. With no flags, there are none.
struct FlaggedRows {
  const u8* groups = nullptr;
  u32 group_rows = 1;

  TAMIS_HOST_DEVICE bool contains(u32 row) const {
    return groups != nullptr && groups[row / group_rows] != 0;
  }
};

/// Picks one row in `mean_size` as a seed, and gives each row to the nearest seed. Clusters are in
/// the order of their seeds, and their sizes vary by about half. The pattern is square. A thread
/// walks a row, so very long ones should be left out. Allocates
/// and synchronises.
template <class Where>
Clusters<Where> cluster_graph(CsrPattern<u32> pattern, u32 mean_size, FlaggedRows left_out,
                              Where where);

}  // namespace tamis::detail
