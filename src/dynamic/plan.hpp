// A plan whose value type and side are chosen at run time.
#pragma once

#include <complex>

#include "src/dynamic/matrix.hpp"
#include "tamis/spmv.hpp"

namespace tamis::dynamic {

/// Each call is that of SpmvPlan, with vectors as `with_operands` takes them. Move-only.
class Plan {
 public:
  Plan(const Matrix& matrix, Side side, PlanOptions options = {});

  /// Also throws ArgumentError if the matrix is real and a factor isn't.
  void apply(std::complex<double> alpha, In x, std::complex<double> beta, Out y) const;
  const PlanReport& report() const;

 private:
  template <class T, class Where>
  using Typed = SpmvPlan<T, Where>;
  Any<Typed> plan_;
};

}  // namespace tamis::dynamic
