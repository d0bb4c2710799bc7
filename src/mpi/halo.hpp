// Who needs which elements of whose x, and the messages that bring them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/mpi/agreement.hpp"
#include "src/mpi/partition.hpp"

namespace tamis::mpi::detail {

class Halo {
 public:
  /// A stretch of `wanted`, or of the ghosts.
  struct Message {
    int rank;
    int first;
    int count;
  };

  /// `ghosts` rise. Communicates, behind checkpoints of `agreement`.
  Halo(const Communicator& comm, Agreement& agreement, std::span<const std::int64_t> ghosts,
       const Partition& cols, MPI_Datatype type);

  /// The elements of this rank's x to send, rising within each message.
  const std::vector<std::int32_t>& wanted() const { return wanted_; }
  const std::vector<Message>& sends() const { return sends_; }
  bool is_silent() const { return sends_.empty() && receives_.empty(); }

  /// An exchange is `expect`, each `send`, and `wait`, until which the arrays must stay untouched.
  void expect(void* ghosts) { receive(ghosts, receives_, type_); }
  void send(const Message& message, const void* elements, Traffic& traffic);
  void wait();

 private:
  static std::vector<Message> messages_of(const std::vector<int>& counts);
  void receive(void* array, const std::vector<Message>& messages, MPI_Datatype type);

  MPI_Comm comm_;
  MPI_Datatype type_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::vector<std::int32_t> wanted_;
  std::vector<MPI_Request> requests_;
};

}  // namespace tamis::mpi::detail
