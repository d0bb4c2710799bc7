// The public sparse product.
#include <string>
#include <utility>

#include "kernels/sparse/blocks.hpp"
#include "kernels/sparse/operand.hpp"
#include "kernels/sparse/product/product.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/sparse.hpp"

namespace tamis {

template <Scalar T, Index I, class Where>
struct ProductCsr<T, I, Where>::Factors {
  detail::OwnedPattern<detail::Unsigned<I>, Where> a;
  detail::Operand<T, I, Where> b;
  std::int64_t entries;
  Where where;
  detail::HomeDevice<Where> home{};
};

template <Scalar T, Index I, class Where>
ProductCsr<T, I, Where>::ProductCsr(CsrView<T, I, Where> a, CsrView<T, I, Where> b, Where where)
    : Csr<T, I, Where>{a.rows, b.cols} {
  using namespace detail;
  validate(a, where);
  validate(b, where);
  if (a.cols != b.rows) {
    throw ArgumentError("can't multiply a matrix of " + std::to_string(a.cols) +
                        " columns by one of " + std::to_string(b.rows) + " rows");
  }
  if (b.cols > max_index<std::int32_t>) {
    throw ArgumentError("a product must have fewer than 2^31 columns, not " +
                        std::to_string(b.cols));
  }
  auto left = own_pattern(pattern_of(a), where);
  Operand<T, I, Where> right(b, where);
  right.keep_pattern(where);
  auto pattern = product_pattern(left.view(), right.pattern(), where);
  take_pattern(*this, std::move(pattern), where);
  factors_.reset(new Factors{std::move(left), std::move(right), this->nnz(), where});
  update_values(a.values, b.values);
  synchronize(where);
}

template <Scalar T, Index I, class Where>
void ProductCsr<T, I, Where>::update_values(SpanOn<const T, Where> a_values,
                                            SpanOn<const T, Where> b_values) {
  using namespace detail;
  using V = DeviceScalar<T>;
  using Factor = BlockCsr<const V, Unsigned<I>, Single>;
  auto& [a, b, entries, where, home] = *factors_;
  require_operands(this->view(), entries, a_values, std::ssize(a.columns), b_values, b.entries);
  const auto scope = home.enter();
  product_values(Factor{a.view(), device_pointer(a_values.data())},
                 Factor{b.pattern(), b.values(b_values, where)},
                 BlockCsr<V, Unsigned<I>, Single>{pattern_of(this->view()),
                                                  device_pointer(this->values.data())},
                 where);
}

#define TAMIS_INSTANTIATE(T, I) template class ProductCsr<T, I, detail::Side>;
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis
