#include "src/mpi/communicator.hpp"

#include <string>

#include "src/runtime/current_device.hpp"
#include "tamis/mpi.hpp"

namespace tamis::mpi {
namespace detail {

void check(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw Error("MPI failed: " + std::string(text, length));
}

Communicator::Communicator(MPI_Comm original, bool by_node) {
  check(by_node ? MPI_Comm_split_type(original, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm_)
                : MPI_Comm_dup(original, &comm_));
  check(MPI_Comm_rank(comm_, &rank_));
  check(MPI_Comm_size(comm_, &size_));
}

Communicator::~Communicator() {
  // A matrix declared in `main` outlives that function's call to MPI_Finalize.
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_free(&comm_);
}

}  // namespace detail

int select_gpu(MPI_Comm comm) {
  const int rank_on_node = detail::Communicator::of_node(comm).rank();
  int device = 0;
  all_or_none(comm, [&] { device = tamis::detail::select_device(rank_on_node); });
  return device;
}

}  // namespace tamis::mpi
