// How well an x solves A x = b, in the plain norm and with each row divided by its size.
//
// An operator has no entries to look at, so sizes come from products with noise, in which a row's
// terms hardly ever cancel.
#pragma once

#include "kernels/solvers/norms.hpp"
#include "kernels/vector/vector_space.hpp"

namespace tamis::detail {

template <Scalar T, class Where>
class ResidualMeter {
 public:
  using V = DeviceScalar<T>;

  /// Each call may overwrite the two scratch vectors, and waits for its result.
  ResidualMeter(VectorSpace<T, Where>& space, V* probe, V* response)
      : space_(space), probe_(probe), response_(response) {}

  /// Reads the matrix as it is now, in two products.
  void size_rows();

  struct Reading {
    Norms b;
    Norms r;           ///< NaN if x isn't finite
    Norms most_terms;  ///< a bound on what `terms` gives
  };
  /// r = b - A x
  Reading read(const V* b, const V* x, V* r);

  /// Of the terms that A x adds up, whose rounding it therefore holds.
  Norms terms(const V* x);

  /// Clears each row of r whose scaled size is below `negligible`, or which is within rounding of
  /// b's. Returns the norm of what is left.
  double drop_solved_rows(const V* b, double negligible, V* r);

 private:
  VectorSpace<T, Where>& space_;
  V* probe_;
  V* response_;
  V* row_sizes_ = space_.new_vector();
  double matrix_size_ = 0;
};

}  // namespace tamis::detail
