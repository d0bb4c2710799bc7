// A rank's rows as two matrices: the columns whose x it holds, and those of its halo.
#pragma once

#include <cstdint>
#include <vector>

#include "tamis/mpi.hpp"

namespace tamis::mpi::detail {

template <Scalar T>
struct SplitColumns {
  Csr<T, std::int64_t> local;  ///< columns count from the rank's first
  Csr<T, std::int64_t> halo;   ///< only `halo_rows`; columns are places in `ghosts`
  std::vector<std::int32_t> halo_rows{};
  std::vector<std::int64_t> ghosts{};  ///< the other ranks' columns that are used, rising
  /// If asked for: the place of each entry of `local`, and then of `halo`.
  std::vector<std::int64_t> origins{};
};

/// Checks the arrays. Throws ArgumentError and OutOfMemoryError.
template <Scalar T>
SplitColumns<T> split_columns(CsrView<T, std::int64_t> rows, Share own_cols, bool with_origins);

}  // namespace tamis::mpi::detail
