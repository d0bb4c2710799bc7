// A plan as an Operator, which refers to it.
#pragma once

#include <memory>

#include "kernels/vector/own_launches.hpp"
#include "src/spmv/gpu/plan_internals.hpp"
#include "tamis/spmv.hpp"

namespace tamis::detail {

template <Scalar T>
Operator<T, Cpu> operator_of(const SpmvPlan<T, Cpu>& plan, Cpu /*recorder*/) {
  return {
      .size = plan.rows(),
      .where = plan.where(),
      .apply = [&plan](auto x, auto y, Cpu) { plan.apply(x, y); },
      .diagonal = [&plan](auto out) { plan.diagonal(out); },
      .apply_dot = [&plan](auto x, auto y, auto w, auto dot, Cpu) { plan.apply_dot(x, y, w, dot); },
      .cols = plan.cols()};
}

/// The graphs have a workspace of their own, which is tied to the stream that records them.
template <Scalar T>
Operator<T, Gpu> operator_of(const SpmvPlan<T, Gpu>& plan, Gpu recorder) {
  const auto workspace = std::make_shared<SpmvWorkspace>(plan.make_workspace(recorder.stream));
  recorder.stream.synchronize();
  const auto apply = [=, &plan](auto x, auto y, Gpu on) {
    if (on.stream != recorder.stream) return plan.apply(x, y);
    plan.apply(T{1}, x, T{0}, y, *workspace);
  };
  return {.size = plan.rows(),
          .where = plan.where(),
          .apply = OwnLaunches<T, Gpu>{{apply}, {}, nullptr, PlanInternals::sole_slices(plan)},
          .capturable = true,
          .diagonal = [&plan](auto out) { plan.diagonal(out); },
          .apply_dot =
              [=, &plan](auto x, auto y, auto w, auto dot, Gpu on) {
                if (on.stream != recorder.stream) return plan.apply_dot(x, y, w, dot);
                plan.apply_dot(x, y, w, dot, *workspace);
              },
          .cols = plan.cols()};
}

}  // namespace tamis::detail
