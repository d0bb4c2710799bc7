#include "src/mpi/split_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::mpi::detail {

template <Scalar T>
SplitColumns<T> split_columns(CsrView<T, std::int64_t> rows, Share own_cols, bool with_origins) {
  using tamis::detail::host_array;
  validate(rows);
  if (std::max(rows.rows, own_cols.count) > std::numeric_limits<std::int32_t>::max()) {
    throw ArgumentError(fmt::format("its share is {} x {}; a rank takes fewer than 2^31 of either",
                                    rows.rows, own_cols.count));
  }
  const auto is_own = [&](std::int64_t column) {
    return own_cols.first <= column && column - own_cols.first < own_cols.count;
  };
  const std::int64_t own_entries = std::ranges::count_if(rows.columns, is_own);
  SplitColumns<T> split{{rows.rows, own_cols.count, host_array<std::int64_t>(rows.rows + 1),
                         host_array<std::int64_t>(own_entries), host_array<T>(own_entries)},
                        {0,
                         0,
                         {0},
                         host_array<std::int64_t>(rows.nnz() - own_entries),
                         host_array<T>(rows.nnz() - own_entries)}};
  auto& [local, halo, halo_rows, ghosts, origins] = split;
  if (with_origins) origins = host_array<std::int64_t>(rows.nnz());

  std::int64_t in_local = 0;
  std::int64_t in_halo = 0;
  for (std::int64_t row = 0; row < rows.rows && rows.nnz() > 0; ++row) {
    for (auto entry = rows.row_offsets[row]; entry < rows.row_offsets[row + 1]; ++entry) {
      const std::int64_t column = rows.columns[entry];
      if (with_origins) origins[is_own(column) ? in_local : own_entries + in_halo] = entry;
      if (is_own(column)) {
        local.columns[in_local] = column - own_cols.first;
        local.values[in_local++] = rows.values[entry];
      } else {
        halo.columns[in_halo] = column;
        halo.values[in_halo++] = rows.values[entry];
      }
    }
    local.row_offsets[row + 1] = in_local;
    if (in_halo == halo.row_offsets.back()) continue;
    halo.row_offsets.push_back(in_halo);
    halo_rows.push_back(static_cast<std::int32_t>(row));
  }

  ghosts = halo.columns;
  std::ranges::sort(ghosts);
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  for (std::int64_t& column : halo.columns) {
    column = std::ranges::lower_bound(ghosts, column) - ghosts.begin();
  }
  halo.rows = std::ssize(halo_rows);
  halo.cols = std::ssize(ghosts);
  return split;
}

#define TAMIS_INSTANTIATE(T) \
  template SplitColumns<T> split_columns(CsrView<T, std::int64_t>, Share, bool);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::mpi::detail
