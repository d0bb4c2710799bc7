// How well an x minimises |b - A x|, for a matrix of any shape.
//
// As in residual_meter.hpp, the sizes of the rows and the columns come from products with noise.
#pragma once

#include <utility>

#include "kernels/solvers/norms.hpp"
#include "kernels/vector/vector_space.hpp"

namespace tamis::detail {

/// The operator of `rows` is A, and that of `columns` is A^H, so each gives vectors of its own
/// space.
template <Scalar T, class Where>
struct SpacesOfMatrix {
  using V = DeviceScalar<T>;

  SpacesOfMatrix(Operator<T, Where> matrix, Operator<T, Where> adjoint)
      : rows(std::move(matrix)), columns(std::move(adjoint)) {}

  VectorSpace<T, Where> rows;
  VectorSpace<T, Where> columns;
  V* const in_rows = rows.new_vector();  ///< scratch, as the next is
  V* const in_columns = columns.new_vector();
  /// The inverse of each column's norm, roughly; 0 for an empty one.
  V* const column_weights = columns.new_vector();

  void apply(const V* x, V* y) { rows.matrix().apply(columns.span(x), rows.span(y), columns.on()); }
  void apply_adjoint(const V* y, V* x) {
    columns.matrix().apply(rows.span(y), columns.span(x), columns.on());
  }
};

template <Scalar T, class Where>
class LeastSquaresMeter {
 public:
  using V = DeviceScalar<T>;

  explicit LeastSquaresMeter(SpacesOfMatrix<T, Where>& a) : a_(a) {}

  /// Reads the matrix as it is now.
  void weigh_rows_and_columns();

  Norms norm_in_rows(const V* vector);

  struct Reading {
    Norms r;         ///< NaN if x isn't finite
    double cosines;  ///< the norm of those between r and each column
    double terms;    ///< the norm of those that A x adds up
    double scale;    ///< brings r near 1
    double hiding;   ///< how many times smaller than the average row are those where r lies
  };
  /// Leaves scale (b - A x) in `in_rows`, and waits.
  Reading read(const V* b, const V* x);

 private:
  SpacesOfMatrix<T, Where>& a_;
  V* row_weights_ = a_.rows.new_vector();
  double average_row_ = 0;  ///< the root mean square of the rows' norms, roughly
};

}  // namespace tamis::detail
