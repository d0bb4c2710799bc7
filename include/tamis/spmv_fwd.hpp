// Declares SpmvPlan and how its parameters are deduced.
#pragma once

#include "tamis/csr.hpp"
#include "tamis/plan_options.hpp"

namespace tamis {

template <Scalar T, class Where>
class SpmvPlan;

template <Scalar T, Index Idx, class From, class Where>
SpmvPlan(const Csr<T, Idx, From>&, Where, PlanOptions = {}) -> SpmvPlan<T, Where>;

template <Scalar T, Index Idx, class From, class Where>
SpmvPlan(CsrView<T, Idx, From>, Where, PlanOptions = {}) -> SpmvPlan<T, Where>;

}  // namespace tamis
