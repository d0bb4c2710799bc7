#include "src/dynamic/iterate.hpp"

#include <optional>

namespace tamis::dynamic {
namespace {

template <Scalar T, class Where>
struct TypedSolve {
  using Span = SpanOn<T, Where>;
  using ConstSpan = SpanOn<const T, Where>;

  Where where;
  In b;
  Stream caller;

  /// The caller's code sees finished vectors where b is, and is finished when this returns.
  void hand_over(ConstSpan x, Span y, const Product& use) const {
    if constexpr (std::is_same_v<Where, Gpu>) {
      if (!b.on_gpu) {
        const std::vector<T> host_x = to_host(x, where.stream);
        std::vector<T> host_y(y.size());
        use(In::of(std::span(host_x)), Out::of(std::span(host_y)));
        tamis::copy(host_y, y, where.stream);
        return where.stream.synchronize();
      }
      where.stream.synchronize();
    }
    use(In::of(x), Out::of(y));
    if (b.on_gpu) caller.synchronize();
  }

  Operator<T, Where> here(const AnyOperator& any) const {
    const auto* typed = std::get_if<Operator<T, Where>>(&any);
    if (typed == nullptr)
      throw ArgumentError("the preconditioner must have the solve's value type and side");
    return *typed;
  }

  Operator<T, Where> operator()(const Product& product) const {
    return {b.length, where,
            [*this, product](ConstSpan x, Span y, Where) { hand_over(x, y, product); }};
  }
  Operator<T, Where> operator()(PlanUse use) const {
    return here(use.plan->as_operator(use.operation, b.type, stream_of(where)));
  }
  Operator<T, Where> operator()(const Preconditioner* m) const { return here(m->as_operator()); }

  SolveResult run(const AnyMatrix& a, Method method, const AnyPreconditioner& m, Out x,
                  const SolveOptions& options, const std::function<void(In)>& on_iterate) const {
    const auto typed = [this](const auto& kind) -> tamis::Preconditioner<T, Where> {
      if constexpr (requires { (*this)(kind); }) {
        return (*this)(kind);
      } else {
        return kind;
      }
    };
    tamis::Solver<T, Where> solver(std::visit(*this, a), method, std::visit(typed, m));
    std::function<void(ConstSpan)> show;
    if (on_iterate)
      show = [&](ConstSpan now) { hand_over(now, {}, [&](In in, Out) { on_iterate(in); }); };
    SolveResult result;
    with_operands<T>(where, b, x, true, [&](ConstSpan in, Span out) {
      result = solver.solve(in, out, options, show);
    });
    return result;
  }
};

Home* home_of(const AnyPreconditioner& m) {
  if (const auto* use = std::get_if<PlanUse>(&m)) return &use->plan->home();
  if (const auto* own = std::get_if<Preconditioner*>(&m)) return &(*own)->home();
  return nullptr;
}

}  // namespace

SolveResult iterate(const AnyMatrix& a, Method method, const AnyPreconditioner& m, In b, Out x,
                    const SolveOptions& options, Stream caller,
                    const std::function<void(In x)>& on_iterate) {
  std::optional<Home> of_b;
  Home& home = std::holds_alternative<PlanUse>(a) ? std::get<PlanUse>(a).plan->home()
                                                  : of_b.emplace(b.on_gpu ? Side(Gpu{}) : Cpu{});
  SolveResult result;
  const auto solve_on = [&]<class Where>(Where where) {
    return with_value_type(b.type, [&]<class T>(T) {
      return TypedSolve<T, Where>{where, b, caller}.run(a, method, m, x, options, on_iterate);
    });
  };
  const auto solve = [&] { result = std::visit(solve_on, home.side()); };
  home.run_at_home(caller, [&] {
    Home* of_m = home_of(m);
    of_m != nullptr ? of_m->run_on(stream_of(home.side()), solve) : solve();
  });
  return result;
}

}  // namespace tamis::dynamic
