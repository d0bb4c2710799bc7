// The plans of a matrix whose value type and side are chosen at run time.
#pragma once

#include <complex>
#include <map>
#include <memory>
#include <tuple>

#include "src/dynamic/home.hpp"
#include "src/dynamic/matrix.hpp"
#include "tamis/spmv.hpp"

namespace tamis::dynamic {

template <class T, class Where>
using OperatorOf = Operator<T, Where>;
using AnyOperator = Any<OperatorOf>;

/// Keeps a copy of the matrix. The first product with its transpose, with a wider value type or
/// with many more vectors makes a plan for that, and so allocates and synchronises. Otherwise each
/// call is that of SpmvPlan, with vectors as `with_operands` takes them. Threads may share it.
class Plan {
 public:
  /// Makes the plan for `options` now.
  Plan(const Matrix& matrix, Side side, PlanOptions options = {});
  ~Plan() { home_.retire(); }

  /// Also throws ArgumentError if the vectors are real and a factor isn't.
  void apply(Operation operation, std::complex<double> alpha, In x, std::complex<double> beta,
             Out y, Stream caller = {});
  void update_values(In values, Stream caller = {});

  /// For use in `home().run_on`. It doesn't follow new values if `type` is wider than the matrix's.
  AnyOperator as_operator(Operation operation, ValueType type, Stream caller);

  /// Of the first plan.
  const PlanReport& report() const { return report_; }
  /// The values may be read only in `home().run_on`.
  const CsrArrays& arrays() const { return matrix_.arrays(); }
  Home& home() { return home_; }

 private:
  template <class T, class Where>
  using Typed = SpmvPlan<T, Where>;
  using Purpose = std::tuple<ValueType, Operation, int>;

  std::shared_ptr<Any<Typed>> plan_for(ValueType type, Operation operation, std::int64_t vectors,
                                       Stream caller);

  Home home_;
  PlanOptions options_;
  Matrix matrix_;
  std::map<Purpose, std::shared_ptr<Any<Typed>>> plans_;
  PlanReport report_;
};

}  // namespace tamis::dynamic
