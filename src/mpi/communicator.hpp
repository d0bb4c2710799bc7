// A communicator of our own, so that our messages never meet the caller's.
#pragma once

#include <mpi.h>

#include <complex>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "tamis/types.hpp"

namespace tamis::mpi::detail {

/// Throws Error unless `status` is MPI_SUCCESS; MPI returns others only if the caller told it to.
void check(int status);

template <Scalar T>
MPI_Datatype datatype() {
  constexpr bool single = std::is_same_v<RealOf<T>, float>;
  if constexpr (ComplexScalar<T>) return single ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX;
  return single ? MPI_FLOAT : MPI_DOUBLE;
}

class Communicator {
 public:
  explicit Communicator(MPI_Comm original) : Communicator(original, false) {}
  /// The ranks of `original` that share memory with this one.
  static Communicator of_node(MPI_Comm original) { return {original, true}; }
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  operator MPI_Comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Every rank's `value`, in order.
  template <class T>
  std::vector<T> gather_each(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> values(size_);
    check(MPI_Allgather(&value, sizeof(T), MPI_BYTE, values.data(), sizeof(T), MPI_BYTE, comm_));
    return values;
  }
  std::vector<std::int64_t> gather(std::int64_t count) const { return gather_each(count); }

 private:
  Communicator(MPI_Comm original, bool by_node);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace tamis::mpi::detail
