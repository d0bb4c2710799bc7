// What a plan is made for.
#pragma once

#include <cstddef>

#include "tamis/require_cpp20.hpp"

namespace tamis {

/// Which matrix a plan multiplies by: A, its transpose, or its conjugate transpose.
enum class Operation { plain, transpose, adjoint };

struct PlanOptions {
  static constexpr int max_vectors = 8;

  /// The plan's `rows` and `cols` are those of the matrix after the operation.
  Operation operation = Operation::plain;
  /// How many vectors one pass over the matrix serves, up to `max_vectors`. It may change the
  /// layout. A plan takes any number of vectors, in as many passes as that needs; with 1, each
  /// vector must be contiguous.
  int vectors = 1;
  /// Stores the values plain, and remembers where each goes, so that `update_values` works.
  bool changing_values = false;
  /// The most shared memory that a GPU block may use; 0 means all that the device offers.
  std::size_t shared_bytes_limit = 0;
};

}  // namespace tamis
