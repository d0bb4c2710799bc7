// Jacobi: division by the diagonal.
#include <string>

#include "kernels/backend/loops.hpp"
#include "kernels/backend/run_pass.hpp"
#include "kernels/preconditioners/preconditioner.hpp"
#include "src/runtime/failed_elsewhere.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {
namespace passes {

/// In place. An entry that can't be inverted gives 1, and is counted.
template <class V>
struct InvertDiagonal : Pass<V> {
  using Sums = double;
  V* diagonal;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& refusals) const {
    auto entries = at.load(diagonal);
    for (V& entry : entries.values) {
      const bool refused = is_too_small_to_invert(entry);
      refusals += refused ? 1 : 0;
      entry = refused ? as<V>(1.0) : reciprocal(entry);
    }
    at.store(diagonal, entries);
  }
};

}  // namespace passes

template <Scalar T, class Where>
void refuse_diagonal(VectorSpace<T, Where>& space) {
  Array<DeviceScalar<T>, Where> diagonal(space.size(), space.on());
  space.matrix().diagonal(space.span(diagonal.data()));
  const DeviceScalar<T>* entries = diagonal.data();
  const std::int64_t row = find_first(space.size(), space.on(), [=] TAMIS_LAMBDA(std::int64_t i) {
    return is_too_small_to_invert(entries[i]);
  });
  if (row == space.size()) throw FailedElsewhere("another process can't divide by its diagonal");
  const bool zero = read_back(entries + row, space.on()) == DeviceScalar<T>{};
  throw ArgumentError("the preconditioner divides by the diagonal, whose entry in row " +
                      std::to_string(space.first_row() + row) + " (counting from 0) is " +
                      (zero ? "zero or missing" : "too small"));
}

template <Scalar T, class Where>
BoundPreconditioner<T, Where> bind_to(VectorSpace<T, Where>& space, Jacobi settings) {
  BoundPreconditioner<T, Where> jacobi;
  if (!space.matrix().diagonal) return jacobi;
  DeviceScalar<T>* factors = space.new_vector();
  jacobi.scaling = {factors};
  jacobi.reads_matrix = true;
  jacobi.update = [&space, factors, settings](SpanOn<const T, Where>) {
    space.matrix().diagonal(space.span(factors));
    const passes::InvertDiagonal<DeviceScalar<T>> invert{{}, factors};
    if (settings.allow_zeros) return space.run_locally(invert);
    if (space.measure(invert) > 0) refuse_diagonal(space);
  };
  return jacobi;
}

#define TAMIS_INSTANTIATE(T) \
  template BoundPreconditioner<T, Side> bind_to(VectorSpace<T, Side>&, Jacobi);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
