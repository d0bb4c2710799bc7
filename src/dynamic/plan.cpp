#include "src/dynamic/plan.hpp"

namespace tamis::dynamic {
namespace {

template <Scalar T>
T factor_as(std::complex<double> factor) {
  if constexpr (ComplexScalar<T>) {
    return static_cast<T>(factor);
  } else {
    if (factor.imag() != 0) throw ArgumentError("a real matrix takes only real factors");
    return static_cast<T>(factor.real());
  }
}

}  // namespace

Plan::Plan(const Matrix& matrix, Side side, PlanOptions options)
    : plan_(matrix.make_on<Any<Typed>>(
          side, [&](auto view, auto where) { return SpmvPlan(view, where, options); })) {}

void Plan::apply(std::complex<double> alpha, In x, std::complex<double> beta, Out y) const {
  const auto apply_typed = [&]<class T, class Where>(const SpmvPlan<T, Where>& plan) {
    with_operands<T>(plan.where(), x, y, [&](auto typed_x, auto typed_y) {
      plan.apply(factor_as<T>(alpha), typed_x, factor_as<T>(beta), typed_y);
    });
  };
  std::visit(apply_typed, plan_);
}

const PlanReport& Plan::report() const {
  return *std::visit([](const auto& plan) { return &plan.report(); }, plan_);
}

}  // namespace tamis::dynamic
