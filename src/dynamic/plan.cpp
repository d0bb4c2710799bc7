#include "src/dynamic/plan.hpp"

#include <algorithm>

#include "formats/narrow_value.hpp"
#include "kernels/vector/own_launches.hpp"
#include "src/runtime/arguments.hpp"
#include "src/spmv/gpu/plan_internals.hpp"

namespace tamis::dynamic {
namespace {

template <Scalar T>
T factor_as(std::complex<double> factor) {
  if (!ComplexScalar<T> && factor.imag() != 0)
    throw ArgumentError("a real matrix takes only real factors");
  return detail::narrow_value<T>(factor);
}

/// Counts that a plan would treat alike share one.
int planned_vectors(std::int64_t vectors) {
  if (vectors <= PlanOptions::max_vectors) return vectors <= 1 ? 1 : PlanOptions::max_vectors;
  return vectors < 64 ? 32 : 64;
}

/// The plan, with its products on the stream of `on`.
template <class T, class Where>
const SpmvPlan<T, Where>* on_stream(const SpmvPlan<T, Where>* plan, Where on) {
  if constexpr (std::is_same_v<Where, Gpu>) detail::PlanInternals::send_to(on.stream, *plan);
  return plan;
}

}  // namespace

Plan::Plan(const Matrix& matrix, Side side, PlanOptions options) : home_(side), options_(options) {
  detail::require_plan_options(options);
  const Stream caller = stream_of(side);
  home_.run_at_home(caller, [&] {
    matrix_ = options.changing_values ? matrix.copy_on(home_.side()) : matrix.kept_on(home_.side());
  });
  const auto first = plan_for(arrays().values.type, options.operation, options.vectors, caller);
  report_ = std::visit([](const auto& plan) { return plan.report(); }, *first);
}

auto Plan::plan_for(ValueType type, Operation operation, std::int64_t vectors, Stream caller)
    -> std::shared_ptr<Any<Typed>> {
  if (operation == Operation::adjoint && holds(ValueType::float64, arrays().values.type))
    operation = Operation::transpose;
  const int planned = planned_vectors(std::max<std::int64_t>(vectors, options_.vectors));
  const Purpose purpose{type, operation, planned};
  if (const auto found = plans_.find(purpose); found != plans_.end()) return found->second;
  PlanOptions options = options_;
  options.operation = operation;
  options.vectors = planned;
  home_.run_at_home(caller, [&] {
    plans_[purpose] = std::make_shared<Any<Typed>>(
        matrix_.widened(type, home_.side())
            .make_on<Any<Typed>>(home_.side(), [&](auto view, auto where) {
              return SpmvPlan(view, where, options);
            }));
  });
  return plans_.at(purpose);
}

void Plan::apply(Operation operation, std::complex<double> alpha, In x, std::complex<double> beta,
                 Out y, Stream caller) {
  const auto apply_typed = [&]<class T, class Where>(const SpmvPlan<T, Where>& plan) {
    const Where on = std::get<Where>(home_.side_for(caller));
    const T a = factor_as<T>(alpha);
    const T b = factor_as<T>(beta);
    with_operands<T>(on, x, y, b != T{}, [&](auto in, auto out) {
      if (x.count == 1 && y.count == 1) return on_stream(&plan, on)->apply(a, in, b, out);
      on_stream(&plan, on)->apply(a, x.view_of<Where>(in), b, y.view_of<Where>(out));
    });
  };
  home_.run_on(caller,
               [&] { std::visit(apply_typed, *plan_for(x.type, operation, x.count, caller)); });
}

void Plan::update_values(In values, Stream caller) {
  const In own = arrays().values;
  detail::require_new_values(options_, own.length, values.size());
  if (values.type != own.type) throw ArgumentError("new values must have the matrix's value type");
  home_.run_at_home(caller, [&] {
    // With changing values, the copy is this plan's alone.
    copy_to(home_.side(), values.data, values.on_gpu, own.size() * bytes_of(own.type),
            const_cast<void*>(own.data));
    std::erase_if(plans_, [&](const auto& plan) { return std::get<0>(plan.first) != own.type; });
    const auto update = [&]<class T, class Where>(SpmvPlan<T, Where>& plan) {
      plan.update_values(own.span<const T, Where>());
    };
    for (const auto& [purpose, plan] : plans_) std::visit(update, *plan);
  });
}

AnyOperator Plan::as_operator(Operation operation, ValueType type, Stream caller) {
  const auto any = plan_for(type, operation, 1, caller);
  const auto wrap = [&]<class T, class Where>(const SpmvPlan<T, Where>& typed) -> AnyOperator {
    const std::shared_ptr<const SpmvPlan<T, Where>> plan(any, &typed);
    Operator<T, Where> result{plan->rows(), plan->where()};
    result.cols = plan->cols();
    result.capturable = true;
    result.apply = detail::OwnLaunches<T, Where>{
        {[plan](auto x, auto y, Where on) { on_stream(plan.get(), on)->apply(x, y); }},
        {},
        nullptr,
        detail::PlanInternals::sole_slices(*plan)};
    result.apply_dot = [plan](auto x, auto y, auto w, auto dot, Where on) {
      on_stream(plan.get(), on)->apply_dot(x, y, w, dot);
    };
    result.diagonal = [plan](auto out) { on_stream(plan.get(), plan->where())->diagonal(out); };
    return result;
  };
  return std::visit(wrap, *any);
}

}  // namespace tamis::dynamic
