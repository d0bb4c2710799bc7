#include "kernels/vector/scale.hpp"

#include "kernels/backend/loops.hpp"
#include "kernels/backend/scalar.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {

template <Scalar T, class Where>
void scale(T beta, SpanOn<T, Where> y, Where where) {
  if (beta == T{1}) return;
  using V = DeviceScalar<T>;
  const V factor = device_value(beta);
  V* elements = device_pointer(y.data());
  generate_into(elements, y.size(), where, [=] TAMIS_LAMBDA(std::size_t i) {
    return factor == V{} ? V{} : factor * elements[i];
  });
}

#define TAMIS_INSTANTIATE(T) template void scale(T, SpanOn<T, Side>, Side);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
