#include "kernels/vector/vector_space.hpp"

#include <utility>

#include "kernels/backend/run_pass.hpp"
#include "kernels/vector/passes.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {

template <Scalar T, class Where>
VectorSpace<T, Where>::VectorSpace(Operator<T, Where> matrix) : matrix_(std::move(matrix)) {
  if (!is_distributed()) return;
  shared_sums_ = allocate<double>(passes::max_sums);
  one_ = allocate<V>(1);
  const V unit = one<V>;
  copy_elements(&unit, 1, one_, on_);
  synchronize(on_);
}

template <Scalar T, class Where>
void VectorSpace<T, Where>::fill_zero(V* vector) {
  run(passes::Axpby<V>{{}, {V{}}, vector, {V{}}, vector});
}

template <Scalar T, class Where>
void VectorSpace<T, Where>::copy(const V* from, V* to) {
  copy_elements(from, length(), to, on_);
}

template <Scalar T, class Where>
void VectorSpace<T, Where>::apply_dot(const V* x, V* y, const V* w, V* dot) {
  if (!matrix_.apply_dot) {
    apply(x, y);
    return run(passes::Dot<V>{{}, w, y, dot});
  }
  matrix_.apply_dot(span(x), span(y), span(w), {reinterpret_cast<T*>(dot), 1}, on_);
  if (is_distributed()) run(passes::Dot<V>{{}, one_, dot, dot}, 1);
}

template <Scalar T, class Where>
bool VectorSpace<T, Where>::any(bool own) {
  if (!is_distributed()) return own;
  const double vote = own ? 1 : 0;
  copy_elements(&vote, 1, shared_sums_, on_);
  all_reduce(shared_sums_, 1);
  return read_back(shared_sums_, on_) > 0;
}

#define TAMIS_INSTANTIATE(T) template class VectorSpace<T, Side>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
