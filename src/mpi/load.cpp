// Giving each rank its own rows: count the entries in runs of rows, cut where the counts balance,
// and then read or generate.
#include "src/mpi/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/generators/pattern.hpp"
#include "formats/row_blocks.hpp"
#include "kernels/common/host_device.hpp"
#include "src/mpi/borders.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/matrix_market.hpp"
#include "tamis/mpi.hpp"

namespace tamis::mpi {
namespace {

using detail::Borders;
using detail::check;
using detail::Communicator;
using tamis::detail::ceil_div;
using tamis::detail::EntryCounter;
using tamis::detail::RowRange;

// `count` tells its counter of this rank's part of the entries.
RowRange balanced_rows(const Communicator& comm, std::int64_t rows,
                       const std::function<void(const EntryCounter&)>& count) {
  constexpr std::int64_t most_runs = 1 << 17;
  const std::int64_t run_rows = std::max<std::int64_t>(1, ceil_div(rows, most_runs));
  std::vector<std::int64_t> before;
  all_or_none(comm, [&] {
    before.resize(ceil_div(rows, run_rows) + 1);
    count(
        [&](std::int64_t row, std::int64_t entries) { before.at(row / run_rows + 1) += entries; });
  });
  check(MPI_Allreduce(MPI_IN_PLACE, before.data(), static_cast<int>(before.size()), MPI_INT64_T,
                      MPI_SUM, comm));
  std::partial_sum(before.begin(), before.end(), before.begin());
  const Borders entries = Borders::even(before.back(), comm.size());
  const auto first_row = [&](int rank) {
    if (rank == comm.size()) return rows;
    const auto run = std::ranges::lower_bound(before, entries.share(rank).first) - before.begin();
    return std::min(run * run_rows, rows);
  };
  return {first_row(comm.rank()), first_row(comm.rank() + 1)};
}

RowRange balanced_rows(const Communicator& comm, const std::filesystem::path& path) {
  std::int64_t rows = 0;
  all_or_none(comm, [&] {
    detail::require_shared_file(path);
    rows = read_matrix_market_header(path).rows;
  });
  const std::vector<std::int64_t> seen = comm.gather(rows);
  all_or_none(comm, [&] {
    if (rows == seen.front()) return;
    throw IoError(fmt::format("{} is not the file that rank 0 has by that name", path.string()));
  });
  return balanced_rows(comm, rows, [&](const EntryCounter& count) {
    if (comm.rank() == 0) tamis::detail::count_file_entries(path, count);
  });
}

RowRange balanced_rows(const Communicator& comm, const GeneratorSpec& spec) {
  std::int64_t rows = 0;
  all_or_none(comm,
              [&] { rows = static_cast<std::int64_t>(tamis::detail::checked_extent(spec).rows); });
  const Share counted = Borders::even(rows, comm.size()).share(comm.rank());
  return balanced_rows(comm, rows, [&](const EntryCounter& count) {
    tamis::detail::count_generated_entries(spec, {counted.first, counted.first + counted.count},
                                           count);
  });
}

}  // namespace

void detail::require_shared_file(const std::filesystem::path& path) {
  if (std::error_code ignored; std::filesystem::is_other(path, ignored)) {
    throw IoError(fmt::format("{} is no regular file, and every rank must read it", path.string()));
  }
}

template <Scalar T>
Csr<T, std::int64_t> read_matrix_market(MPI_Comm comm, const std::filesystem::path& path) {
  const RowRange rows = balanced_rows(Communicator(comm), path);
  Csr<T, std::int64_t> own;
  all_or_none(comm, [&] { own = tamis::detail::read_rows<T, std::int64_t>(path, rows); });
  return own;
}

template <Scalar T>
Csr<T, std::int64_t> generate(MPI_Comm comm, const GeneratorSpec& spec) {
  const RowRange rows = balanced_rows(Communicator(comm), spec);
  Csr<T, std::int64_t> own;
  all_or_none(comm, [&] { own = tamis::detail::generate_rows<T, std::int64_t>(spec, rows); });
  return own;
}

#define TAMIS_INSTANTIATE(T)                                                                \
  template Csr<T, std::int64_t> read_matrix_market(MPI_Comm, const std::filesystem::path&); \
  template Csr<T, std::int64_t> generate(MPI_Comm, const GeneratorSpec&);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::mpi
