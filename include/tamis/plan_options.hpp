// What a plan is made for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tamis/require_cpp20.hpp"

namespace tamis {

/// Which matrix a plan multiplies by: A, its transpose, or its conjugate transpose.
enum class Operation { plain, transpose, adjoint };

struct PlanOptions {
  /// A GPU's pass over the matrix serves this many vectors, or more if their rows are aligned.
  static constexpr int max_vectors = 8;

  /// The plan's `rows` and `cols` are those of the matrix after the operation.
  Operation operation = Operation::plain;
  /// How many vectors a product will usually have, which may change the layout. Any plan takes any
  /// number of vectors in either order; one made for a single vector is slower at it.
  int vectors = 1;
  /// Stores the values plain, and remembers where each goes, so that `update_values` works.
  bool changing_values = false;
  /// The most shared memory that a GPU block may use; 0 means all that the device offers.
  std::size_t shared_bytes_limit = 0;
  /// About how many products the plan will serve. With few, set-up is cheaper and products are
  /// slower. By default it is thorough, unless the matrix is too small for that to gain anything.
  std::optional<std::int64_t> expected_products{};
};

}  // namespace tamis
