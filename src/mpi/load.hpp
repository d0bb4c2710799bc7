// Reading one file on all ranks. These calls are collective, and throw on all ranks.
#pragma once

#include <filesystem>

#include "formats/input/input_file.hpp"
#include "src/mpi/communicator.hpp"
#include "tamis/csr.hpp"
#include "tamis/generators.hpp"

namespace tamis::mpi::detail {

/// A pipe is rank 0's, and every rank gets a copy of its bytes.
tamis::detail::InputFile open_on_all_ranks(const Communicator& comm,
                                           const std::filesystem::path& path);

/// As `mpi::read_matrix_market`, from such a file. Each run of `node_rows` rows stays on one rank.
/// With 1, it keeps together what may be nodes, going by the number of rows.
template <Scalar T>
Csr<T, std::int64_t> read_own_rows(const Communicator& comm, const tamis::detail::InputFile& file,
                                   std::int64_t node_rows = 1);

/// The same for `mpi::generate`.
template <Scalar T>
Csr<T, std::int64_t> generate_own_rows(const Communicator& comm, const GeneratorSpec& spec,
                                       std::int64_t node_rows = 1);

}  // namespace tamis::mpi::detail
