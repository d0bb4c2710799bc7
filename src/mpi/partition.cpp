#include "src/mpi/partition.hpp"

#include <fmt/format.h>

namespace tamis::mpi::detail {

Shape agree_on_shape(const Communicator& comm, std::int64_t rows, std::int64_t cols,
                     std::optional<std::int64_t> own_cols) {
  const auto row_counts = comm.gather(rows);
  const auto col_counts = comm.gather(own_cols.value_or(0));
  const std::int64_t first_cols = comm.gather(cols).front();
  const bool first_has_own = comm.gather(own_cols.has_value()).front() != 0;
  all_or_none(comm, [&] {
    if (rows < 0 || cols < 0 || own_cols.value_or(0) < 0) throw ArgumentError("a size is negative");
    if (cols != first_cols) {
      throw ArgumentError(
          fmt::format("the matrix has {} columns here, but {} on rank 0", cols, first_cols));
    }
    if (own_cols.has_value() != first_has_own)
      throw ArgumentError("all ranks give own_cols, or none");
  });
  Shape shape{Partition::of_counts(row_counts), Partition::of_counts(col_counts)};
  if (!own_cols)
    shape.cols = shape.rows.total() == cols ? shape.rows : Partition::even(cols, comm.size());
  all_or_none(comm, [&] {
    if (shape.cols.total() == cols) return;
    throw ArgumentError(fmt::format("own_cols add up to {}, but the matrix has {} columns",
                                    shape.cols.total(), cols));
  });
  return shape;
}

}  // namespace tamis::mpi::detail
