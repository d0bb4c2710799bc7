// Giving each rank its own rows: count the entries in runs of rows, cut where the counts balance,
// and then read or generate.
#include "src/mpi/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/generators/pattern.hpp"
#include "formats/input/input_file.hpp"
#include "formats/read/matrix_file.hpp"
#include "src/mpi/partition.hpp"
#include "src/runtime/host_device.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/mpi.hpp"

namespace tamis::mpi {
namespace {

using detail::check;
using detail::Communicator;
using detail::Partition;
using tamis::detail::ceil_div;
using tamis::detail::EntryCounter;
using tamis::detail::InputFile;
using tamis::detail::RowRange;

/// A multiple of each size that the nodes of a mesh could have, so that a cut there parts no node.
/// It stays a small part of a rank's share.
std::int64_t rows_of_whole_nodes(std::int64_t rows, int ranks) {
  constexpr int largest_node = 8;
  constexpr int least_runs_per_rank = 64;
  std::int64_t multiple = 1;
  for (int size = 2; size <= largest_node; ++size) {
    const std::int64_t larger = std::lcm(multiple, size);
    if (rows % size == 0 && larger <= rows / ranks / least_runs_per_rank) multiple = larger;
  }
  return multiple;
}

// `count` tells its counter of this rank's part of the entries.
RowRange balanced_rows(const Communicator& comm, std::int64_t rows, std::int64_t node_rows,
                       const std::function<void(const EntryCounter&)>& count) {
  constexpr std::int64_t most_runs = 1 << 17;
  if (node_rows == 1) node_rows = rows_of_whole_nodes(rows, comm.size());
  const std::int64_t run_rows =
      node_rows * std::max<std::int64_t>(1, ceil_div(rows / node_rows, most_runs));
  std::vector<std::int64_t> before;
  all_or_none(comm, [&] {
    before.resize(ceil_div(rows, run_rows) + 1);
    count(
        [&](std::int64_t row, std::int64_t entries) { before.at(row / run_rows + 1) += entries; });
  });
  check(MPI_Allreduce(MPI_IN_PLACE, before.data(), static_cast<int>(before.size()), MPI_INT64_T,
                      MPI_SUM, comm));
  std::partial_sum(before.begin(), before.end(), before.begin());
  const Partition entries = Partition::even(before.back(), comm.size());
  const auto first_row = [&](int rank) {
    if (rank == comm.size()) return rows;
    const auto run = std::ranges::lower_bound(before, entries.share(rank).first) - before.begin();
    return std::min(run * run_rows, rows);
  };
  return {first_row(comm.rank()), first_row(comm.rank() + 1)};
}

RowRange balanced_rows(const Communicator& comm, const InputFile& file, std::int64_t node_rows) {
  std::unique_ptr<tamis::detail::MatrixFile> matrix;
  all_or_none(comm, [&] { matrix = open_matrix(open_contents(file)); });
  const std::int64_t rows = matrix->header.rows;
  const std::vector<std::int64_t> seen = comm.gather(rows);
  all_or_none(comm, [&] {
    if (rows == seen.front()) return;
    throw IoError(fmt::format("{} is not the file that rank 0 has by that name", file.name()));
  });
  return balanced_rows(comm, rows, node_rows, [&](const EntryCounter& count) {
    if (comm.rank() == 0) count_entries(*matrix, count);
  });
}

RowRange balanced_rows(const Communicator& comm, const GeneratorSpec& spec,
                       std::int64_t node_rows) {
  std::int64_t rows = 0;
  all_or_none(comm,
              [&] { rows = static_cast<std::int64_t>(tamis::detail::checked_extent(spec).rows); });
  const Share counted = Partition::even(rows, comm.size()).share(comm.rank());
  return balanced_rows(comm, rows, node_rows, [&](const EntryCounter& count) {
    tamis::detail::count_generated_entries(spec, {counted.first, counted.first + counted.count},
                                           count);
  });
}

}  // namespace

InputFile detail::open_on_all_ranks(const Communicator& comm, const std::filesystem::path& path) {
  // A launcher gives its standard input to rank 0 alone, whatever that is.
  std::error_code ignored;
  if (comm.gather(path == "/dev/stdin" || std::filesystem::is_other(path, ignored)).front() == 0) {
    std::optional<InputFile> file;
    all_or_none(comm, [&] { file.emplace(path); });
    return *file;  // NOLINT(bugprone-unchecked-optional-access): it has thrown otherwise
  }
  std::vector<std::uint8_t> bytes;
  all_or_none(comm, [&] {
    if (comm.rank() == 0) bytes = tamis::detail::read_file(path);
  });
  const std::int64_t size = comm.gather(std::ssize(bytes)).front();
  const double copies = Communicator::of_node(comm).size();
  all_or_none(comm, [&] {
    tamis::detail::require_host_memory(copies * size,
                                       "a copy of " + path.string() + " on each rank");
  });
  all_or_none(comm, [&] { bytes.resize(size); });
  constexpr std::int64_t piece = 1 << 30;
  for (std::int64_t first = 0; first < size; first += piece) {
    check(MPI_Bcast(&bytes[first], static_cast<int>(std::min(piece, size - first)), MPI_BYTE, 0,
                    comm));
  }
  return {path.string(), std::move(bytes)};
}

template <Scalar T>
Csr<T, std::int64_t> detail::read_own_rows(const Communicator& comm, const InputFile& file,
                                           std::int64_t node_rows) {
  const RowRange rows = balanced_rows(comm, file, node_rows);
  Csr<T, std::int64_t> own;
  all_or_none(comm, [&] {
    own = tamis::detail::read_rows<T, std::int64_t>(*open_matrix(open_contents(file)), rows);
  });
  return own;
}

template <Scalar T>
Csr<T, std::int64_t> read_matrix_market(MPI_Comm comm, const std::filesystem::path& path) {
  const Communicator own(comm);
  return detail::read_own_rows<T>(own, detail::open_on_all_ranks(own, path));
}

template <Scalar T>
Csr<T, std::int64_t> detail::generate_own_rows(const Communicator& comm, const GeneratorSpec& spec,
                                               std::int64_t node_rows) {
  const RowRange rows = balanced_rows(comm, spec, node_rows);
  Csr<T, std::int64_t> own;
  all_or_none(comm, [&] { own = tamis::detail::generate_rows<T, std::int64_t>(spec, rows); });
  return own;
}

template <Scalar T>
Csr<T, std::int64_t> generate(MPI_Comm comm, const GeneratorSpec& spec) {
  return detail::generate_own_rows<T>(Communicator(comm), spec);
}

#define TAMIS_INSTANTIATE(T)                                                                   \
  template Csr<T, std::int64_t> read_matrix_market(MPI_Comm, const std::filesystem::path&);    \
  template Csr<T, std::int64_t> detail::read_own_rows(const Communicator&, const InputFile&,   \
                                                      std::int64_t);                           \
  template Csr<T, std::int64_t> detail::generate_own_rows(const Communicator&,                 \
                                                          const GeneratorSpec&, std::int64_t); \
  template Csr<T, std::int64_t> generate(MPI_Comm, const GeneratorSpec&);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::mpi
