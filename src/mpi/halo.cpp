#include "src/mpi/halo.hpp"

#include <climits>
#include <numeric>

namespace tamis::mpi::detail {
namespace {

void require_countable(std::int64_t elements) {
  if (elements > INT_MAX) throw ArgumentError("a rank's halo must have fewer than 2^31 elements");
}

std::ptrdiff_t bytes_of(MPI_Datatype type) {
  int bytes = 0;
  check(MPI_Type_size(type, &bytes));
  return bytes;
}

}  // namespace

Halo::Halo(const Communicator& comm, Agreement& agreement, std::span<const std::int64_t> ghosts,
           const Partition& cols, MPI_Datatype type)
    : comm_(comm), type_(type) {
  require_countable(std::ssize(ghosts));
  std::vector<int> needed(comm.size());
  std::vector<int> asked(comm.size());
  std::vector<std::int32_t> requested;
  requested.reserve(ghosts.size());
  for (const std::int64_t column : ghosts) {
    const int owner = cols.owner(column);
    ++needed[owner];
    requested.push_back(static_cast<std::int32_t>(column - cols.starts[owner]));
  }
  agreement.checkpoint();
  check(MPI_Alltoall(needed.data(), 1, MPI_INT, asked.data(), 1, MPI_INT, comm));

  const std::int64_t total = std::reduce(asked.begin(), asked.end(), std::int64_t{0});
  require_countable(total);
  receives_ = messages_of(needed);
  sends_ = messages_of(asked);
  wanted_.resize(total);
  requests_.reserve(sends_.size() + receives_.size());
  agreement.checkpoint();
  receive(wanted_.data(), sends_, MPI_INT32_T);
  for (const auto [owner, first, count] : receives_) {
    check(MPI_Isend(&requested[first], count, MPI_INT32_T, owner, 0, comm_,
                    &requests_.emplace_back()));
  }
  wait();
}

std::vector<Halo::Message> Halo::messages_of(const std::vector<int>& counts) {
  std::vector<Message> messages;
  for (int rank = 0, first = 0; rank < std::ssize(counts); first += counts[rank++]) {
    if (counts[rank] > 0) messages.push_back({rank, first, counts[rank]});
  }
  return messages;
}

void Halo::receive(void* array, const std::vector<Message>& messages, MPI_Datatype type) {
  for (const auto [rank, first, count] : messages) {
    void* const place = static_cast<char*>(array) + first * bytes_of(type);
    check(MPI_Irecv(place, count, type, rank, 0, comm_, &requests_.emplace_back()));
  }
}

void Halo::send(const Message& message, const void* elements, Traffic& traffic) {
  check(
      MPI_Isend(elements, message.count, type_, message.rank, 0, comm_, &requests_.emplace_back()));
  ++traffic.messages;
  traffic.halo_bytes += message.count * bytes_of(type_);
}

void Halo::wait() {
  check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE));
  requests_.clear();
}

}  // namespace tamis::mpi::detail
