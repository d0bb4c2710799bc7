// Which rank holds which part of a vector.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "src/mpi/communicator.hpp"
#include "tamis/mpi.hpp"

namespace tamis::mpi::detail {

struct Partition {
  std::vector<std::int64_t> starts;  ///< of each rank's share, and the last one's end

  static Partition of_counts(const std::vector<std::int64_t>& counts) {
    Partition partition{std::vector<std::int64_t>(counts.size() + 1)};
    std::partial_sum(counts.begin(), counts.end(), partition.starts.begin() + 1);
    return partition;
  }
  static Partition even(std::int64_t total, int ranks) {
    std::vector<std::int64_t> counts(ranks, total / ranks);
    std::fill_n(counts.begin(), total % ranks, total / ranks + 1);
    return of_counts(counts);
  }

  std::int64_t total() const { return starts.back(); }
  Share share(int rank) const { return {starts[rank], starts[rank + 1] - starts[rank], total()}; }
  int owner(std::int64_t index) const {
    return static_cast<int>(std::ranges::upper_bound(starts, index) - starts.begin() - 1);
  }
  bool operator==(const Partition&) const = default;
};

/// How y and x are shared.
struct Shape {
  Partition rows;
  Partition cols;
};

/// From each rank's own rows and the whole matrix's columns. x is shared as `own_cols` says, or
/// else as the rows are, or evenly if the matrix isn't square. Collective. Throws ArgumentError on
/// all ranks if their figures don't fit together.
Shape agree_on_shape(const Communicator& comm, std::int64_t rows, std::int64_t cols,
                     std::optional<std::int64_t> own_cols);

}  // namespace tamis::mpi::detail
