#include "kernels/vector/widen.hpp"

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/loops.hpp"

namespace tamis::detail {

template <class From, class To, class Where>
void widen_elements(const From* from, std::size_t count, To* to, Where where) {
  generate_into(to, count, where, [=] TAMIS_LAMBDA(std::size_t i) { return as<To>(from[i]); });
}

template void widen_elements(const float*, std::size_t, double*, Side);
template void widen_elements(const float*, std::size_t, Complex<float>*, Side);
template void widen_elements(const float*, std::size_t, Complex<double>*, Side);
template void widen_elements(const double*, std::size_t, Complex<double>*, Side);
template void widen_elements(const Complex<float>*, std::size_t, Complex<double>*, Side);

}  // namespace tamis::detail
