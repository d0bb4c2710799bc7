#include "src/dynamic/preconditioner.hpp"

#include "src/dynamic/named_preconditioners.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis::dynamic {

Preconditioner::Preconditioner(const Matrix& matrix, Side side,
                               const PreconditionerSettings& settings)
    : home_(side) {
  const auto make = [&]<class T, class I, class Where>(CsrView<T, I, Where> a, Where where) {
    const auto made = make_named<T>(settings.name, a, where,
                                    {settings.block_rows, settings.ilu, settings.ilut,
                                     hint<double>("coordinates", settings.coordinates, where),
                                     hint<T>("near-null vectors", settings.near_null, where)});
    if (!made.report.levels.empty()) report_ = made.report;
    return Operator<T, Where>(made);
  };
  home_.run_at_home(stream_of(side),
                    [&] { operator_ = matrix.make_on<AnyOperator>(home_.side(), make); });
}

void Preconditioner::apply(In r, Out z, Stream caller) {
  const auto apply_typed = [&]<class T, class Where>(const Operator<T, Where>& m) {
    const Where on = std::get<Where>(home_.side_for(caller));
    with_operands<T>(on, r, z, false, [&](auto in, auto out) {
      detail::require_product_operands(m.size, m.size, in, out);
      m.apply(in, out, on);
    });
  };
  home_.run_on(caller, [&] { std::visit(apply_typed, operator_); });
}

void Preconditioner::update(In values, Stream caller) {
  const auto update_typed = [&]<class T, class Where>(const Operator<T, Where>& m) {
    const Out nothing{nullptr, values.type, values.on_gpu};
    with_operands<T>(m.where, values, nothing, false, [&](auto in, auto) { m.update(in); });
  };
  home_.run_at_home(caller, [&] { std::visit(update_typed, operator_); });
}

std::uint64_t Preconditioner::pattern_hash() const {
  return std::visit([](const auto& m) { return m.pattern_hash; }, operator_);
}

}  // namespace tamis::dynamic
