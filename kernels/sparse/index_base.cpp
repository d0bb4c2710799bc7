#include "kernels/sparse/index_base.hpp"

#include "kernels/backend/loops.hpp"
#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

template <Index I, class Where>
void count_from_zero(I* indices, std::size_t count, Where where) {
  auto* wrapping = reinterpret_cast<Unsigned<I>*>(indices);
  for_each(count, where, [=] TAMIS_LAMBDA(std::size_t i) { --wrapping[i]; });
}

template void count_from_zero(std::int32_t*, std::size_t, Side);
template void count_from_zero(std::int64_t*, std::size_t, Side);

}  // namespace tamis::detail
